from datetime import UTC, date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recallq_shared.text import dates
from tests.unit.retrieval.recalls import Recall, brain, chat

WEDNESDAY = datetime(2026, 9, 16, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("question", "start", "end"),
    [
        ("what broke yesterday?", "2026-09-15", "2026-09-16"),
        ("notes from last week", "2026-09-07", "2026-09-14"),
        ("in the last 3 days", "2026-09-13", "2026-09-17"),
        ("two months ago", "2026-07-01", "2026-08-01"),
        ("last Friday", "2026-09-11", "2026-09-12"),
        ("last November", "2025-11-01", "2025-12-01"),
        ("on 3rd of May, 2024", "2024-05-03", "2024-05-04"),
        ("Feb 29, 2024", "2024-02-29", "2024-03-01"),
        ("the 2025-12-31 outage", "2025-12-31", "2026-01-01"),
        ("the March outage", "2000-03-01", "2000-04-01"),
        ("Q4 2025 plans", "2025-10-01", "2026-01-01"),
        ("the last week of June 2025", "2025-06-01", "2025-07-01"),
        ("before March 2026", "0001-01-01", "2026-03-01"),
        ("what did we ship after 25 July?", "2026-07-26", "9999-12-31"),
        ("what has changed since November?", "2025-11-01", "2026-09-17"),
        ("what's new since Monday?", "2026-09-14", "2026-09-17"),
        ("where did I work until 2024?", "0001-01-01", "2025-01-01"),
        ("what is due by Friday?", "2026-09-16", "2026-09-19"),
        ("what did we ship after March and before June?", "2026-04-01", "2026-06-01"),
        ("the Sunday before October 25, 2022", "2022-10-23", "2022-10-24"),
        ("after the March outage", "2000-03-01", "2000-04-01"),
        ("July 24-26, 2025", "2025-07-24", "2025-07-27"),
        ("between 3 and 9 May 2025", "2025-05-03", "2025-05-10"),
        ("from May 3 to 9 June", "2000-05-03", "2000-06-10"),
        ("between 28 December and 3 January 2026", "2025-12-28", "2026-01-04"),
        ("March-May 2025", "2025-03-01", "2025-06-01"),
        ("what did we do from Monday to Wednesday?", "2026-09-14", "2026-09-17"),
        ("on 03.04.2026", "2026-04-03", "2026-04-04"),
        ("on 6/16/2026", "2026-06-16", "2026-06-17"),
        ("on 16/6/26", "2026-06-16", "2026-06-17"),
        ("what am I doing on Friday?", "2026-09-18", "2026-09-19"),
        ("what did I have on Friday?", "2026-09-11", "2026-09-12"),
        ("Tuesday next week", "2026-09-22", "2026-09-23"),
    ],
)
def test_a_question_names_a_period(question, start, end):
    assert [(str(p.start), str(p.end)) for p in dates.periods(question, WEDNESDAY)] == [(start, end)]


@pytest.mark.parametrize(
    "question",
    [
        "may I march on?",
        "what did April say",
        "the march on Rome",
        "port 2024",
        "31 February",
        "OPS-2024-11",
        "1.2.2026.4",
        "every Friday",
        "on 1/2 of it",
    ],
)
def test_what_only_looks_like_a_date_is_none(question):
    assert dates.periods(question, WEDNESDAY) == []


def test_a_month_without_a_year_is_that_month_of_any_year():
    (december,) = dates.periods("in December", WEDNESDAY)
    assert [december.days_from(day) for day in (date(2019, 12, 9), date(2031, 1, 2), date(2024, 11, 30))] == [0, 2, -1]


@pytest.mark.parametrize(
    ("question", "days"),
    [("on 3/4/2026", {"2026-03-04", "2026-04-03"}), ("meeting on Friday", {"2026-09-11", "2026-09-18"})],
)
def test_an_ambiguous_date_is_read_both_ways(question, days):
    assert {str(period.start) for period in dates.periods(question, WEDNESDAY)} == days


def test_a_weekday_in_a_message_follows_the_tense_of_its_sentence():
    told = dates.told_periods("I went swimming on Monday. I have the dentist on Friday.", WEDNESDAY)
    assert [str(period.start) for period in told] == ["2026-09-14", "2026-09-18"]


@pytest.mark.parametrize(
    ("when", "wanted"),
    [("before 12 March", "a0"), ("after 12 March", "c0"), ("on 11-12 March", "b0"), ("on 13.03.2026", "c0")],
)
def test_a_date_in_the_question_picks_the_right_side_of_it(when, wanted):
    days = {"a": "2026-03-08", "b": "2026-03-12", "c": "2026-03-13"}
    talk = [chat(name, day, ("user", f"I ordered crate {name * 3}")) for name, day in days.items()]
    assert Recall(brain({}, *talk), f"what did I order {when}?").cited[0] == wanted


PIECES = """before|after|since|between|and|to|-|the week before|Friday|last|May|29 Feb|31|2099|1900|13/13/2026|0/0/00
|999 years ago|the next 999 years|onwards|today""".replace("\n", "").split("|")


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=7).map(" ".join), st.sampled_from([1, 2026, 9999]))
def test_any_words_on_any_day_give_periods_that_run_forwards(text, year):
    now = datetime(year, 12, 31, tzinfo=UTC)
    assert all(period.start <= period.end for period in (*dates.periods(text, now), *dates.told_periods(text, now)))
