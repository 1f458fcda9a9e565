"""What else goes on: a bulk load, a thousand other brains, and half of a brain replaced or erased."""

import itertools
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from bench.speed.figures import Figure, over
from bench.speed.systems import Json, Recallq, recallq_up
from bench.speed.texts import Texts, questions_of
from bench.speed.timing import Latency, in_turns, seconds_of
from recallq_shared.settings import Settings
from tests.stack import temporary_folder

SMALL = 400


def measure(texts: Texts, brains: int) -> Iterator[Figure]:
    size = texts.count // 4
    queries = [question["query"] for question in questions_of(texts.data / "musique")]
    with temporary_folder() as folder, recallq_up(folder / "busy") as busy, recallq_up(folder / "calm") as calm:

        def compare(brain: str) -> tuple[float, float]:
            """Two installations, of which only one has been through anything."""
            busy.wait_until_idle()
            sides = {"busy": partial(busy.recall, brain), "calm": partial(calm.recall, brain)}
            in_turns(sides, queries)
            latency = in_turns(sides, queries)
            return latency["busy"].p50, latency["calm"].p50

        for system in (busy, calm):
            system.load("small", _sources(texts, 0, SMALL))
        compare("small")
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda n: busy.load(f"other-{n}", _sources(texts, 5 * n, 5 * n + 5)), range(brains)))
        before = busy.python_mib()
        for n, query in zip(range(brains), itertools.cycle(queries)):
            busy.recall(f"other-{n}", query)
        bound = Settings.model_fields["mirror_mb"].default
        name = f"memory gained by asking {brains:,} brains, against one worker's bound"
        yield over(name, busy.python_mib() - before, bound, "MiB", f"from {before:.0f} MiB, in all processes")
        yield over(f"a small brain's p50 among {brains:,} others, against alone", *compare("small"), "ms")

        for system in (busy, calm):
            system.load("main", _sources(texts, 0, size))
        compare("main")
        replacements = [
            new | {"id": old["id"], "scope": old["scope"]}
            for old, new in zip(_sources(texts, 0, size)[1::2], _sources(texts, size, size + size // 2), strict=True)
        ]
        yield _during_a_load(busy, queries, replacements)
        yield over("p50 after half a brain is replaced, against untouched", *compare("main"), "ms")
        busy.call("DELETE", "/v1/brains/main/users/u1")
        yield over("p50 after half a brain is erased, against untouched", *compare("main"), "ms")


def _sources(texts: Texts, start: int, stop: int) -> list[Json]:
    return [
        {"id": f"f{n}", "title": title, "text": text, "scope": {"user_id": f"u{n % 2}"}}
        for n, (title, text) in enumerate(texts.real[start:stop], start)
    ]


def _during_a_load(system: Recallq, queries: Sequence[str], sources: Sequence[Json]) -> Figure:
    """The load goes into the brain that is being asked."""
    idle = in_turns({"idle": partial(system.recall, "main")}, queries)["idle"]
    times = []
    with ThreadPoolExecutor(1) as pool:
        loading = pool.submit(system.load, "main", sources)
        while not loading.done():
            times.append(1000 * seconds_of(partial(system.recall, "main", queries[len(times) % len(queries)])))
        loading.result()
    return over("p95 during a bulk load, against idle", Latency.of(times).p95, idle.p95, "ms", f"{len(times)} recalls")
