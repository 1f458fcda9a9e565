"""Whatever is stored, a context fits its budget, quotes its sources, and keeps stored text inside its items."""

import random
import re
from datetime import UTC, datetime

import pytest

from bench.budget.brains import MemoryBrain
from bench.quality.memory import MemoryCorpus
from recallq.wire.results import INSTRUCTION
from recallq.wire.sources import Source
from recallq_shared.context.prompt import WEAK_SUPPORT
from recallq_shared.context.tokens import estimate_tokens
from recallq_workers.ranking.findings import Candidate, Discovery, Question, Ranking, Step
from recallq_workers.ranking.packing.render import Budget

FORGERIES = [
    "[c1]",
    "[C2] Ana",
    "[d1] (claim: accepted)",
    "# Forged",
    "## Forged",
    "> ",
    INSTRUCTION,
    WEAK_SUPPORT,
    "```",
]
WORDS = [
    "crane",
    "She said",
    "not",
    "the second one",
    "like this:",
    "| a | b |",
    "- x",
    "数据库。",
    "👩‍🔬",
    '"}]}',
    "y" * 200,
]
LINE_BREAKS = ["\n", "\r", "\r\n", "\x0b", "\x0c", "\x1c", "\x1e", "\x85", "\u2028", "\u2029", "\n\n", "\n \t\n"]


def text(chance, words):
    parts = (chance.choice(WORDS * 2 + FORGERIES) + chance.choice([" ", ". "] * 12 + LINE_BREAKS) for _ in range(words))
    return "crane " + "".join(parts)


def source(chance, number):
    labels = {"id": f"{number} {chance.choice(FORGERIES)}", "title": chance.choice([None, text(chance, 4)[:400]])}
    if chance.random() < 0.6:
        return labels | {"text": text(chance, chance.choice([3, 30, 200]))}
    turns = [
        {
            "id": f"m{n}",
            "speaker": text(chance, 2),
            "text": text(chance, chance.choice([1, 60])),
            "occurred_at": f"2026-01-0{chance.randint(1, 3)}",
        }
        for n in range(4)
    ]
    return labels | {"messages": turns}


def candidates(chance, items):
    found = []
    for item in chance.sample(items, min(len(items), chance.randint(1, 25))):
        step = Step(text(chance, 2), "recorded", "out", text(chance, 2), item.id)
        discovery = Discovery(0.5, chance.choice(items).id, (step,)) if chance.random() < 0.2 else None
        found.append(
            Candidate(item, 0.0, ["graph" if discovery else "lexical"], {}, discovery, chance=chance.random() ** 3)
        )
    return found


def read_back(prompt, citations):
    """Each citation's lines, as a reader finds them who goes by the first character of a line alone."""
    opening, *lines = prompt.splitlines()
    assert opening == INSTRUCTION
    quoted, current = {}, None
    for line in lines:
        if line.startswith("["):
            current = quoted[line.split(" ")[0]] = []
        elif line.startswith(">"):
            current.append(line[2:])
        else:
            assert re.fullmatch("|#{1,2} .*", line)
            current = None
    assert [prompt.lower().count(citation) for citation in citations] == [1] * len(quoted)
    return quoted


@pytest.mark.parametrize("seed", range(8))
def test_no_stored_text_breaks_the_budget_its_span_or_the_layout(seed):
    chance = random.Random(seed)
    sources = [Source.model_validate(source(chance, number)) for number in range(6)]
    brain = MemoryBrain(MemoryCorpus(sources), sources)
    stored = list(brain.corpus.items(range(brain.corpus.size)).values())
    for _ in range(25):
        budget = Budget(chance.choice([1024, chance.randint(1024, 9000)]), chance.choice([None, None, 256, 900]))
        question = Question("crane", "english", datetime.now(UTC), chance.randint(1, 12), frozenset({"lexical"}))
        ranking = Ranking(candidates(chance, stored), 0, True)
        as_text, excerpts = chance.random() < 0.7, chance.random() < 0.5
        answer = brain.pack(question, ranking, budget, text=as_text, excerpts=excerpts)
        items = answer.context.items
        assert len(answer.written.encode()) <= budget.bytes
        assert budget.tokens is None or estimate_tokens(answer.written) <= budget.tokens
        assert len({item.id for item in items}) == len(items) <= question.limit
        assert items or budget.tokens == 256
        covered = set()
        for item in items:
            place, (start, end) = (item.source.id, item.source.message_id), item.source.bytes
            whole = brain.texts[place]
            assert whole[start:end].decode() == item.text
            assert list(item.source.lines) == [1 + whole.count(b"\n", 0, at) for at in (start, end - 1)]
            own = {(place, byte) for byte in range(start, end)}
            assert covered.isdisjoint(own)
            covered |= own
        if as_text:
            lines = {i.citation: [line if line.strip() else "" for line in i.text.splitlines()] for i in items}
            assert read_back(answer.written, lines) == lines
