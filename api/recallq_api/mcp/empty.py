"""What a recall finds in a brain that has yet to be created. Reading must not create it, and so fix its settings."""

from datetime import UTC, datetime

from recallq.wire.recall import Recall
from recallq.wire.results import INSTRUCTION, Bounds, Context, Coverage, GraphReport, NextCall, Result, Round


def empty_result(recall: Recall) -> Result:
    now = datetime.now(UTC)
    only_round = Round(
        round=1,
        prior_ids=[],
        continuation="",
        ask="Nothing is stored yet, so there is nothing to follow up.",
        next_call=NextCall(method="", path="", fields=[]),
        bounds=Bounds(
            max_followups=0, limit=recall.limit, context_bytes=recall.context_bytes, rounds_left=0, expires_at=now
        ),
        leads=[],
        recall_calls=0,
    )
    counts = dict.fromkeys(("examined", "withheld", "not_indexed", "left_out", "source_groups", "unknown_lineage"), 0)
    return Result(
        status="no_match",
        context=Context(instruction=INSTRUCTION, mode=recall.mode, items=[]),
        context_bytes=0,
        coverage=Coverage.model_validate(counts | {"partial": False, "reasons": [], "lost_channels": []}),
        graph=GraphReport(),
        epoch=0,
        cached=False,
        expires_at=now,
        iterative=only_round if recall.iterative else None,
    )
