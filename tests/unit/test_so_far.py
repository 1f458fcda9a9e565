"""Where a conversation so far meets what is stored. Each letter is a message, and `_` one that was erased."""

import random

import pytest

from recallq_shared.sources.so_far import COMPARED, count_known


def new(stored, sent):
    held = [None if letter == "_" else letter for letter in stored[-COMPARED:]]
    return sent[count_known(held, sent, len(stored)) :]


@pytest.mark.parametrize(
    ("stored", "sent", "added"),
    [
        pytest.param("", "a", "a", id="first"),
        pytest.param("abc", "abc", "", id="retry"),
        pytest.param("abcde", "abc", "", id="late retry"),
        pytest.param("y", "yoy", "oy", id="yes twice"),
        pytest.param("ayo", "y", "y", id="yes again, alone"),
        pytest.param("oykq", "qoy", "oy", id="an earlier exchange again"),
        pytest.param("abcd", "abcD", "D", id="regenerated answer"),
        pytest.param("ab", "aB", "B", id="regenerated first answer"),
        pytest.param("abcdy", "abcDy", "Dy", id="yes to another answer"),
        pytest.param("abcdeE", "abcdE", "", id="retry of a branch"),
        pytest.param("abcdeDE", "abcDEfg", "fg", id="after a branch"),
        pytest.param("yabcdy", "yabcDe", "De", id="chance overlap"),
        pytest.param("abcde", "Sefg", "fg", id="summary"),
        pytest.param("ab_de", "abcdefg", "fg", id="erased and still sent"),
        pytest.param("a_c", "abc", "", id="retry after an erasure"),
        pytest.param("ab_", "abd", "d", id="erased and no longer sent"),
        pytest.param("d", "abcdef", "ef", id="erased whole"),
        pytest.param("yo" * 150, "yo" * 151, "yo", id="longer than is compared"),
    ],
)
def test_only_what_is_new_is_added(stored, sent, added):
    assert new(stored, sent) == added


def test_a_repetitive_conversation_is_stored_whole_through_any_window_that_shows_a_change():
    rng = random.Random(1)
    for _ in range(200):
        said, stored, window = "", "", rng.choice([7, 12, 1000])
        for number in range(15):
            for letter in (rng.choice(["y", "n"]) if number % 2 else chr(0x400 + number), rng.choice("ok")):
                said += letter
                for _ in range(rng.choice([1, 2] if letter not in "ok" else [0, 1])):
                    stored += new(stored, said[-window:])
                    assert stored == said
