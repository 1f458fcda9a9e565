import random

import pytest

from recallq_shared.text.sentences import is_code, sentence_spans


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('  It rained. "Why?" Nobody knew ', ["It rained.", '"Why?"', "Nobody knew"]),
        ("Dr. A. Roy paid 3.5 euros, e.g. for tea. Fine.", ["Dr. A. Roy paid 3.5 euros, e.g. for tea.", "Fine."]),
        ("we moved. it was time", ["we moved.", "it was time"]),
        ("A line that\nwas wrapped\r\n\r\nAnother", ["A line that\nwas wrapped", "Another"]),
        ("Steps:\n1. Stop it\n2. Start it\n- or not", ["Steps:", "1. Stop it", "2. Start it", "- or not"]),
        ("# Prices\nIn euros\n| tea | 3 |\nThat is all", ["# Prices", "In euros", "| tea | 3 |", "That is all"]),
        ("鍵は誰が持っていますか。アナです。", ["鍵は誰が持っていますか。", "アナです。"]),
        (" \n ", []),
    ],
)
def test_a_text_is_split_where_a_reader_would_split_it(text, expected):
    assert [text[start:end] for start, end in sentence_spans(text)] == expected


def test_the_sentences_of_any_part_hold_all_of_it_but_white_space():
    chance = random.Random(1)
    for _ in range(500):
        text = "".join(chance.choices(["A", "b", ".", "?", '"', " ", "\n", "\r\n", "- ", "|", "。", "Dr"], k=30))
        found = [text[start:end] for start, end in sentence_spans(text, 3, 25)]
        assert all(each and each == each.strip() for each in found)
        assert "".join("".join(found).split()) == "".join(text[3:25].split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("def total(rows):\n\n    return sum(rows)", True),
        ("server:\n  port: 80\n  host: example", True),
        ("    The licence is granted to anybody who\n    asks for it.", False),
        ("Bring:\n  - tea (green)\n  - cups", False),
        ("    金庫の鍵はアナが持っています。", False),
        ("", False),
    ],
)
def test_code_is_told_from_prose_even_if_that_is_indented(text, expected):
    assert is_code(text) is expected
