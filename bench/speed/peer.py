"""recallq beside Hindsight, on one PostgreSQL server and with one model file.

Both keep what they have loaded in the folder `peer` of WORK. Ingestion is measured only by a run that loads it.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import fmean

import psycopg
from psycopg.errors import DuplicateDatabase

from bench.speed.figures import Figure, faster, over
from bench.speed.systems import Hindsight, Json, Recallq, hindsight_api, recallq_up
from bench.speed.texts import questions_of, sources_of
from bench.speed.timing import in_turns, seconds_of, throughput
from recallq_deploy.home import Home
from recallq_deploy.postgres import Postgres
from recallq_workers.embedding.local import LocalModel

QUESTIONS = 150
WARM_UP = 10
LOAD_SECONDS = 4
LOAD_TURNS = 3


@contextmanager
def both_systems(work: Path, program: Path) -> Iterator[tuple[Recallq, Hindsight]]:
    folder = work / "peer"
    folder.mkdir(exist_ok=True)
    with recallq_up(folder / "home") as ours:
        with psycopg.connect(ours.database_url, autocommit=True) as connection, suppress(DuplicateDatabase):
            connection.execute("CREATE DATABASE hindsight")
        url = Postgres(Home(folder / "home").data).url("hindsight")
        with hindsight_api(program, url, folder / "hindsight.log") as peer:
            yield ours, peer


def measure(data: Path, work: Path, program: Path) -> Iterator[Figure]:
    with both_systems(work, program) as (ours, peer):
        for name in ("locomo", "musique"):
            yield from _ingestion(ours, peer, data / name, work)
            for system in (ours, peer):
                with psycopg.connect(system.database_url, autocommit=True) as connection:
                    connection.execute("VACUUM ANALYZE")
            yield from _recalls(ours, peer, data / name)
    with both_systems(work, program) as (ours, peer):
        note = "Hindsight's PostgreSQL is already running"
        yield faster("second start, against Hindsight", ours.start_seconds, peer.start_seconds, "s", note)


def load_once(system: Recallq | Hindsight, folder: Path, work: Path) -> float | None:
    """The seconds that it took, unless an earlier run has done it. After a run that was cut short, use a new WORK."""
    mark = work / "peer" / f"{type(system).__name__}-{folder.name}.loaded"
    if mark.exists():
        return None
    brains = sources_of(folder)
    seconds = seconds_of(lambda: [system.load(*brain) for brain in brains.items()])
    mark.touch()
    return seconds


def _ingestion(ours: Recallq, peer: Hindsight, folder: Path, work: Path) -> Iterator[Figure]:
    mine, later = load_once(ours, folder, work), seconds_of(ours.wait_until_idle)
    if mine and folder.name == "musique":
        model = LocalModel(threads=os.cpu_count() or 1)
        texts = [f"{source['title']}\n{source['text']}" for source in sources_of(folder)["musique"]]
        alone = seconds_of(lambda: model.embed(texts))
        note = f"the vector index follows {later:.0f} s later"
        yield faster("musique: ingestion, against the model alone", mine, alone, "s", note)
    if (theirs := load_once(peer, folder, work)) and mine:
        yield faster(f"{folder.name}: ingestion until searchable, against Hindsight", mine, theirs, "s")


def _recalls(ours: Recallq, peer: Hindsight, folder: Path) -> Iterator[Figure]:
    every = questions_of(folder)
    questions = every[:: len(every) // QUESTIONS][:QUESTIONS]
    sides = {"ours": ours.ask, "peer": peer.ask}
    in_turns(sides, [_warm_up(brain, n) for brain in sorted({q["brain"] for q in every}) for n in range(WARM_UP)])
    latency = in_turns(sides, questions)
    for name in ("p50", "p95"):
        times = (getattr(latency[side], name) for side in sides)
        yield faster(f"{folder.name}: uncached {name}, against Hindsight", *times, "ms")
    for clients in (8, 64):
        parts = [every[turn::LOAD_TURNS] for turn in range(LOAD_TURNS)]
        turns = [[throughput(ask, part, clients, LOAD_SECONDS) for ask in sides.values()] for part in parts]
        (mine, lost), (theirs, their_lost) = (
            (fmean(rate for rate, _ in side), sum(failed for _, failed in side)) for side in zip(*turns, strict=True)
        )
        note = f"{lost} refused or failed; Hindsight {their_lost}"
        yield over(f"{folder.name}: recalls with {clients} clients, against Hindsight", mine, theirs, "/s", note)


def _warm_up(brain: str, number: int) -> Json:
    """No measured question is asked beforehand, so a worker has not yet read the postings of its words."""
    return {"brain": brain, "query": f"What happened in {1990 + number}?"}
