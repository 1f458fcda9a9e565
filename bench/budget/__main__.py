"""Measure in memory how much evidence a budget holds: `python -m bench.budget FOLDER...`."""

import argparse
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from bench.budget.brains import offered
from bench.budget.cases import (
    DEFAULT_BYTES,
    DEFAULT_LIMIT,
    TIGHT_BYTES,
    TIGHT_LIMIT,
    Case,
    baseline_evidence,
    load_cases,
)
from bench.quality.data import Embeddings
from recallq_workers.ranking.corpus import Item

PACKERS = {
    "JSON": {"text": False},
    "text": {},
    "JSON, no excerpts": {"text": False, "excerpts": False},
    "text, no excerpts": {"excerpts": False},
}


def answers_kept(case: Case, size: int, limit: int) -> list[bool]:
    """For each step whose passage is returned and holds its answer, whether the excerpts hold it too."""
    packed = case.pack(size, limit)
    whole, items = case.brain.corpus.items(packed.items).values(), packed.context.items
    return [
        any(answer in item.text for item in items if item.source.id == source)
        for source, answer in case.answers
        if any(item.source == source and answer in item.text for item in whole)
    ]


def figures(cases: Sequence[Case]) -> Iterator[tuple[str, float]]:
    def top(case: Case) -> list[Item]:
        return [
            c.item for c in offered(case.query.question(DEFAULT_LIMIT), case.rankings[DEFAULT_LIMIT])[:DEFAULT_LIMIT]
        ]

    yield "evidence in the top 10", fmean(case.query.recall(top(case)) for case in cases)
    yield "in 2 KiB: baseline", fmean(baseline_evidence(case.query, TIGHT_BYTES) for case in cases)
    for name, options in PACKERS.items():
        yield f"in 2 KiB: {name}", fmean(case.evidence(case.pack(TIGHT_BYTES, **options)) for case in cases)
    for name, options in PACKERS.items():
        started = time.process_time()
        answers = [case.pack(DEFAULT_BYTES, DEFAULT_LIMIT, **options) for case in cases]
        yield f"at defaults: {name}, ms to pack", 1000 * (time.process_time() - started) / len(cases)
        yield "  evidence", fmean(case.evidence(answer) for case, answer in zip(cases, answers, strict=True))
        yield "  KiB", fmean(len(answer.written.encode()) for answer in answers) / 1024
        yield (
            "  share that is quoted text",
            fmean(sum(len(i.text.encode()) for i in a.context.items) / len(a.written.encode()) for a in answers),
        )
    if any(case.answers for case in cases):
        for name, size, limit in (
            ("at defaults", DEFAULT_BYTES, DEFAULT_LIMIT),
            ("in 2 KiB", TIGHT_BYTES, TIGHT_LIMIT),
        ):
            yield (
                f"answers that excerpts keep {name}",
                fmean(kept for c in cases for kept in answers_kept(c, size, limit)),
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="labelled data sets")
    parser.add_argument("--half", choices=["held-out", "fitted", "both"], default="held-out")
    arguments = parser.parse_args()
    embed = Embeddings()
    for folder in arguments.folders:
        halves = {"held-out": {True}, "fitted": {False}, "both": {True, False}}[arguments.half]
        cases = [case for case in load_cases(folder, embed) if case.held_out in halves]
        for name, value in figures(cases):
            print(f"{folder.name:12} {name:46} {value:.3f}", flush=True)


if __name__ == "__main__":
    main()
