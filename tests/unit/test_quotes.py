import pytest

from recallq_shared.claims.quotes import QuoteRange, trace


def traced(before, quote, after, extent="span"):
    start = before.encode().index(quote.encode())
    place = QuoteRange(None, start, start + len(quote.encode()))
    intact, places = trace(extent, place, {None: before.encode()}, {None: after.encode()})
    return intact, [place.start for place in places]


def test_a_span_that_has_only_moved_is_intact():
    assert traced("The port is 80.", "port is 80", "Née 2020. The port is 80.") == (True, [15])


@pytest.mark.parametrize(
    "after", ["The port is 8080.", "The port is 80.5 now.", "The airport is 80.", "The port is 81."]
)
def test_a_span_whose_last_or_first_word_has_changed_is_not(after):
    assert traced("The port is 80.", "port is 80", after) == (False, [])


def test_a_span_is_not_vouched_for_by_another_place_that_always_said_the_same():
    assert traced("Vault: yes. Consul: yes.", "yes", "Vault: no. Consul: yes.") == (False, [])


def test_a_whole_source_that_has_grown_is_found_but_not_intact():
    assert traced("It is on.", "It is on.", "It is on. Not really.", "source") == (False, [0])


def test_a_message_is_followed_to_its_new_number():
    before, after = {"1": b"Hello", "2": b"I like tea"}, {"1": b"Hi", "2": b"Hello", "3": b"I like tea"}
    assert trace("message", QuoteRange("2", 0, 10), before, after) == (True, [QuoteRange("3", 0, 10)])
