import math
import random
import re
from pathlib import Path

import pytest

import recallq_shared
from recallq_shared.jobs.runs.counters import BUCKET_GROWTH, LATENCY_BOUNDS_MS, Counts


def test_the_script_that_counts_and_the_code_that_reads_have_the_same_buckets():
    script = (Path(recallq_shared.__file__).parent / "jobs/runs/observe.lua").read_text()
    bounds = re.search(r"LATENCY_BOUNDS = \{(.*)\}", script)[1].split(", ")
    assert [*bounds, "inf"] == [str(bound) for bound in LATENCY_BOUNDS_MS]
    assert f"BUCKET_GROWTH = {BUCKET_GROWTH}\n" in script


@pytest.mark.parametrize("amount", [1, 2, 20, 1000])
def test_a_percentile_is_within_two_percent_of_the_time_of_that_rank(amount):
    rng = random.Random(amount)
    times = sorted(10 ** rng.uniform(0.5, 5) for _ in range(amount))
    counts = Counts(f"took:{math.ceil(math.log(time, BUCKET_GROWTH))}" for time in times)
    for quantile in (0.5, 0.95):
        assert counts.latency_ms(quantile) == pytest.approx(times[math.ceil(quantile * amount) - 1], rel=0.021)


def test_a_percentile_of_nothing_is_unknown():
    assert Counts().latency_ms(0.5) is None
