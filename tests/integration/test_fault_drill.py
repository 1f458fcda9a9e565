"""The short form of bench/drill: one fault of each kind, kept brief."""

from dataclasses import replace

import pytest

from bench.drill.drill import run
from bench.drill.faults import FAULTS

KINDS = (
    "kill the ingest worker",
    "kill the graph worker",
    "freeze the lexical worker",
    "kill the API",
    "restart Redis with its data",
    "kill Redis, losing its data",
    "kill PostgreSQL",
    "take PostgreSQL back in time",
    "let the replica lag",
    "fail the embedding service",
    "fill the disk",
)


@pytest.mark.timeout(600)
def test_no_fault_loses_a_source_spoils_a_context_strands_a_job_or_leaks_a_slot():
    by_name = {fault.name: fault for fault in FAULTS}
    kinds = tuple(name for name in KINDS if not by_name[name].why_impossible())
    outcome = run([replace(by_name[name], longest=1.5) for name in kinds], seed=1, rate=6)
    assert dict(outcome.ledger.violations) == {}
    assert tuple(outcome.recoveries) == kinds
    assert outcome.ledger.counts["workers struck with a task in hand"] > 0
    assert outcome.ledger.counts["contexts checked"] > len(KINDS)
    assert outcome.ledger.counts["erasures"] and outcome.ledger.counts["bystanders' contexts checked"]
