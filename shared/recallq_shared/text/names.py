"""Names in a text, found by their capitals and their shape, and the keys under which equal names meet."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from recallq_shared.text.common import is_common, leads_in
from recallq_shared.text.english import ABBREVIATIONS, BASE_FORMS, MONTHS, NAME_JOINERS, STOP_WORDS, WEEKDAYS, listed
from recallq_shared.text.words import TOKEN, fold, is_unspaced, whole

KEY_WORDS = 4
"""A key keeps this many words of a name, so a question has few phrases that could be one."""
MAX_KEY_BYTES = 180
MAX_LABEL_CHARS = 80
SHORT_NOTE_CHARS = 160

_CALENDAR = frozenset((*MONTHS, *WEEKDAYS))
_IDENTIFIER = re.compile(r"[^\W\d_].*\d|\w_+\w|^[a-z]+[A-Z]|\w\w(?:[./\\@]|::)[^\W\d]\w|[+#]$")
_WITHIN_NAME = frozenset((" ", "\u00a0", "\n", "'", "’", " & ", "'s ", "’s "))
_SENTENCE_BREAK = re.compile(r"[.!?:|\n•]|\s[-–—]\s")
_COPULAS = listed("has is was")
_STATES = listed("handles leads lives maintains manages owns sits")
_AFTER_AN_OBJECT = listed("about before for if to when whether")
_NOT_OF_A_NAME = ("ing", "tion", "tions", "ment", "ments", "ness", "ity", "ers", "ies", "ally")
_SYMBOL_PATH = re.compile(r"\.|::")
_QUALIFIER = re.compile(r"^\d{1,3}(?:\.\d{1,3})*\.\s|^\d{1,3}(?:\.\d{1,3})+\s|\s?\([^()]*\)\s*$")
_OPENING_ENDS = re.compile(r"[(,;:\n]|\s[-–—]\s|\s(?:is|was|are|were|has|had|refers|means)\s")
_ALSO_CALLED = re.compile(
    r"\b(?:known (?:\w+ )?as|also called|a\.?k\.?a\.?|(?:stage|pen) name|n[ée]e|short for),?\s[\s\"“']{0,3}",
    re.IGNORECASE,
)


class Name(NamedTuple):
    key: str
    label: str
    start: int


class Token(NamedTuple):
    start: int
    end: int
    words: tuple[str, ...]
    """Its part of a key. Empty for a stop word."""
    folded: str
    capital: bool
    identifier: bool


def tokens(text: str) -> list[Token]:
    return [Token(found.start(), found.end(), *_shape(found[0][-MAX_KEY_BYTES:])) for found in TOKEN.finditer(text)]


@lru_cache(maxsize=30_000)
def _shape(token: str) -> tuple[tuple[str, ...], str, bool, bool]:
    folded = fold(token)
    if not is_unspaced(token) and _IDENTIFIER.search(token):
        return (whole(token),), folded, token[0].isupper(), True
    parts = [folded.replace(".", "")] if token.isupper() else re.split(r"[-./]", folded)
    is_acronym = len(token) > 1 and token.isupper()
    words = tuple(part for part in parts if part and (is_acronym or part not in STOP_WORDS))
    return words, folded, token[0].isupper(), False


def name_key(label: str) -> str:
    """The same for `The Bank of England` and `bank of england`. Empty if the label has no words."""
    return key_of(tokens(label))


def key_of(run: Sequence[Token]) -> str:
    words = [word for token in run for word in token.words] or [token.folded for token in run]
    return _joined(words[:KEY_WORDS])


def _joined(words: Sequence[str]) -> str:
    key = " ".join(words)
    return key if len(key) * 4 <= MAX_KEY_BYTES else key.encode()[:MAX_KEY_BYTES].decode(errors="ignore")


def shortenings(key: str) -> list[str]:
    """Shorter names: `President Maria Elena Ortiz` is also `Elena Ortiz`, and a path its file."""
    words = key.split(" ")
    if len(words) == 1:
        last = key.rpartition("/")[2] if "/" in key else _SYMBOL_PATH.split(key)[-1]
        return [last] if last != key and len(last) > 4 else []
    if len(words) == 2:
        return []
    pairs = (words[:2], words[-2:], (words[0], words[-1]))
    return list(dict.fromkeys(" ".join(pair) for pair in pairs if min(map(len, pair)) > 1))


def familiar(key: str) -> str:
    """What `Ed Solomon` and `Edward James Solomon` have in common. Empty for a key that is no personal name."""
    words = key.split(" ")
    is_personal = len(words) > 1 and words[0].isalpha() and words[-1].isalpha() and len(words[-1]) > 3
    return f"{words[0][:2]}. {words[-1]}" if is_personal else ""


def names(text: str, scanned: Sequence[Token]) -> list[Name]:
    """Identifiers and runs of capitalised words, in order. Runs joined by `of` or the like also count as one."""
    return names_and_openers(text, scanned)[0]


def names_and_openers(text: str, scanned: Sequence[Token]) -> tuple[list[Name], list[Name]]:
    """The names; and the openers, which may have their capital only because they start a sentence."""
    found: dict[str, Name] = {}
    openers: dict[str, Name] = {}

    def keep(among: dict[str, Name], first: int, last: int) -> None:
        run = scanned[first : last + 1]
        key = key_of(run)
        is_plain = not any(token.words for token in run) and (first == last or run[-1].folded == "i")
        if len(key) > 1 and not is_plain and key not in _CALENDAR:
            label = " ".join(text[run[0].start : run[-1].end].split())[:MAX_LABEL_CHARS]
            among.setdefault(key, Name(key, label, run[0].start))

    chain: list[tuple[int, int]] = []
    for first, last in _runs(text, scanned):
        is_opener = False
        if _opens_a_sentence(text, scanned, first):
            if _leads_in(scanned, first, last):
                keep(openers, first, last)
                chain, first = [], first + 1
            elif is_opener := first == last and not _acts(text, scanned, first):
                keep(openers, first, last)
        if first <= last:
            is_joined = chain and _joins(text, scanned, chain[-1][1], first)
            chain = [*chain[-2:], (first, last)] if is_joined else [(first, last)]
            for start, _ in chain[:-1] if is_opener else chain:
                keep(found, start, last)
    for at, token in enumerate(scanned):
        if token.identifier:
            keep(found, at, at)
    in_order = sorted(found.values(), key=lambda name: (name.start, -len(name.label)))
    return in_order, [name for key, name in openers.items() if key not in found]


def _opens_a_sentence(text: str, scanned: Sequence[Token], at: int) -> bool:
    """Whether the word would have its capital even if it were no name."""
    token = scanned[at]
    if not token.words or token.identifier or not text[token.start + 1 : token.end].islower():
        return False
    return not at or _SENTENCE_BREAK.search(text, scanned[at - 1].end, token.start) is not None


def _leads_in(scanned: Sequence[Token], first: int, last: int) -> bool:
    """Whether a run's first word is a verb or a greeting. A name there would be followed by its verb."""
    following = scanned[last + 1].folded if last + 1 < len(scanned) else ""
    if last > first and following in _COPULAS:
        return False
    return leads_in(scanned[first].folded) or (last - first == 2 and following in _AFTER_AN_OBJECT)


