"""Choosing a profile's lines, with grades and vectors that the test gives."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from bench.budget.brains import MemoryBrain
from bench.quality.memory import MemoryCorpus
from recallq.wire.sources import Source
from recallq_workers.ranking.corpus import Postings
from recallq_workers.ranking.findings import Question
from recallq_workers.ranking.packing import PackingOptions, pack
from recallq_workers.ranking.packing.render import Budget
from recallq_workers.ranking.profile.lines import choose_lines, grade
from recallq_workers.ranking.profile.model import LINE_CHARS, fitted

NOW = datetime(2026, 9, 1, tzinfo=UTC)
QUESTION = Question("", "english", NOW, 10, frozenset(), min_similarity=0.2, model_floor=0.2)


def by_first_word(texts):
    """Texts are on one subject if they open with the same word."""
    subjects = [text.split()[1] for text in texts]
    return np.eye(len(texts), dtype=np.float32)[[subjects.index(subject) for subject in subjects]]


def profile(said, budget=2560, **marks):
    """`said` is one message a day, each with its log-odds. Returns the quoted items, and how many were read."""
    sources = [
        Source(
            id=f"c{n}", occurred_at=NOW - timedelta(len(said) - n), messages=[{"id": "m", "role": "user", "text": text}]
        )
        for n, (text, _) in enumerate(said)
    ]
    brain, read = MemoryBrain(corpus := MemoryCorpus(sources, by_first_word), sources), set()
    items, corpus.items = corpus.items, lambda ids: read.update(ids) or items(ids)
    grades = np.array([grade(log_odds) for _, log_odds in said], np.uint8)
    graded = Postings(len(said), np.arange(len(said), dtype=np.int32), grades)
    lines = choose_lines(corpus, graded, QUESTION, budget, fitted(), **marks)
    packed = pack(corpus, brain, [QUESTION], [[]], PackingOptions(Budget(budget), "investigation", "", profile=lines))
    assert len(packed.written.encode()) <= budget
    return packed.context.items, len(read)


def texts(said, **options):
    return [item.text for item in profile(said, **options)[0]]


def filler(count, log_odds=1.0):
    return [(f"fact{n} " + "and so on " * 8, log_odds + n % 40 / 40) for n in range(count)]


def test_a_line_comes_with_a_later_one_on_its_subject_that_would_not_have_come_by_itself():
    old, new, other = "home is Ghent " * 9, "home is Bruges now", "work is another matter"
    quoted = texts([(old, 4), *filler(12), (other, 0), (new, 0)], budget=1024)
    assert (quoted[0], quoted[-1], other in quoted) == (old.strip(), new, False)


def test_a_message_that_is_sent_every_day_is_quoted_once_and_crowds_nothing_out():
    quoted = texts([("first thing", 1), *[("daily thing", 3)] * 300])
    assert quoted == ["first thing", "daily thing"]


def test_hiding_a_line_hides_the_same_words_said_on_another_day():
    assert texts([("secret thing", 2), ("Secret thing", 2), ("open thing", 2)], hidden=[1]) == ["open thing"]


def test_a_pin_gets_a_place_however_unlikely_and_nothing_else_below_the_threshold_does():
    assert texts([("pinned timer", -1.9), ("other timer", -1.9)], pinned=[0]) == ["pinned timer"]
    assert texts([("pinned timer", -1.9), *filler(100)], pinned=[0])[0] == "pinned timer"


def test_the_number_of_items_read_depends_on_the_budget_and_not_on_the_user():
    assert [profile(filler(count))[1] <= 96 for count in (200, 800)] == [True, True]


def test_a_long_message_is_quoted_by_its_lasting_sentences_with_their_true_span():
    task = "Explain how the tides work, and why the café’s chart shows two of them a day. " * 4
    fact = "I live on a boat with my wife, and I work as a pilot."
    [item], _ = profile([(text := f"{task}{fact} {task}".strip(), 2)])
    assert fact in item.text
    assert item.truncated
    assert len(item.text) <= LINE_CHARS
    assert text.encode()[slice(*item.source.bytes)].decode() == item.text


@pytest.mark.parametrize("text", ["", " ", "x" * 4000, "a. " * 1300, "我住在成都。" * 200])
def test_any_text_gets_a_grade_below_a_claims(text):
    assert 0 <= grade(fitted().best_line(text)[0]) < 255
