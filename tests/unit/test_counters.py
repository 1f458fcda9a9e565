import re
from math import inf
from pathlib import Path

import recallq_shared
from recallq_shared.jobs.runs.counters import LATENCY_BOUNDS_MS, Counts


def test_the_script_that_counts_and_the_code_that_reads_have_the_same_bounds():
    script = (Path(recallq_shared.__file__).parent / "jobs/runs/observe.lua").read_text()
    bounds = re.search(r"LATENCY_BOUNDS = \{(.*)\}", script)[1].split(", ")
    assert [*bounds, "inf"] == [str(bound) for bound in LATENCY_BOUNDS_MS]


def test_a_quantile_is_interpolated_within_its_bucket():
    counts = Counts({"latency:15": 90, "latency:100": 10})
    assert (counts.latency_ms(0.45), counts.latency_ms(0.95)) == (12.5, 80)


def test_a_quantile_of_nothing_is_unknown_and_one_past_the_last_bound_is_that_bound():
    assert Counts().latency_ms(0.5) is None
    assert Counts({f"latency:{inf}": 1}).latency_ms(0.5) == LATENCY_BOUNDS_MS[-2]
