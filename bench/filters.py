"""What filters and scopes cost as a brain grows, in processor time.

    python -m bench.filters [--items 5000] [--users 200] [--recalls 200] [--no-semantic]

The brains are synthetic: made-up words in Zipf's distribution, and random vectors. Each figure compares a small brain
with a large one, asked in turns. A document is added before each turn, so no result or mask stays current for long.
"""

import argparse
import random
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np
import psutil
import psycopg
from msgspec.structs import replace

from recallq_shared.settings import Settings
from recallq_shared.storage.changes import Entry, NewItem, changing
from recallq_shared.storage.database import Connection, one
from recallq_workers.ingest.indexing import entry_of
from recallq_workers.jobs.vector_index import create_index
from tests.service import ALL_USERS, Brain, Service
from tests.stack import Stack

ITEMS_OF_A_USER = 10
RECALLS_IN_A_TURN = 20
BATCH = 8192
START = datetime(2024, 1, 1, tzinfo=UTC)
YEAR = timedelta(days=365)

rng = random.Random(0)
WORDS = ["".join(rng.choice("bdgklmnprtvz") + rng.choice("aeiou") for _ in range(3)) for _ in range(3000)]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
Options = dict[str, Any]

ADD_SOURCES = """
WITH added AS (
    INSERT INTO sources (brain_id, key, named, latest, settled, visible)
    SELECT %(brain)s, n, true, 1, 1, 1 FROM generate_series(0, %(count)s - 1) n RETURNING id, key
), versioned AS (
    INSERT INTO versions (source_id, version, base, from_epoch, digest, text_digest, text, messages, size, metadata,
                          scope, aliases, relations, locations, trusted)
    SELECT id, 1, 1, 1, '', '', '', 0, 0, jsonb_build_object('score', random()), '{}', '{}', '[]', '[]', false
    FROM added
)
SELECT array_agg(id ORDER BY key::integer) FROM added
"""


def text(words: int) -> str:
    return " ".join(rng.choices(WORDS, cum_weights=ZIPF, k=words))


@cache
def described() -> list[Entry]:
    """Analysing text is most of what loading costs, so items share texts: the larger brain has more of each."""
    items = (NewItem(kind="fragment", key="", source_key="", text=text(20), span=[0, 139, 1, 1]) for _ in range(4000))
    return [entry_of(item, "english")[0] for item in items]


def load(service: Service, connection: Connection, size: int, *, users: int = 0, vector_index: bool = False) -> Brain:
    """One item for each source; or, with users, one source for each user, whose items lie far apart."""
    brain = service.new_brain()
    query = "SELECT b.id, s.id, s.dimension FROM brains b JOIN spaces s ON s.id = b.space_id WHERE name = %s"
    brain_id, space, dimension = one(connection.execute(query, [brain.name]))
    [sources] = one(connection.execute(ADD_SOURCES, {"brain": brain_id, "count": users or size}))

    def entry(number: int) -> Entry:
        like, (position, source) = rng.choice(described()), divmod(number, len(sources))
        placed = {"key": f"k{number}", "source_key": str(source), "source_id": sources[source], "position": position}
        labels = {"occurred_at": START + rng.random() * YEAR, "scope": {"user_id": f"u{source}"} if users else {}}
        return replace(
            like, item=replace(like.item, version=1, **placed, **labels), digest=space.to_bytes(8) + number.to_bytes(8)
        )

    for first in range(0, size, BATCH):
        entries = [entry(number) for number in range(first, min(first + BATCH, size))]
        add_vectors(connection, space, dimension, entries)
        with changing(connection, brain_id) as change:
            change.add(entries)
    if vector_index and size >= Settings.model_fields["vector_index_from"].default:
        create_index(connection, space, dimension, size)
        connection.execute("UPDATE spaces SET indexed = true WHERE id = %s", [space])
    connection.execute("VACUUM ANALYZE")
    return brain


def add_vectors(connection: Connection, space: int, dimension: int, entries: list[Entry]) -> None:
    """They vary along 16 directions, since an index is of no use on vectors that are random along all."""
    directions = np.random.default_rng(0).normal(size=(16, dimension))
    vectors = np.random.default_rng(rng.getrandbits(32)).normal(size=(len(entries), 16)) @ directions
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(">f2")
    with connection.cursor() as cursor, cursor.copy("COPY vectors FROM STDIN (FORMAT binary)") as copy:
        copy.set_types(["int8", "bytea", "bytea"])
        for each, vector in zip(entries, vectors, strict=True):
            copy.write_row((space, each.digest, dimension.to_bytes(2) + bytes(2) + vector.tobytes()))


