"""The numbers of list items and headings, which word processors compute and do not store."""

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


def numeral(number: int, style: str) -> str:
    """`style` is how the first item is numbered: one of 1, 01, 1st, a, A, i and I."""
    if style == "01":
        return f"{number:02}"
    if style == "1st":
        return f"{number}{'th' if number % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
    if style not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number)
    if style in "aA":
        return chr(ord(style) + (number - 1) % 26) * ((number - 1) // 26 + 1)
    roman = ""
    for letters, value in _ROMAN.items():
        times, number = divmod(number, value)
        roman += letters * times
    return roman.upper() if style == "I" else roman


def whole_number(value: str | None, default: int = 0) -> int:
    """An attribute's value, whatever a careless program wrote there."""
    try:
        return int(float(value or ""))
    except (ValueError, OverflowError):
        return default