def _acts(text: str, scanned: Sequence[Token], at: int) -> bool:
    """Whether an uncommon word in the singular owns or does something, as a person would: `Priya approved it`."""
    word = scanned[at].folded
    if at + 1 == len(scanned) or word.endswith(_NOT_OF_A_NAME) or is_common(word):
        return False
    following = scanned[at + 1].folded
    if text[scanned[at].end : scanned[at + 1].start] in ("'", "’"):
        return following == "s"
    is_verb = following in _COPULAS or following in BASE_FORMS or following.endswith("ed")
    return is_verb or (following.endswith("s") and (leads_in(following) or following in _STATES))


def _runs(text: str, scanned: Sequence[Token]) -> Iterator[tuple[int, int]]:
    first = -1
    for at, token in enumerate(scanned):
        if first >= 0:
            before = scanned[at - 1]
            gap = text[before.end : token.start]
            is_initial = gap == ". " and (len(before.folded) == 1 or before.folded in ABBREVIATIONS)
            is_number = gap == " " and token.folded.isdigit() and before.capital and before.folded not in _CALENDAR
            if (token.capital and (gap in _WITHIN_NAME or is_initial)) or is_number:
                continue
            yield first, at - 1
        first = at if token.capital else -1
    if first >= 0:
        yield first, len(scanned) - 1


