"""Fonts that draw other characters than those stored: in Symbol, the "m" of "5 mg" is the μ of micrograms."""

_SYMBOL = str.maketrans(
    "ABCDEFGHIKLMNOPQRSTUWXYZabcdefghijklmnopqrstuwxyz-£¥¬\xad®¯°±³´¶·¸¹º»Öå",
    "ΑΒΧΔΕΦΓΗΙΚΛΜΝΟΠΘΡΣΤΥΩΞΨΖαβχδεφγηιϕκλμνοπθρστυωξψζ−≤∞←↑→↓°±≥×∂•÷≠≡≈√∑",
)
_WINGDINGS = {"þ": "☑", "ý": "☒", "x": "☒", "o": "☐", "¨": "☐", "q": "☐", "ü": "✓", "û": "✗", "à": "→", "è": "→"}
_WINGDINGS |= {"ß": "←", "J": "☺", "L": "☹", " ": " "}
_WINGDINGS_2 = {"R": "☑", "S": "☒", "T": "☒", "£": "☐", "P": "✓", "O": "✗", " ": " "}


def from_font(text: str, font: str) -> str:
    if font not in ("Symbol", "Wingdings", "Wingdings 2"):
        return text
    # Word moves such characters into the private use area.
    plain = "".join(chr(ord(each) - 0xF000) if "\uf020" <= each <= "\uf0ff" else each for each in text)
    if font == "Symbol":
        return plain.translate(_SYMBOL)
    drawn = _WINGDINGS if font == "Wingdings" else _WINGDINGS_2
    return "".join(drawn.get(each, "•") if each <= "ÿ" else each for each in plain)
