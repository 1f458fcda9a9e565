"""The same questions in brains of several sizes."""

import itertools
import secrets
import statistics
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from bench.speed import bulk
from bench.speed.figures import Figure, over
from bench.speed.systems import Recallq, recallq_up
from bench.speed.texts import Texts, questions_of
from bench.speed.timing import in_turns, seconds_of
from recallq_shared.jobs.queues import SPECS
from recallq_workers.embedding.local import LocalModel

WARM_UP = 100


def brain_of(size: int) -> str:
    return f"fragments-{size}"


def measure(texts: Texts, sizes: Sequence[int]) -> Iterator[Figure]:
    """`sizes` ascend. Filters and memory are measured at the second."""
    queries = [question["query"] for question in questions_of(texts.data / "musique")]
    others = [question["query"] for question in questions_of(texts.data / "hotpotqa")][:WARM_UP]
    with recallq_up(texts.work / "home") as system:
        for size in sizes:
            system.load(brain_of(size), [])
            bulk.fill(system.database_url, brain_of(size), texts, size)
        sides = {size: partial(system.recall, brain_of(size)) for size in sizes}
        for size in sizes:
            yield _cold(system, size, others)
            if size == sizes[1]:
                yield from _filters(system, texts, size, others[:50])
                yield _memory(system, texts, size)
        latency, small = in_turns(sides, queries), sizes[0]
        for size in sizes[1:]:
            note = f"p95 {latency[size].p95:.1f} ms against {latency[small].p95:.1f}"
            name = f"uncached p50 at {size:,} fragments, against {small:,}"
            yield over(name, latency[size].p50, latency[small].p50, "ms", note)
        yield from _one_more_document(system, texts, sizes)


def _cold(system: Recallq, size: int, queries: Sequence[str]) -> Figure:
    """The workers have not been asked about this brain before. A recall that missed its deadline would end the run."""
    times = [1000 * seconds_of(partial(system.recall, brain_of(size), query)) for query in queries]
    name = f"the slowest of the first {len(times)} recalls at {size:,} fragments, against the deadline"
    note = f"{sum(ms > 100 for ms in times)} took over 100 ms"
    return over(name, max(times), 1000 * SPECS["semantic"].deadline_seconds, "ms", note)


def _filters(system: Recallq, texts: Texts, size: int, queries: Sequence[str]) -> Iterator[Figure]:
    """An item counts if it is at least as close as the tenth that an exact scan finds, which allows for ties."""
    model = LocalModel()
    asked = np.array([model.embed_query(query) for query in queries])
    cosines = np.hstack([asked @ batch.T for batch in bulk.vectors_of(texts, size)])
    options = {"channels": ["semantic"], "semantic_min_similarity": -1, "source_diversity": False, "explain": True}
    for share, every in {"100%": 1, **bulk.SHARES}.items():
        found, times = [], []
        for query, exact in zip(queries, cosines, strict=True):
            job = system.recall(brain_of(size), query, metadata={share: True} if every > 1 else {}, **options)
            numbers = [int(c["source"][1:]) for c in job["result"]["explain"] if c["source"][1:].isdigit()]
            best = np.sort(exact[::every])[-10:]
            found.append(min(1, np.sum(exact[numbers] >= best[0] - 1e-3) / len(best)))
            times.append(job["stages"][0]["run_ms"])
        name = f"semantic top 10 at {size:,}, against an exact scan, keeping {share}"
        yield over(name, float(np.mean(found)), 1, "", f"the stage's p50 is {statistics.median(times):.1f} ms")


def _memory(system: Recallq, texts: Texts, size: int) -> Figure:
    """After recalls, and after a batch of writes, so that the ingest worker has been used too."""
    brain = f"memory-{secrets.token_hex(4)}"
    system.load(brain, [{"title": title, "text": text} for title, text in texts.real[:200]])
    system.call("DELETE", f"/v1/brains/{brain}")
    system.wait_until_idle()
    return over(f"PSS of the Python processes at {size:,} fragments, against 1 GiB", system.python_mib(), 1024, "MiB")


def _one_more_document(system: Recallq, texts: Texts, sizes: Sequence[int]) -> Iterator[Figure]:
    run, numbers = secrets.token_hex(4), itertools.count()

    def add(size: int, fragment: tuple[str, str]) -> None:
        source = {"id": f"{run}-{next(numbers)}", "title": fragment[0], "text": f"{fragment[1]} ({run})"}
        system.finish(system.call("POST", f"/v1/brains/{brain_of(size)}/sources?wait=60", {"sources": [source]}))

    latency = in_turns({size: partial(add, size) for size in sizes}, texts.real[-60:])
    for size in sizes[1:]:
        name = f"one added document at {size:,} fragments, against {sizes[0]:,}"
        yield over(name, latency[size].p50, latency[sizes[0]].p50, "ms")
