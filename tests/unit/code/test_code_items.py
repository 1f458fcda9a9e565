import random

import pytest

from recallq.wire.code import CodeFile
from recallq_workers.ingest.code_items import SnapshotLabels, items_of
from recallq_workers.ranking.channels.code.cues import asked_edges

ORIGIN = SnapshotLabels(1, "key", "repo", "v1", {}, False)


def items(text, *symbols, path="a.py"):
    listed = [{"name": name, "kind": kind, "lines": lines} for name, kind, lines in symbols]
    return items_of(CodeFile(path=path, text=text, symbols=listed), ORIGIN)


def test_each_line_is_quoted_by_the_innermost_symbol_and_a_function_stays_whole():
    text = "import a\n\nclass C:\n    x = 1\n\n    @get('/')\n    def f(self):\n        pass\n"
    made = items(text, ("C", "class", (3, 8)), ("C.f", "method", (6, 8)), ("GET /", "route", (6, 6)))
    assert [(item.title, item.span[2:]) for item in made] == [
        (None, [1, 1]),
        ("C", [3, 4]),
        ("C.f", [6, 8]),
        ("GET /", [6, 6]),
    ]


@pytest.mark.parametrize("path", ["a.py", "a.md"])
def test_any_file_with_any_symbols_is_quoted_exactly_in_small_pieces(path):
    generator = random.Random(3)
    lines = ["", "", " \r", "x = 1", "# é 漢", "\u3000", "\u00a0", "\x0c", "y" * 90, "漢" * 2000]
    for _ in range(150):
        count = generator.randint(1, 40)
        text = "\n".join([*generator.choices(lines, k=count), "end"])
        spans = [sorted(generator.choices(range(1, count + 2), k=2)) for _ in range(generator.randint(0, 5))]
        symbols = [(f"s{at}", generator.choice(["class", "function"]), span) for at, span in enumerate(spans)]
        made = items(text, *symbols, path=path)
        assert {item.title for item in made} == {None, *(name for name, _, _ in symbols)}
        assert len({item.key for item in made}) == len(made)
        assert sum(item.text.count("y") for item in made) >= text.count("y")
        for item in made:
            start, end, first, _ = item.span
            assert text.encode()[start:end].decode() == item.text and end - start <= 4096
            assert text.encode()[:start].count(b"\n") + 1 == first


@pytest.mark.parametrize(
    ("question", "edges"),
    [
        ("Who calls charge_card?", {("calls", "in"), ("instantiates", "in")}),
        ("what does Producer.publish import", {("imports", "out")}),
        ("subclasses of Transport", {("implements", "in")}),
        ("which services depend on ledger?", {("depends_on", "in")}),
        ("how do I use the retry policy", set()),
    ],
)
def test_a_question_names_relations_and_their_direction(question, edges):
    assert asked_edges(question) == edges
