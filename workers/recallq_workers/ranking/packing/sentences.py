"""The sentences of an item: which cannot stand without another, and how likely each is to be the evidence."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from recallq_shared.text import markdown, questions
from recallq_shared.text.english import BASE_FORMS
from recallq_shared.text.sentences import LIST_MARK, Span, is_code, sentence_spans
from recallq_shared.text.stemming import fold
from recallq_shared.text.words import keywords, words
from recallq_workers.ranking.corpus import Corpus, Item, per_item
from recallq_workers.ranking.findings import Question
from recallq_workers.ranking.matching import logistic
from recallq_workers.ranking.packing import weights
from recallq_workers.ranking.query import ParsedQuery

Kind = Literal["prose", "entry", "row", "code"]
"""A sentence; the first sentence of an entry in a list; a row of a table; or a paragraph of code."""


@dataclass(slots=True)
class Sentence:
    start: int
    end: int
    kind: Kind
    needs: tuple[int, ...] = ()
    """The sentences, by number, without which it would mislead or make no sense."""


MAX_SENTENCES = 24
"""An item with more is divided into runs of several, because the work of choosing grows faster than their number."""
LEAST_MEAN_CHARS = 12
"""An item whose sentences or lines are shorter than this, on average, is not divided at all."""

_PROSE_FILES = (".md", ".mdx", ".markdown", ".rst", ".txt")
_STOP = re.compile(r"[.!?…]\s|\n+|[。！？।]")
_ROW = re.compile(r"\s*\||[^|]* \| .*\S|[^\t]+\t")
_RULE = re.compile(r"[\s|:+-]*---[\s|:+-]*")
_PRONOUN = re.compile(
    r"\W*(?:(?:[\w'’-]+ ){0,4}[\w'’-]+, |(?:but|and|so|then|yet) )?"
    r"(?:he|she|it|they|his|her|its|their|this|that|these|those|such|the (?:former|latter))\b",
    re.IGNORECASE,
)
_DEMONSTRATIVE = re.compile(r"\W*(?:\w+,? )?(?:this|that|these|those|such|the)\b", re.IGNORECASE)
_DENIAL = re.compile(
    r"\W*(?:(?:but|however|actually|in fact),? )?"
    r"(?:no[.,!]|nope|not\b|false\b|wrong\b|unless\b|except\b|correction\b|scratch that|just kidding"
    r"|(?:this|that|it|they|he|she|we|i)(?:['’]s| is| are| was| were| has| had| proved| turned out(?: to be)?)"
    r" (?:false|wrong|untrue|incorrect|a myth|(?:not|no longer|never) (?:true|so|the case|correct|allowed))"
    r"|(?:this|that|it|they|he|she|we|i) \w+(?:n['’]t| not)[.!]|(?:do not|don['’]t)(?: do (?:this|that|so|it)\b|[.!]))",
    re.IGNORECASE,
)
_DIGIT = re.compile(r"\d")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+")
_ASKS_FOR_A_NAME = re.compile(r"\b(?:who|whom|whose|where|which)\b", re.IGNORECASE)
_IRREGULAR_FORMS = {
    base: [form for form, its in BASE_FORMS.items() if its == base] for base in set(BASE_FORMS.values())
}
_LINE = re.compile(r"^[^\n]*\S", re.MULTILINE)
_PARAGRAPH = re.compile(r"^[^\n]*\S(?:[^\S\n]*+\n[^\n]*\S)*+", re.MULTILINE)
_WORD = re.compile(r"\S+")


@per_item
def sentences_of(item: Item) -> Sequence[Sentence]:
    text = item.text
    if len(_STOP.findall(text)) > max(MAX_SENTENCES, len(text) / LEAST_MEAN_CHARS):
        return [Sentence(0, len(text), "prose")]
    found: list[Sentence] = []
    for start, end, kind in _blocks(
        text, all_code=item.kind == "code" and not item.source.lower().endswith(_PROSE_FILES)
    ):
        spans = sentence_spans(text, start, end) if kind in ("prose", "entry") else [(start, end)]
        found += (Sentence(*span, "prose" if kind == "entry" and n else kind) for n, span in enumerate(spans))
    # In a long table, the heading has the column names.
    _link(text, found, has_columns=" | " in (item.heading or ""))
    return _in_runs(found) if len(found) > MAX_SENTENCES else found or [Sentence(0, len(text), "prose")]


def starts_with_pronoun(text: str) -> bool:
    return _PRONOUN.match(text) is not None


def starts_with_denial(text: str) -> bool:
    return _DENIAL.match(text) is not None


def introduces(text: str) -> bool:
    """Whether it ends by announcing an example, a list or a table."""
    return text[-8:].rstrip("*_ \r\n").endswith((":", "："))


class SentenceScorer:
    """Searches the sentences for the question's stems, which is many times quicker than analysing them."""

    def __init__(self, corpus: Corpus, question: Question) -> None:
        query = ParsedQuery(corpus, question)
        self._shares = dict(zip(query.words, query.shares.tolist(), strict=True))
        self._finders = {word: _finder(word) for word in query.words if len(query.postings[word].items)}
        self._pairs = query.pairs
        self._wants_number = questions.asks_for_a_number(question.text) or questions.asks_when(question.text)
        self._wants_name = _ASKS_FOR_A_NAME.search(question.text) is not None
        self._indirect = query.form.indirect

    def chances(self, item: Item, chance: float, parts: Sequence[Sentence]) -> list[float]:
        table = weights.SENTENCE
        return [
            logistic(sum([table[name] * value for name, value in row.items()]))
            for row in self.features(item, chance, parts)
        ]

    def features(self, item: Item, chance: float, parts: Sequence[Sentence]) -> list[dict[str, float]]:
        """The values that `weights.SENTENCE` weighs."""
        texts = [item.text[part.start : part.end] for part in parts]
        finders = [(word, finds) for word, finds in self._finders.items() if word in item.terms]
        held = [{word for word, finds in finders if finds(text)} for text in map(fold, texts)]
        holders = {word: sum([word in own_words for own_words in held]) for word, _ in finders}
        # Sorted, because a set's order would change the last bits of the sums from one process to the next.
        own = [sum([self._shares[word] for word in sorted(own_words)]) for own_words in held]
        best, around = max(own), [0.0, 0.0, *own, 0.0, 0.0]
        rows = []
        for n, (part, text, own_words) in enumerate(zip(parts, texts, held, strict=True)):
            has_digit, names = _DIGIT.search(text) is not None, math.log1p(min(len(_NAME.findall(text)), 6))
            rows.append(
                {
                    "bias": 1.0,
                    "chance": math.log(max(chance, 1e-6)),
                    "count": math.log(len(parts)),
                    "own": own[n],
                    "relative": own[n] / best if best else 0.0,
                    "best": best,
                    "distinct": sum([self._shares[word] / holders[word] for word in sorted(own_words)]),
                    "pairs": sum([a in own_words and b in own_words for a, b in self._pairs])
                    / max(len(self._pairs), 1),
                    "before": around[n + 1],
                    "after": around[n + 3],
                    "two_before": around[n],
                    "leans": max([own[other] for other in part.needs], default=0.0),
                    "length": math.log(min(max(len(text), 20), 400) / 120),
                    "opening": float(item.position == 0 and n == 0),
                    "number": float(has_digit and self._wants_number),
                    "digits": float(has_digit),
                    "names": names,
                    "names_wanted": names * self._wants_name,
                    "indirect": self._indirect * own[n],
                    "code": float(part.kind == "code"),
                    "row": float(part.kind == "row"),
                }
            )
        return rows


