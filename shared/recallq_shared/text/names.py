"""Names in a text, found by capitals, shape and word frequencies, and the keys under which equal names meet."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import msgspec

from recallq_shared.text.english import ABBREVIATIONS, BASE_FORMS, MONTHS, NAME_JOINERS, STOP_WORDS, WEEKDAYS, listed
from recallq_shared.text.frequencies import COMMON, EVERYDAY, WordKind, kind_of, zipf
from recallq_shared.text.stemming import fold
from recallq_shared.text.words import TOKEN, is_unspaced, whole

KEY_WORDS = 4
"""A key keeps this many words of a name, so a question has few phrases that could be one."""
MAX_KEY_BYTES = 180
MAX_LABEL_CHARS = 80
SHORT_NOTE_CHARS = 160

_CALENDAR = frozenset((*MONTHS, *WEEKDAYS))
_IDENTIFIER = re.compile(r"[^\W\d_].*\d|\w_+\w|^[a-z]+[A-Z]|\w\w(?:[./\\@]|::)[^\W\d]\w|[+#]$")
_JOINED_BY = re.compile(r"[-./]")
_WITHIN_NAME = frozenset((" ", "\u00a0", "'", "’", " & ", "'s ", "’s "))
_SENTENCE_BREAK = re.compile(r"[.!?:|\n•]|\s[-–—]\s")
_COPULAS = listed("has is was")
_SELDOM_AFTER_A_NAME = listed("a all an her his it me my of our that the them these this those us your")
_ENDS_A_HEADING = re.compile(r"[ \t*_]*(?::|\r?\n|$)")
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


class Token(msgspec.Struct, frozen=True, gc=False):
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
    parts = [folded.replace(".", "")] if token.isupper() else _JOINED_BY.split(folded)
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


def short_forms(subject: str) -> list[str]:
    """The keys by which others may call a subject: `Paris` for `Paris, Texas`, `Ed Poe` for `Edgar Allan Poe`."""
    short = name_key(subject.partition(",")[0])
    first, *rest = short.split(" ")
    pairs = [f"{first} {word}" for word in rest if len(word) > 2]
    clipped = [f"{first[:size]} {word}" for word in rest[-1:] for size in range(2, min(len(first), 5))]
    personal = pairs + clipped if short.replace(" ", "").isalpha() else []
    return [key for key in dict.fromkeys((*shortenings(name_key(subject)), short, *personal)) if key]


def names(text: str, scanned: Sequence[Token], language: str) -> list[Name]:
    """Identifiers and runs of capitalised words, in order. Runs joined by `of` or the like also count as one."""
    return names_and_openers(text, scanned, language)[0]


def names_and_openers(text: str, scanned: Sequence[Token], language: str) -> tuple[list[Name], list[Name]]:
    """The names; and the openers, which may have their capital only because they start a sentence."""
    found: dict[str, Name] = {}
    openers: dict[str, Name] = {}

    def keep(among: dict[str, Name], first: int, last: int) -> None:
        run = scanned[first : last + 1]
        key = key_of(run)
        is_plain = not any(token.words for token in run) and (
            not _is_stop_word_name(text, scanned, first) if first == last else run[-1].folded == "i"
        )
        if len(key) > 1 and not is_plain and key not in _CALENDAR:
            label = " ".join(text[run[0].start : run[-1].end].split())[:MAX_LABEL_CHARS]
            among.setdefault(key, Name(key, label, run[0].start))

    for chain in _chains(text, scanned):
        if count := _heading_runs(text, scanned, chain, language):
            first, last = chain[0][0], chain[count - 1][1]
            if WordKind.NAME_OR_WORD in _kinds(scanned[first : last + 1], language):
                keep(openers, first, last)
            if not (chain := chain[count:]):
                continue
        (first, last), opener = chain[0], -1
        if _opens_a_sentence(text, scanned, first) and _is_doubtful_opener(text, scanned, first, language):
            if first == last:
                opener = first
            elif _leads_in(text, scanned, first, last, language):
                keep(openers, first, last)
                chain[0] = first + 1, last
            elif last == first + 1:
                keep(openers, last, last)  # `Call Hope`, or `United Airlines`.
        for at, (_, last) in enumerate(chain):
            for start, _ in chain[max(at - 2, 0) : at + 1]:
                # `Bank of Ghana` is a name, and `Spoke to Priya` is none.
                is_doubtful = start == opener and (start == last or _following(scanned, start) != "of")
                keep(openers if is_doubtful else found, start, last)
    for at, token in enumerate(scanned):
        if token.identifier:
            keep(found, at, at)
    in_order = sorted(found.values(), key=lambda name: (name.start, -len(name.label)))
    return in_order, [name for key, name in openers.items() if key not in found]


def is_ordinary(run: Sequence[Token], language: str) -> bool:
    """Whether every word of the run is in ordinary use, as in `Summary` and `Next Steps`."""
    return _kinds(run, language) <= {WordKind.ORDINARY, WordKind.NAME_OR_WORD}


def _kinds(run: Sequence[Token], language: str) -> set[WordKind]:
    words = ((token, word) for token in run for word in token.words if not word.isdigit())
    return {WordKind.NAME if token.identifier else kind_of(word, language) for token, word in words}


def _opens_a_sentence(text: str, scanned: Sequence[Token], at: int) -> bool:
    return not at or _SENTENCE_BREAK.search(text, scanned[at - 1].end, scanned[at].start) is not None


def _heading_runs(text: str, scanned: Sequence[Token], chain: Sequence[tuple[int, int]], language: str) -> int:
    """How many of the chain's runs make a heading or label of ordinary words, as `Table of Contents` does."""
    first = chain[0][0]
    for count, (_, last) in enumerate(chain[:3], 1):
        if _opens_a_sentence(text, scanned, first) and _ENDS_A_HEADING.match(text, scanned[last].end):
            return count if is_ordinary(scanned[first : last + 1], language) else 0
    return 0


