import pytest
from pydantic import ValidationError

from recallq.wire.recall import Recall


def test_a_list_of_bad_members_costs_one_error():
    with pytest.raises(ValidationError) as refusal:
        Recall.model_validate({"query": "x", "channels": [0] * 1000})
    assert refusal.value.error_count() == 1


def test_a_time_keeps_its_offset_unless_postgresql_would_refuse_it():
    times = ["2026-03-02T20:00:00-08:00", "2026-03-02T20:00:00+17:00", "2026-03-02"]
    assert [Recall(reference_time=time).reference_time.isoformat() for time in times] == [
        "2026-03-02T20:00:00-08:00",
        "2026-03-02T03:00:00+00:00",
        "2026-03-02T00:00:00+00:00",
    ]


@pytest.mark.parametrize("time", ["2026", 2026, "202603", "20260302", 20260302, "202603020900", "20260302090000"])
def test_a_year_or_a_date_without_hyphens_is_not_taken_for_a_unix_time(time):
    with pytest.raises(ValidationError, match="must be written as 2026-03-02"):
        Recall(fact_at=time)


@pytest.mark.parametrize("time", [1772442000, "1772442000", 1772442000000])
def test_a_unix_time_is_understood(time):
    assert Recall(fact_at=time).fact_at.isoformat() == "2026-03-02T09:00:00+00:00"