def best_passage(text: str, spans: Sequence[Span], question: Question, max_bytes: int) -> Span:
    """The run of `spans`, or of parts of them, that holds most of the question in `max_bytes`, which is at least 4."""
    parts = list(_fitting(text, spans, max_bytes))
    if not parts:
        return 0, 0

    def fits(first: int, last: int) -> bool:
        return len(text[parts[first][0] : parts[last][1]].encode()) <= max_bytes

    wanted = set(keywords(question.text, question.language))
    held = [wanted.intersection(words(text[start:end], question.language)) for start, end in parts]
    spread = Counter(word for each in held for word in each)
    best, last = (-1.0, 0, 0), 0
    for first in range(len(parts)):
        last = max(last, first)
        while last + 1 < len(parts) and fits(first, last + 1):
            last += 1
        # Among equals, a window that opens on a match wins: what follows a match is more often the answer.
        worth = sum(1 / spread[word] for word in sorted(set().union(*held[first : last + 1]))) + 1e-6 * len(held[first])
        if worth > best[0]:
            best = (worth, first, last)
    _, first, last = best
    while first and fits(first - 1, last):
        first -= 1
    return parts[first][0], parts[last][1]


def _blocks(text: str, *, all_code: bool) -> Iterator[tuple[int, int, Kind]]:
    """Paragraphs of prose or code, fenced blocks, and each entry of a list and row of a table."""
    done = 0
    fences = [b for b in markdown.blocks(text) if b.kind == "fence"] if "```" in text or "~~~" in text else []
    for fence in fences:
        yield from _unfenced(text, done, fence.start, all_code=all_code)
        yield fence.start, fence.start + len(text[fence.start : fence.end].rstrip()), "code"
        done = fence.end
    yield from _unfenced(text, done, len(text), all_code=all_code)


