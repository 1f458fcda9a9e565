import json

import pytest

QUESTIONS = [
    {"query": "who owns billing?", "relevant": ["billing", "kestrel"]},
    {"query": "when is lunch?", "relevant": ["lunch"], "options": {"source_diversity": False}},
    {"query": "melting point of tungsten", "relevant": []},
]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_eval_compares_channel_settings(recallq, bridged, tmp_path, encoding):
    file = tmp_path / "questions.jsonl"
    file.write_text("\r\n\r\n".join(map(json.dumps, QUESTIONS)), encoding=encoding)
    command = f"eval {file} --channels lexical --channels lexical,graph"
    words, linked = recallq(f"{command} --json").json()
    assert (words["recall"], words["all_found"], words["abstains_rightly"]) == (0.75, 0.5, 1)
    assert (linked["recall"], linked["reciprocal_rank"]) == (1, 1)
    assert "who owns billing?  ->  kestrel\n      kestrel: not matched" in recallq(f"{command} --misses").out


@pytest.mark.parametrize(
    "row",
    [
        '{"query": "x"}',
        "not JSON",
        '{"query": " ", "relevant": []}',
        '{"query": "x", "relevant": [], "options": {"colour": 1}}',
    ],
)
def test_eval_names_the_line_that_it_cannot_read(recallq, tmp_path, row):
    file = tmp_path / "questions.jsonl"
    file.write_text(f"{json.dumps(QUESTIONS[0])}\n{row}\n")
    ran = recallq(f"eval {file}")
    assert (ran.code, "line 2" in ran.err) == (2, True)
