"""A number as Excel shows it. Dates are the exception: they are written year first, which no reader can mistake."""

import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

_TOKEN = re.compile(r'"[^"]*"?|\[[^]]*]?|[\\_*].|general|am/pm|a/p|e[-+]|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) ?(-?\d+(?:\.\d+)?)]")
_ELAPSED = re.compile(r"\[(?:h+|m+|s+)]", re.IGNORECASE)
_DIGITS = ("0", "#", "?")
_EXACT = Context(prec=700, rounding=ROUND_HALF_UP)

Tokens = tuple[str, ...]


def shown(value: float, code: str, *, from_1904: bool = False) -> str:
    tokens, keeps_sign = _section(value, _sections(code))
    plain = "".join(token for token in tokens if len(token) == 1).lower()
    if re.search("[ymdhs]", plain) or any(map(_ELAPSED.fullmatch, tokens)):
        return _moment(value, plain, any(map(_ELAPSED.fullmatch, tokens)), from_1904=from_1904)
    number = _EXACT.multiply(Decimal(f"{abs(value):.15g}"), 100 ** min(tokens.count("%"), 2))
    places = [position for position, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        general = f"{abs(value):.15g}"
        text = "".join(general if token.lower() in ("general", "@") else _literal(token) for token in tokens)
        return "-" * (value < 0 and keeps_sign) + text.strip()
    first, last = places[0] - (tokens[places[0] - 1 : places[0]] == (".",)), places[-1] + 1
    is_fraction = "/" in tokens[first : last + 1]
    while last < len(tokens) and (tokens[last] in ",." or (is_fraction and tokens[last] in "/123456789")):
        last += 1
    digits = _fraction(number, tokens[first:last]) if is_fraction else _decimal(number, tokens[first:last])
    sign = "-" * (value < 0 and keeps_sign and bool(re.search("[1-9]", digits)))
    before, after = ("".join(map(_literal, part)) for part in (tokens[:first], tokens[last:]))
    return sign + " ".join(f"{before}{digits}{after}".split())


@lru_cache(maxsize=1024)
def _sections(code: str) -> tuple[Tokens, ...]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:255] or "General"):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return tuple(tuple(tokens) for number, tokens in enumerate(sections[:3]) if not number or "@" not in tokens)


def _section(value: float, sections: tuple[Tokens, ...]) -> tuple[Tokens, bool]:
    """The part of the format that applies, and whether a minus must be added to it."""
    conditions = [next(filter(None, map(_CONDITION.fullmatch, tokens)), None) for tokens in sections]
    if any(conditions):
        for tokens, condition in zip(sections, conditions, strict=True):
            bound = float(condition[2]) if condition else value
            if not condition or ("<" if value < bound else ">" if value > bound else "=") in condition[1]:
                return tokens, not {"-", "(", "\\-", "\\("} & set(tokens)
        return ("General",), True
    if value < 0 and len(sections) > 1:
        # A format may show a loss by its colour alone, which text cannot.
        return sections[1], not re.search("[-−(▼]|CR|DR", "".join(map(_literal, sections[1])))
    return sections[2 if value == 0 and len(sections) > 2 else 0], True


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*":
        return " " if token[0] == "_" else ""
    return token.strip('"') if token[0] == '"' else token.removeprefix("\\")


def _decimal(number: Decimal, pattern: Tokens) -> str:
    if exponent := next((n for n, token in enumerate(pattern) if token.lower() in ("e+", "e-")), None):
        places = len("".join(pattern[:exponent]).partition(".")[2])
        return f"{float(number):.{places}E}"
    while pattern[-1] == ",":  # in thousands
        number, pattern = _EXACT.divide(number, 1000), pattern[:-1]
    point = pattern.index(".") if "." in pattern else len(pattern)
    whole_pattern, decimal_pattern = pattern[:point], [token for token in pattern[point:] if token in _DIGITS]
    whole, _, decimals = f"{_EXACT.quantize(number, Decimal(1).scaleb(-len(decimal_pattern))):f}".partition(".")
    decimals = decimals.rstrip("0").ljust(decimal_pattern.count("0"), "0")
    whole = whole.lstrip("0").zfill(
        whole_pattern.count("0") or bool(decimals or (not decimal_pattern and "#" in pattern))
    )
    whole = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", whole) if "," in whole_pattern else _masked(whole, whole_pattern)
    return f"{whole}.{decimals}" if decimals else whole


def _masked(digits: str, pattern: Tokens) -> str:
    """As in a telephone number, with other characters between the digits."""
    written, left = "", list(digits)
    for token in reversed(pattern):
        written = ((left.pop() if left else "") if token in _DIGITS else _literal(token)) + written
    return "".join(left) + written


def _fraction(number: Decimal, pattern: Tokens) -> str:
    above, _, below = "".join(map(_literal, pattern)).partition("/")
    whole, rest = divmod(Fraction(number), 1) if " " in above.strip() else (0, Fraction(number))
    if below.isdigit() and int(below):
        numerator, denominator = round(rest * int(below)), int(below)
    else:
        numerator, denominator = rest.limit_denominator(max(10 ** len(below) - 1, 9)).as_integer_ratio()
    if numerator % denominator == 0:
        return str(whole + numerator // denominator)
    return f"{whole or ''} {numerator}/{denominator}".strip()


def _moment(days: float, letters: str, is_elapsed: bool, *, from_1904: bool) -> str:
    has_time = is_elapsed or bool(re.search("[hs]", letters))
    has_date = bool(re.search("[yd]", letters)) or not has_time
    if not 0 <= days < 2_900_000:
        return f"{days:.15g}"
    hours, seconds = divmod(round(days * 86_400), 3600)
    clock = f"{hours if is_elapsed else hours % 24:02}:{seconds // 60:02}" + f":{seconds % 60:02}" * ("s" in letters)
    if is_elapsed or not has_date:
        return clock
    # Excel counts a 29 February 1900 that never was.
    epoch = datetime.fromisoformat("1904-01-01" if from_1904 else "1899-12-30" if days >= 60 else "1899-12-31")
    day = (epoch + timedelta(hours=hours)).date().isoformat()
    if "d" not in letters:
        day = day[:7] if "m" in letters else day[:4]
    return f"{day} {clock}" if has_time and (hours % 24 or seconds) else day
