"""Whatever is stored and whatever is asked, the context fits its budget and every item quotes its source."""

import random

import pytest

from tests.service import size_of

WORDS = [
    *["harbour", "crane", "Mira Sol", "Osei Tutu", "ledger", "naïve", "数据库", "👩‍🔬", "e\u0301"],
    *['"quoted"', "back\\slash", "\t", "\x01\x02", "\u2028", '"}]}', "</item>", "x" * 300],
]
BREAKS = [" "] * 12 + [". ", ".\n", "\r\n\r\n", "\n\n# Heading\n", "\n```\n"]


def text(chance, words):
    return "crane " + "".join(chance.choice(WORDS) + chance.choice(BREAKS) for _ in range(words))


def source(chance, number):
    labels = {"id": f"s{number}" + "é" * chance.choice([0, 0, 200]), "metadata": {"note": text(chance, 5), "n": 1e22}}
    if chance.random() < 0.5:
        labels["title"] = text(chance, chance.choice([1, 5]))[:400]
    if chance.random() < 0.6:
        return labels | {"text": text(chance, chance.choice([3, 30, 200]))}
    turns = [{"id": f"m{n}", "speaker": "Mira Sol", "text": text(chance, chance.choice([2, 60]))} for n in range(3)]
    return labels | {"messages": turns}


@pytest.mark.parametrize("seed", range(3))
def test_the_budget_is_never_exceeded_and_every_span_quotes_its_source(brain, seed):
    chance = random.Random(seed)
    sources = [source(chance, number) for number in range(10)]
    brain.add(*sources)
    texts = {
        (s["id"], m.get("id") if "messages" in s else None): m["text"] for s in sources for m in s.get("messages", [s])
    }
    seen = []
    for _ in range(30):
        budget, limit = (
            chance.choice([1024, chance.randint(1024, 1500), chance.randint(1024, 9000)]),
            chance.randint(1, 20),
        )
        shown = chance.choice([[], ["note", "n"]])
        result = brain.recall(text(chance, 3), context_bytes=budget, limit=limit, include_metadata=shown)
        items = result["context"]["items"]
        assert size_of(result["context"]) == result["context_bytes"] <= budget
        assert 0 < len(items) <= limit
        for item in items:
            whole = texts[item["source"]["id"], item["source"].get("message_id")].encode()
            start, end = item["source"]["bytes"]
            assert whole[start:end].decode() == item["text"]
            assert item["source"]["lines"] == [1 + whole.count(b"\n", 0, at) for at in (start, end - 1)]
        seen += items
    assert any(item.get("truncated") for item in seen)
