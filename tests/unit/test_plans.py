"""The stages that a plan is carried out in."""

from types import SimpleNamespace

import pytest

from recallq_shared.jobs.plans import Options, Prior, stages_of


@pytest.mark.parametrize(
    ("channels", "reranker", "expected"),
    [
        (("lexical",), None, {"lexical": 1}),
        (("lexical", "semantic", "graph"), None, {"lexical": 2, "semantic": 2, "graph": 1}),
        (("exact", "graph"), "small", {"lexical": 3, "graph": 2, "rerank": 1}),
    ],
)
def test_a_stage_that_may_be_dropped_leaves_time_for_each_that_follows(channels, reranker, expected):
    options = Options(channels, 10, 4096, reference_time=None, partial=True, reranker=reranker)
    plan = SimpleNamespace(exploration=None, queries=("who?",), exact=None, prior=Prior(), options=options)
    assert {stage.name: stage.stages_after for stage in stages_of(plan) if stage.stages_after} == expected
