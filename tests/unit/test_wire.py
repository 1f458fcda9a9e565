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
