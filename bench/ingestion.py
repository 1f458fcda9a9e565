"""What writes cost: `python -m bench.ingestion [shapes] [edits] [neighbours] [appends]`, on a stack of its own.

Every figure is processor time of the API, the workers, PostgreSQL and Redis together, or bytes.
Where the text is large, a stand-in service gives the vectors, since a model's cost is the same for every byte.
"""

import argparse
import json
import random
import statistics
from collections.abc import Callable
from contextlib import suppress
from pydoc_data.topics import topics

import psutil
import psycopg

from tests.provider import KEY, Provider
from tests.service import Service, ok
from tests.stack import Stack

WORDS = [word for word in " ".join(topics.values()).split() if word.isalpha()]
"""English that every Python has: its own reference manual."""


def prose(chance: random.Random, size: int) -> str:
    """Sentences of runs of the manual's words, so that it compresses about as English does."""
    sentences, length = [], 0
    while length < size:
        runs = [WORDS[(at := chance.randrange(len(WORDS))) : at + 4] for _ in range(3)]
        sentences.append(" ".join(word for run in runs for word in run).capitalize() + ".")
        length += len(sentences[-1]) + 1
    return " ".join(sentences)[:size]


def repeated(piece: Callable[[int], str], size: int) -> list[str]:
    pieces, length = [], 0
    while length < size:
        pieces.append(piece(len(pieces)))
        length += len(pieces[-1].encode())
    return pieces


def pages(chance: random.Random, size: int) -> dict:
    texts = repeated(lambda _: prose(chance, 1999) + "\n", size)
    return {"text": "".join(texts), "locations": [{"start": 2000 * n, "page": n} for n in range(len(texts))]}


def document(piece: Callable[[random.Random, int], str]) -> Callable[[random.Random, int], dict]:
    return lambda chance, size: {"text": "".join(repeated(lambda n: piece(chance, n), size))}


SHAPES = {
    "paragraphs": document(lambda chance, n: prose(chance, 600) + "\n\n"),
    "one line": lambda chance, size: {"text": prose(chance, size)},
    "short sections": document(lambda chance, n: f"# Part {n}\n\n{prose(chance, 250)}\n\n"),
    "a table": document(lambda chance, n: f"| {n} | {prose(chance, 60)} |\n" + "|---|---|\n" * (n == 0)),
    "a log": document(lambda chance, n: f"12:{n % 60:02} ERR-{n} {chance.randbytes(8).hex()} {prose(chance, 80)}\n"),
    "no spaces": lambda chance, size: {"text": chance.randbytes(size // 2).hex()},
    "pages": pages,
    "messages": lambda chance, size: {"messages": [{"text": t} for t in repeated(lambda _: prose(chance, 300), size)]},
}


def cpu_of_stack() -> float:
    """Without this process, which holds the stand-in service."""
    total = 0.0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def shapes(stack: Stack, service: Service, only: str) -> None:
    print("| Shape | Seconds for 1 MB | for 8 MB | Ratio |\n|---|---|---|---|")
    service.new_brain(embedding="stand-in").add({"text": prose(random.Random(0), 50_000)})
    for name, shape in SHAPES.items():
        if only in name:
            # The machine's speed drifts, so the small source is the mean of two before the large one and two after.
            seconds = []
            for seed, size in enumerate((1_000_000, 1_000_000, 8_000_000, 1_000_000, 1_000_000)):
                brain, source = service.new_brain(embedding="stand-in"), shape(random.Random(size + seed), size)
                before = cpu_of_stack()
                brain.add(source)
                seconds.append(cpu_of_stack() - before)
            large, small = seconds.pop(2), statistics.mean(seconds)
            print(f"| {name} | {small:.1f} | {large:.1f} | {large / small:.1f} |", flush=True)


def edits(stack: Stack, service: Service, only: str) -> None:
    chance, brain = random.Random(1), service.new_brain()
    rest = "".join(repeated(lambda _: "\n\n" + prose(chance, chance.randrange(300, 900)), 50_000))
    with psycopg.connect(stack.database_url, autocommit=True) as database:

        def size() -> int:
            return database.execute("SELECT pg_database_size(current_database())").fetchone()[0]

        brain.add({"id": "plan", "text": prose(chance, 600) + rest})
        before = size()
        for _ in range(200):
            brain.add({"id": "plan", "text": prose(chance, chance.randrange(550, 700)) + rest})
        print(f"200 edits to the first paragraph of a 50 KB document: {(size() - before) / 2**20:.1f} MiB")


def neighbours(stack: Stack, service: Service, only: str) -> None:
    chance = random.Random(1)
    messages = [{"text": prose(chance, 30)} for _ in range(200)]
    brain = service.new_brain(embedding="stand-in")
    brain.add({"messages": messages})
    archive = brain.get("export").content

    def measure() -> tuple[float, float]:
        times, before = [], cpu_of_stack()
        for message in messages * 2:
            job = ok(
                brain.submit(message["text"], wait=30, channels=["semantic"], headers={"Cache-Control": "no-cache"})
            )
            times.append(job["stages"][0]["run_ms"])
        return statistics.median(times), 1000 * (cpu_of_stack() - before) / len(times)

    measure()
    alone = measure()
    for number in range(150):
        service.result(service.post(f"{brain.path}-{number}/import?wait=30", content=archive))
    with psycopg.connect(stack.database_url, autocommit=True) as database:
        database.execute("VACUUM ANALYZE")
    for what, first, then in zip(("the semantic stage's median", "a recall's CPU"), alone, measure(), strict=True):
        print(
            f"Beside 150 brains with the same texts, {what}: {first:.2f} ms, then {then:.2f}: {then / first:.2f} times"
        )


def appends(stack: Stack, service: Service, only: str) -> None:
    chance, brain = random.Random(1), service.new_brain()
    brain.append("chat", {"text": "Hello."})
    before = cpu_of_stack()
    for turn in range(300):
        brain.append(
            f"chat-{turn % 10}", *({"role": role, "text": prose(chance, 80)} for role in ("user", "assistant"))
        )
    print(f"An append of two messages: {1000 * (cpu_of_stack() - before) / 300:.1f} ms of CPU")


MEASURES = {measure.__name__: measure for measure in (appends, edits, neighbours, shapes)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=f"of {', '.join(MEASURES)}; all unless named")
    parser.add_argument("--shape", default="", help="only the shapes with these words in their name")
    options = parser.parse_args()
    if unknown := set(options.measures) - MEASURES.keys():
        parser.error(f"there is no measure {', '.join(unknown)}")
    with Provider() as provider:
        model = {"url": provider.url, "model": "bag", "dimension": 64, "key_env": "PROVIDER_KEY", "max_batch": 256}
        model["min_similarity"] = 0.2
        # An approximate index is built once, in the background, by whichever source takes the brain past the limit.
        env = {"RECALLQ_MODELS": json.dumps({"stand-in": model}), "PROVIDER_KEY": KEY}
        env["RECALLQ_VECTOR_INDEX_FROM"] = str(10**9)
        with Stack(env=env) as stack, Service(stack.url, stack.token) as service:
            for name in options.measures or MEASURES:
                MEASURES[name](stack, service, options.shape)


if __name__ == "__main__":
    main()
