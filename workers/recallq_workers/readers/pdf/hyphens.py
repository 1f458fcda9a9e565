"""Whether a hyphen at the end of a line belongs to the word. The file does not say, but its other lines often do."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

_WORD = re.compile(r"\w+(?:-\w+)*")
_BEFORE = re.compile(r"[\w/@.-]*\w(?=[-‐]$)")
_AFTER = re.compile(r"\w[\w/@-]*")
_OPEN_ADDRESS = re.compile(r"\bhttps?:(?:\S*[/._=?#&])?$")
_REST_OF_ADDRESS = re.compile(r"[a-z\d_-]*(?:/|\.[a-z])")
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]")
_OPENS_COMPOUND = re.compile(r"well|self|non|half|high|low|long|short|full|third|cross|built|twenty|thirty|forty|fifty")
_ENDS_COMPOUND = re.compile(r"based|free|only|time|term|level|known|specific|related|like|up|in|off|out|party|old")
_SUFFIX = re.compile(r"(?:ing|ly|ers?|e?st|ness|ment|s?ion|tion)s?")
_SELDOM_HYPHENATES = re.compile(r"microsoft|word|skia|chrom|wkhtml|office|google", re.IGNORECASE)


class Hyphens:
    def __init__(self, lines: Sequence[str], producer: str) -> None:
        """`lines` are all those of the document, in the order of drawing."""
        self._words = Counter(_WORD.findall("\n".join(lines).lower()))
        breaks = [
            (before[0].lower(), after[0].lower())
            for upper, lower in pairwise(lines)
            if upper.endswith("-") and (before := _BEFORE.search(upper[-60:])) and (after := _AFTER.match(lower))
        ]
        self._words.subtract(half for pair in breaks for half in pair)
        proven = any(self._words[before + after] > 0 or _SUFFIX.fullmatch(after) for before, after in breaks)
        self._splits_words = proven or not (len(lines) > 300 or _SELDOM_HYPHENATES.search(producer))

    def unwrap(self, lines: Iterable[str]) -> str:
        parts: list[str] = []
        for line in lines:
            if parts:
                parts[-1] = self.before(parts[-1], line)
            parts.append(line)
        return "".join(parts)

    def before(self, upper: str, lower: str) -> str:
        """The upper line as it stands when the lower one is put after it."""
        if upper.endswith("\xad"):
            return upper[:-1]
        if _OPEN_ADDRESS.search(upper[-200:]) and _REST_OF_ADDRESS.match(lower):
            return upper
        if not (before := upper.endswith(("-", "‐")) and _BEFORE.search(upper[-60:])):
            return upper if _UNSPACED.match(upper[-1:]) and _UNSPACED.match(lower) else upper + " "
        after = _AFTER.match(lower)
        if not after or (after[0] in ("and", "or", "und", "oder") and not self._words[before[0].lower() + after[0]]):
            return upper + " " * bool(after)  # pre- and post-war
        return upper if self._is_real(before[0], after[0]) else upper[:-1]

    def _is_real(self, before: str, after: str) -> bool:
        left, right = re.split(r"[/@.]", before.lower())[-1], re.split(r"[/@]", after.lower())[0]
        with_it, without = self._words[f"{left}-{right}"], self._words[left + right]
        if with_it > 0 or without > 0:
            return with_it >= without
        left, right = left.rpartition("-")[2], right.partition("-")[0]
        if self._words[left + right] > 0 or _SUFFIX.fullmatch(right):
            return False
        if not self._splits_words or not (before + after).isalpha() or (after[0].isupper() and not before.isupper()):
            return True
        is_syllable = len(left) > 1 and (not left.isascii() or re.search("[aeiouy]", left))
        are_words = min(len(left), len(right)) > 3 and self._words[left] > 0 and self._words[right] > 0
        return bool(not is_syllable or are_words or _OPENS_COMPOUND.fullmatch(left) or _ENDS_COMPOUND.fullmatch(right))