def family(pid: int) -> list[psutil.Process]:
    return [parent := psutil.Process(pid), *parent.children(recursive=True)]


def cpu_ms(stack: Stack) -> Counter[str]:
    spent: Counter[str] = Counter()
    for server in (stack.postgres, stack.redis, stack.api, *stack.workers.values()):
        for process in family(server.pid):
            with suppress(psutil.NoSuchProcess):
                ms = 1000 * sum(process.cpu_times()[:4])
                spent.update({"all processes": ms, "PostgreSQL": ms if server is stack.postgres else 0})
    return spent


def workers_mib(stack: Stack) -> float:
    return sum(each.memory_info().rss for worker in stack.workers.values() for each in family(worker.pid)) / 2**20


def compare(stack: Stack, title: str, sides: dict[Brain, Callable[[], Options]], recalls: int, common: Options) -> None:
    """The first three turns fill the workers' caches, and are not counted."""
    spent = {brain: Counter[str]() for brain in sides}
    turns = recalls // RECALLS_IN_A_TURN
    for turn in range(-3, turns):
        for brain, options in sides.items():
            brain.add({"text": text(20), "scope": {"user_id": "writer"}})
            before = cpu_ms(stack)
            for _ in range(RECALLS_IN_A_TURN):
                # Half are common words, so that even a user's few items match.
                found = brain.recall(f"{text(3)} {' '.join(WORDS[:3])}", **common, **options(), **ALL_USERS)
                assert found["context"]["items"]
            if turn >= 0:
                spent[brain].update(cpu_ms(stack) - before)
    for part in ("PostgreSQL", "all processes"):
        small, large = (each[part] / (turns * RECALLS_IN_A_TURN) for each in spent.values())
        print(f"{title:<42} {part:<14} {small:6.1f} ms {large:6.1f} ms {large / small:5.2f} times", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--items", type=int, default=5000, help="against 10 times as many; 0 skips this part")
    parser.add_argument("--users", type=int, default=200, help="against 100 times as many; 0 skips this part")
    parser.add_argument("--recalls", type=int, default=200, help="on each side of a figure")
    parser.add_argument("--no-semantic", action="store_true", help="leave the search of vectors out")
    args = parser.parse_args()
    common = {"channels": ["exact", "lexical", "graph"]} if args.no_semantic else {"semantic_min_similarity": -1}
    filters: dict[str, Callable[[], Options]] = {
        "no filter": dict,
        "a changing date": lambda: {"occurred_from": (START + rng.uniform(0, 0.9) * YEAR).isoformat()},
        "a changing where": lambda: {"where": {"score": {"$gte": rng.uniform(0, 0.9)}}},
    }
    with (
        Stack(env={"RECALLQ_VECTOR_INDEX_FROM": str(10**9)}) as stack,
        Service(stack.url, stack.token) as service,
        psycopg.connect(stack.database_url, autocommit=True) as connection,
    ):
        if args.items:
            print(f"{args.items:,} items, and {10 * args.items:,}")
            brains = [
                load(service, connection, size, vector_index=not args.no_semantic)
                for size in (args.items, 10 * args.items)
            ]
            for name, options in filters.items():
                compare(stack, name, dict.fromkeys(brains, options), args.recalls, common)
        if args.users:
            print(f"{args.users:,} users, and {100 * args.users:,}, each with {ITEMS_OF_A_USER} items")
            # A user's few vectors are scored one by one, so these brains need no index of them.
            sides = {
                load(service, connection, users * ITEMS_OF_A_USER, users=users): (
                    lambda users=users: {"scope": {"user_id": f"u{rng.randrange(users)}"}}
                )
                for users in (args.users, 100 * args.users)
            }
            before = workers_mib(stack)
            compare(stack, "a user's recall", sides, args.recalls, common)
            print(f"the workers' memory went from {before:.0f} to {workers_mib(stack):.0f} MiB")


if __name__ == "__main__":
    main()