def _unfenced(text: str, start: int, end: int, *, all_code: bool) -> Iterator[tuple[int, int, Kind]]:
    for paragraph in _PARAGRAPH.finditer(text, start, end):
        if all_code or is_code(paragraph[0]):
            yield paragraph.start(), paragraph.end(), "code"
            continue
        blocks: list[tuple[int, int, Kind]] = []
        for line in _LINE.finditer(text, *paragraph.span()):
            kind: Kind = "row" if _ROW.match(line[0]) else "entry" if LIST_MARK.match(line[0]) else "prose"
            if blocks and (_RULE.fullmatch(line[0]) or (kind == "prose" and blocks[-1][2] != "row")):
                blocks[-1] = (blocks[-1][0], line.end(), blocks[-1][2])
            else:
                blocks.append((*line.span(), kind))
        yield from blocks


def _link(text: str, found: list[Sentence], *, has_columns: bool) -> None:
    introduction = subject = header = None
    for number, sentence in enumerate(found):
        wording, before = text[sentence.start : sentence.end], found[number - 1] if number else None
        if before and introduces(text[before.start : before.end]):
            introduction = number - 1
        elif sentence.kind == "prose" and before and "\n" in text[before.end : sentence.start]:
            introduction = None
        if sentence.kind == "row" and (before is None or before.kind != "row"):
            header = None if has_columns and before is None else number
        needs = [introduction if sentence.kind != "prose" or introduction == number - 1 else None]
        if sentence.kind == "row":
            needs.append(header)
        elif sentence.kind == "prose" and starts_with_pronoun(wording):
            # "He" after another "he" means the same person, who was named before both.
            personal = before and subject != number - 1 and not _DEMONSTRATIVE.match(wording)
            needs.append(subject if personal and subject is not None else number - 1 if before else None)
        else:
            subject = number
        if before and sentence.kind == "prose" and starts_with_denial(wording):
            before.needs += (number,)
            needs.append(number - 1)
        sentence.needs += tuple(other for other in needs if other is not None and other != number)


def _in_runs(found: Sequence[Sentence]) -> list[Sentence]:
    """At most `MAX_SENTENCES` runs of the sentences. A run needs each other run that one of its sentences needs."""
    size = math.ceil(len(found) / MAX_SENTENCES)
    runs: list[Sentence] = []
    for at in range(0, len(found), size):
        own = found[at : at + size]
        needs = {other // size for sentence in own for other in sentence.needs} - {len(runs)}
        runs.append(Sentence(own[0].start, own[-1].end, own[0].kind, tuple(sorted(needs))))
    return runs


def _finder(stem: str) -> Callable[[str], bool]:
    """A stemmer may change a word's last letter. A short stem must start a word, or it would be found anywhere."""
    if stem not in _IRREGULAR_FORMS and (len(stem) > 4 or not stem.isascii()):
        start = stem[:-1] if len(stem) > 4 else stem
        return lambda text: start in text
    search = re.compile(f"(?<![a-z])(?:{'|'.join(map(re.escape, [stem, *_IRREGULAR_FORMS.get(stem, ())]))})").search
    return lambda text: search(text) is not None


def _fitting(
    text: str, spans: Sequence[Span], max_bytes: int, finer: Sequence[re.Pattern[str]] = (_LINE, _WORD)
) -> Iterator[Span]:
    """The spans. One that is too long gives its lines, a line its words, and a word its slices."""
    for start, end in spans:
        if len(text[start:end].encode()) <= max_bytes:
            yield start, end
        elif finer:
            smaller = [(start + each.start(), start + each.end()) for each in finer[0].finditer(text[start:end])]
            yield from _fitting(text, smaller, max_bytes, finer[1:])
        else:
            step = max(max_bytes // 16, 1)
            yield from ((at, min(at + step, end)) for at in range(start, end, step))