def _is_doubtful_opener(text: str, scanned: Sequence[Token], at: int, language: str) -> bool:
    """Whether a sentence's first word shows no sign of being a name but its capital."""
    token = scanned[at]
    if not token.words or token.identifier or not text[token.start + 1 : token.end].islower():
        return False
    kind = kind_of(token.folded, language)
    if kind is WordKind.NAME_OR_WORD:
        return _following(scanned, at) in _SELDOM_AFTER_A_NAME  # `Mark the date`, against `Mark will call`.
    if kind is WordKind.RARE and len(token.words) == 1:
        return text[token.end : token.end + 1] in ("", "\n", "\r")  # A heading, such as `Changelog`.
    return is_ordinary([token], language)


def _leads_in(text: str, scanned: Sequence[Token], first: int, last: int, language: str) -> bool:
    """Whether an ordinary first word stands before a name, as in `Ask Tom Becker`, and not in one: `New York is`."""
    is_defined = _following(scanned, last) in _COPULAS or text.startswith(" (", scanned[last].end)
    return not is_defined and bool(_kinds(scanned[first + 1 : last + 1], language) - {WordKind.ORDINARY})


def _is_stop_word_name(text: str, scanned: Sequence[Token], at: int) -> bool:
    """`Will` or `Don`: with a capital inside a sentence, or before a verb that cannot follow the auxiliary `will`."""
    token, following = scanned[at], _following(scanned, at)
    if not _opens_a_sentence(text, scanned, at):
        is_spaced = text[scanned[at - 1].end : token.start] == " " and following != "t"
        return is_spaced and len(token.folded) > 2 and zipf(f"{token.folded}'s", "english") > 0
    is_finite = following in (*_COPULAS, "s", "will") or following in BASE_FORMS or following.endswith("ed")
    return token.folded == "will" and is_finite and not scanned[at + 1].capital


def _following(scanned: Sequence[Token], at: int) -> str:
    return scanned[at + 1].folded if at + 1 < len(scanned) else ""