def _joins(text: str, scanned: Sequence[Token], last: int, first: int) -> bool:
    if first - last > 3:
        return False
    between = text[scanned[last].end : scanned[first].start].split()
    return between in ([","], [":"], ["'s"], ["’s"]) or (bool(between) and NAME_JOINERS.issuperset(between))


def is_cased(text: str, scanned: Sequence[Token]) -> bool:
    """Whether the writer marks names with capitals: some word has one that its place in a sentence does not explain."""
    return not text.isupper() and any(
        token.capital and token.words and not text[before.end : token.start].strip(" ,(\"'“")
        for before, token in pairwise(scanned)
    )


def hides_names(text: str) -> bool:
    """Whether the text may hold names without capitals: it is informal, or a short note with no name in it."""
    return text[:1].islower() or text.islower() or (len(text) < SHORT_NOTE_CHARS and not is_cased(text, tokens(text)))


def phrases(text: str, scanned: Sequence[Token], longest: int = KEY_WORDS) -> Iterator[tuple[str, int, int]]:
    """Every key that could be a name whatever its case, with the positions of its first and last tokens."""
    recent: list[tuple[str, int]] = []
    for at, token in enumerate(scanned):
        if at and len(scanned[at - 1].folded) > 2 and text[scanned[at - 1].end : token.start] in (". ", "; ", "\n\n"):
            recent = []
        for word in token.words:
            recent = [*recent, (word, at)][-longest:]
            for start in range(len(recent)):
                yield _joined([each for each, _ in recent[start:]]), recent[start][1], at


def word_pairs(text: str, scanned: Sequence[Token]) -> Iterator[Name]:
    """Two content words side by side: the best guess at a name where there are no capitals to go by."""
    for left, right in pairwise(scanned):
        if left.words and right.words and text[left.end : right.start] == " ":
            label = text[left.start : right.end][:MAX_LABEL_CHARS]
            yield Name(_joined((left.words + right.words)[:KEY_WORDS]), label, left.start)


def unqualified(title: str) -> str:
    """`Mercury (planet)` is called `Mercury`, and `4.2. Backups` is called `Backups`."""
    return _QUALIFIER.sub("", title) or title


def subjects(text: str, scanned: Sequence[Token], found: Sequence[Name]) -> list[Name]:
    """What a text opens with, as in `Heron is our billing service`, and what it says that is also called."""
    opening: list[Name] = []
    if ending := _OPENING_ENDS.search(text, 0, 120):
        run = [token for token in scanned[:9] if token.end <= ending.start()]
        is_label = 0 < len(run) < 5 and all(token.words for token in run) and (len(run) > 1 or ending[0] == ":")
        is_defined = ending[0].strip().isalpha() or ending[0] == "(" or is_label
        is_ordinary = bool(run) and (
            is_common(run[0].folded) if len(run) == 1 else is_label and leads_in(run[0].folded)
        )
        if is_defined and not is_ordinary and 0 < len(run) < 9 and any(token.words for token in run):
            opening.append(Name(key_of(run), text[run[0].start : run[-1].end][:MAX_LABEL_CHARS], run[0].start))
    if found and all(not token.words for token in scanned[:3] if token.start < found[0].start):
        opening += [name for name in found[:1] if name.start < 12]
    if opening:
        starts = {cue.end() for cue in _ALSO_CALLED.finditer(text, 0, 300)}
        opening += [name for name in found if name.start in starts]
    return list({name.key: name for name in opening}.values())
