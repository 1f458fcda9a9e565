"""An estimate of how many tokens a text takes, which needs no model's vocabulary and errs on the high side.

Each byte of the UTF-8 is given a class, and the estimate is a weighted count of classes and of short runs of them.
`python -m bench.budget.tokens` checks it against real tokenizers.
"""

import math
import string

_MEMBERS: dict[str, bytes | range] = {
    ".": range(0x80),  # Punctuation, which is what the next classes leave of ASCII.
    "c": string.ascii_lowercase.encode(),  # Consonants, likewise.
    "v": b"aeiouy",
    "A": string.ascii_uppercase.encode(),
    "0": string.digits.encode(),
    " ": b" ",
    "n": b"\t\r\n",
    # Any other character is counted by its first byte, which tells its script.
    "-": range(0x80, 0xC0),
    "2": range(0xC0, 0xE0),  # Greek, Hebrew, Arabic and the rest that take two bytes.
    "L": range(0xC2, 0xC9),  # Accented Latin.
    "R": range(0xD0, 0xD2),  # Cyrillic.
    "3": range(0xE0, 0xF0),  # Indic scripts, Thai, symbols and the rest that take three.
    "K": b"\xe3",  # Kana, and CJK punctuation.
    "H": range(0xE4, 0xEE),  # Han and Hangul.
    "4": range(0xF0, 0x100),  # Emoji, and rare Han.
}
_CLASS_OF = {byte: ord(name) for name, members in _MEMBERS.items() for byte in members}
_CLASSES = bytes(_CLASS_OF[byte] for byte in range(256))

_TOKENS = {
    b"c": 0.105,
    b"v": 0.135,
    b"A": 0.48,
    b"0": 1.0,  # Some tokenizers spell out every digit.
    b" ": 0.1,
    b"n": 1.5,
    b".": 0.9,
    b"2": 1.35,
    b"L": 4.0,  # It stands in for the rest of its word too, which is seldom English.
    b"R": 0.62,
    b"3": 1.6,
    b"K": 1.0,
    b"H": 1.55,
    b"4": 3.0,
    # Where a word starts, a token does.
    b" c": 0.68,
    b" A": 0.38,
    b".c": 0.78,
    b"cA": 0.4,
    b"vA": 0.4,
    b"0c": 1.1,
    b"cccc": 1.5,  # Common only in random letters.
    b"cvcvc": 0.5,  # More common in the words that are split: those of other languages, and names.
}
"""The tokens that each class, or run of classes, stands for."""


def token_weight(text: str) -> float:
    """The estimate before it is rounded up, which can be summed over the parts of a text."""
    classes = text.encode().translate(_CLASSES)
    return sum([weight * classes.count(run) for run, weight in _TOKENS.items()])


def estimate_tokens(text: str) -> int:
    return math.ceil(token_weight(text))
