"""The same questions in brains of 10,000, 100,000 and 1,000,000 fragments."""

import itertools
import secrets
import statistics
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from bench.speed import bulk
from bench.speed.figures import Figure, over
from bench.speed.systems import Recallq, recallq_up
from bench.speed.texts import REAL, Texts, questions_of
from bench.speed.timing import in_turns
from recallq_workers.embedding.local import LocalModel

SMALL = 10_000
MEBIBYTE = 2**20


def brain_of(size: int) -> str:
    return f"fragments-{size}"


def measure(texts: Texts, largest: int) -> Iterator[Figure]:
    sizes = sorted({SMALL, REAL, largest})
    queries = [question["query"] for question in questions_of(texts.data / "musique")]
    others = [question["query"] for question in questions_of(texts.data / "hotpotqa")][:60]
    with recallq_up(texts.work / "home") as system:
        for size in sizes:
            system.load(brain_of(size), [])
            bulk.fill(system.database_url, brain_of(size), texts, size)
        sides = {size: partial(system.recall, brain_of(size)) for size in sizes}
        in_turns({size: sides[size] for size in (SMALL, REAL)}, others)
        yield from _filters(system, texts, others[:50])
        yield _memory(system, texts)
        in_turns(sides, others)
        latency = in_turns(sides, queries)
        for size in sizes[1:]:
            note = f"p95 {latency[size].p95:.1f} ms against {latency[SMALL].p95:.1f}"
            yield over(
                f"uncached p50 at {size:,} fragments, against 10,000", latency[size].p50, latency[SMALL].p50, "ms", note
            )
        yield from _one_more_document(system, texts, sizes)


def _filters(system: Recallq, texts: Texts, queries: Sequence[str]) -> Iterator[Figure]:
    """An item counts if it is at least as close as the tenth that an exact scan finds, which allows for ties."""
    model = LocalModel()
    cosines = [texts.real_vectors @ model.embed_query(query) for query in queries]
    options = {"channels": ["semantic"], "semantic_min_similarity": -1, "source_diversity": False, "explain": True}
    for share, every in {"100%": 1, **bulk.SHARES}.items():
        found, times = [], []
        for query, exact in zip(queries, cosines, strict=True):
            job = system.recall(brain_of(REAL), query, metadata={share: True} if every > 1 else {}, **options)
            numbers = [int(c["source"][1:]) for c in job["result"]["explain"] if c["source"][1:].isdigit()]
            found.append(min(10, int(np.sum(exact[numbers] >= np.sort(exact[::every])[-10] - 1e-3))) / 10)
            times.append(job["stages"][0]["run_ms"])
        note = f"the stage's p50 is {statistics.median(times):.1f} ms"
        yield over(
            f"semantic top 10 at 100,000, against an exact scan, keeping {share}", statistics.mean(found), 1, "", note
        )


def _memory(system: Recallq, texts: Texts) -> Figure:
    """After recalls, and after a batch of writes, so that the ingest worker has been used too."""
    brain = f"memory-{secrets.token_hex(4)}"
    system.load(brain, [{"title": title, "text": text} for title, text in texts.real[:600]])
    system.call("DELETE", f"/v1/brains/{brain}")
    system.wait_until_idle()
    family = [system.process, *system.process.children(recursive=True)]
    pss = [process.memory_full_info().pss / MEBIBYTE for process in family if "python" in process.exe()]
    return over(
        "PSS of the Python processes at 100,000 fragments, against 1 GiB",
        sum(pss),
        1024,
        "MiB",
        f"{len(pss)} processes",
    )


def _one_more_document(system: Recallq, texts: Texts, sizes: Sequence[int]) -> Iterator[Figure]:
    run, numbers = secrets.token_hex(4), itertools.count()

    def add(size: int, fragment: tuple[str, str]) -> None:
        source = {"id": f"{run}-{next(numbers)}", "title": fragment[0], "text": f"{fragment[1]} ({run})"}
        system.finish(system.call("POST", f"/v1/brains/{brain_of(size)}/sources?wait=60", {"sources": [source]}))

    latency = in_turns({size: partial(add, size) for size in sizes}, texts.real[-60:])
    for size in sizes[1:]:
        yield over(
            f"one added document at {size:,} fragments, against 10,000", latency[size].p50, latency[SMALL].p50, "ms"
        )