def _chains(text: str, scanned: Sequence[Token]) -> list[list[tuple[int, int]]]:
    """Runs of capitalised words by their first and last tokens, grouped where `of` or the like joins them."""
    chains: list[list[tuple[int, int]]] = []
    for run in _runs(text, scanned):
        if not chains or not _joins(text, scanned, chains[-1][-1][1], run[0]):
            chains.append([])
        chains[-1].append(run)
    return chains


def _runs(text: str, scanned: Sequence[Token]) -> Iterator[tuple[int, int]]:
    first = -1
    for at, token in enumerate(scanned):
        if first >= 0:
            before = scanned[at - 1]
            gap = text[before.end : token.start]
            is_initial = gap == ". " and (len(before.folded) == 1 or before.folded in ABBREVIATIONS)
            is_number = gap == " " and token.folded.isdigit() and before.capital and before.folded not in _CALENDAR
            # A name may be wrapped at the end of a line, but capitals that fill their line are a heading.
            is_wrapped = gap == "\n" and first > 0 and "\n" not in text[scanned[first - 1].end : scanned[first].start]
            if (token.capital and (gap in _WITHIN_NAME or is_initial or is_wrapped)) or is_number:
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


def short_phrases(text: str, scanned: Sequence[Token]) -> Iterator[Name]:
    """Each content word, and each two or three that stand side by side."""
    run: list[Token] = []
    for token in scanned:
        is_next = bool(run) and text[run[-1].end : token.start] == " "
        run = [] if not token.words else [*run[-2:], token] if is_next else [token]
        for at, first in enumerate(run):
            yield Name(key_of(run[at:]), text[first.start : token.end][:MAX_LABEL_CHARS], first.start)


def guesses(text: str, scanned: Sequence[Token], language: str) -> tuple[list[Name], list[Name]]:
    """In a text that hides its names: the phrases that look like names, and those that still may be."""
    likely, possible = [], []
    for phrase in short_phrases(text, scanned):
        words = phrase.key.split(" ")
        if len(phrase.key) < 3 or not phrase.key.replace(" ", "").isalnum() or is_unspaced(phrase.key):
            continue
        unusual = [word.isalpha() and kind_of(word, language) in (WordKind.NAME, WordKind.RARE) for word in words]
        if all(unusual) and not text[0].isupper() and phrase.key not in _CALENDAR:
            likely.append(phrase)
        elif len(words) == 2 or (any(unusual) if len(words) == 3 else zipf(phrase.key, language) < COMMON):
            possible.append(phrase)
    return likely, possible


def unqualified(title: str) -> str:
    """`Mercury (planet)` is called `Mercury`, and `4.2. Backups` is called `Backups`."""
    return _QUALIFIER.sub("", title) or title


def subjects(text: str, scanned: Sequence[Token], found: Sequence[Name], language: str) -> list[Name]:
    """What a text opens with, as in `Heron is our billing service`, and what it says that is also called."""
    opening: list[Name] = []
    if ending := _OPENING_ENDS.search(text, 0, 120):
        run = [token for token in scanned[:9] if token.end <= ending.start()]
        is_label = 0 < len(run) < 5 and all(token.words for token in run) and (len(run) > 1 or ending[0] == ":")
        is_defined = ending[0].strip().isalpha() or ending[0] == "(" or is_label
        if ending[0] == ":":
            is_defined &= not is_ordinary(run, language)  # `Action items:`
        elif len(run) == 1:  # `Everyone was`
            is_defined &= not is_ordinary(run, language) or zipf(run[0].folded, language) < EVERYDAY
        elif is_label and ending[0] in ",;":  # `Ask Tom Becker,`
            is_defined &= not is_ordinary(run[:1], language)
        if is_defined and 0 < len(run) < 9 and any(token.words for token in run):
            opening.append(Name(key_of(run), text[run[0].start : run[-1].end][:MAX_LABEL_CHARS], run[0].start))
    if found and all(not token.words for token in scanned[:3] if token.start < found[0].start):
        opening += [name for name in found[:1] if name.start < 12]
    if opening:
        starts = {cue.end() for cue in _ALSO_CALLED.finditer(text, 0, 300)}
        opening += [name for name in found if name.start in starts]
    return list({name.key: name for name in opening}.values())
