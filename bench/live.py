"""What a recall and a conversation's turn cost, for this code and for a release, in one run. Linux only.

    python -m bench.live DATA [--against COMMIT] [--only recall users] [--turns 200] [--clients 8]

DATA holds the data set `locomo`. Each side has its own servers, and the sides take turns. The workloads:

    recall   an uncached recall of a LoCoMo question, as text; with what Redis keeps of it
    users    a turn of one of the users who share a brain
    brains   the same, with a brain for each user

A turn appends two messages, waits until they are searchable, and recalls. Every third recall has a date filter of its
own, and every tenth turn also stores a note that expires two seconds later.
"""

import argparse
import itertools
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psutil
import redis

from bench.speed.systems import Recallq
from bench.speed.texts import questions_of, sources_of
from recallq_deploy.services import LOCAL_WORKERS
from tests.releases.conftest import PACKAGE_FOLDERS, RELEASES, Code
from tests.service import Brain, Service, ok
from tests.stack import Stack, Worker, temporary_folder

BLOCK = 10
"""Turns that each client of one side takes before the other side does."""
WARM_UP_BLOCKS = 2
HISTORY = 20
"""Messages that each user has before the first turn."""
RECALLED_BRAINS = 2
RELEASED_WORKERS = {
    RELEASES[0]: (
        Worker("recall", ("lexical", "graph", "merge")),
        Worker("semantic", ("semantic", "merge")),
        Worker("ingest", ("ingest",)),
    ),
    RELEASES[1]: (
        Worker("recall", ("lexical", "graph", "merge")),
        Worker("semantic", ("semantic", "rerank", "merge")),
        Worker("ingest", ("ingest",)),
    ),
}
"""As `recallq up` started them."""

Message = dict[str, str]
Turn = Callable[[], None]


@dataclass(frozen=True)
class Talk:
    messages: list[Message]
    questions: list[str]


def read_talks(folder: Path) -> list[Talk]:
    questions = questions_of(folder)
    return [
        Talk(
            [{"speaker": each["speaker"], "text": each["text"]} for source in sources for each in source["messages"]],
            [question["query"] for question in questions if question["brain"] == brain],
        )
        for brain, sources in sources_of(folder).items()
    ]


class User:
    def __init__(self, brain: Brain, number: int, talks: list[Talk]) -> None:
        """Users who share a talk start at different places in it. Their number makes each text new to the model."""
        talk, start = talks[number % len(talks)], number // len(talks) * 2 * HISTORY
        said = itertools.islice(itertools.cycle(talk.messages), start, None)
        self._messages = (message | {"text": f"{message['text']} ({number})"} for message in said)
        self._questions = itertools.islice(itertools.cycle(talk.questions), start, None)
        self._brain, self._source, self._scope = brain, f"chat-{number}", {"user_id": f"user-{number}"}
        self.say(HISTORY)

    def say(self, count: int) -> None:
        self._brain.append(self._source, *itertools.islice(self._messages, count), scope=self._scope)

    def note_briefly(self) -> None:
        expiry = (datetime.now(UTC) + timedelta(seconds=2)).isoformat()
        self._brain.add({"text": f"I am away until {expiry}.", "scope": self._scope, "expires_at": expiry})

    def ask(self, **options: str) -> None:
        """Asks again if an expiry withholds the result."""
        question = next(self._questions)
        while True:
            job = self._brain.service.ended(ok(self._brain.submit(question, wait=30, scope=self._scope, **options)))
            if job["status"] == "succeeded":
                return
            assert job["error"]["code"] == "result_erased", job["error"]


def live(users: list[User]) -> Turn:
    rng, numbers = random.Random(0), itertools.count()

    def turn() -> None:
        user, number = rng.choice(users), next(numbers)
        if number % 10 == 0:
            user.note_briefly()
        user.say(2)
        since = datetime.now(UTC) - timedelta(days=rng.uniform(1, 30))
        user.ask(**({"occurred_from": since.isoformat()} if number % 3 == 0 else {}))

    return turn


def recalls(stack: Stack, folder: Path) -> Turn:
    """The questions are made distinct, so that each result goes into the cache and none comes from it."""
    system, brains = (
        Recallq(stack.port, stack.token),
        dict(itertools.islice(sources_of(folder).items(), RECALLED_BRAINS)),
    )
    for brain, sources in brains.items():
        system.load(brain, sources)
    questions, numbers = [each for each in questions_of(folder) if each["brain"] in brains], itertools.count()
    random.Random(0).shuffle(questions)

    def turn() -> None:
        again, place = divmod(next(numbers), len(questions))
        question = questions[place]
        job = system.recall(question["brain"], question["query"] + "?" * again, cache=True, format="text")
        assert job["result"]["text"]

    return turn


def workload(name: str, stack: Stack, service: Service, args: argparse.Namespace) -> Turn:
    if name == "recall":
        return recalls(stack, args.data / "locomo")
    talks = read_talks(args.data / "locomo")
    brains = (
        [service.new_brain()] * args.users if name == "users" else [service.new_brain() for _ in range(args.brains)]
    )
    return live([User(brain, number, talks) for number, brain in enumerate(brains)])


def cpu_ms(pid: int) -> float:
    """Of a process and all under it. Its CPU clock is exact, where `cpu_times` counts in steps of 10 ms."""
    seconds = 0.0
    for process in (parent := psutil.Process(pid), *parent.children(recursive=True)):
        with suppress(psutil.NoSuchProcess, OSError):
            seconds += time.clock_gettime(~process.pid << 3 | 2) + sum(process.cpu_times()[2:4])
    return 1000 * seconds


def spent_by(stack: Stack) -> Counter[str]:
    """So far."""
    recall_workers = [worker for name, worker in stack.workers.items() if name != "ingest"]
    servers = {
        "ingest worker": stack.workers["ingest"],
        "API": stack.api,
        "Redis": stack.redis,
        "PostgreSQL": stack.postgres,
    }
    cpu = {"recall workers, ms": sum(cpu_ms(each.pid) for each in recall_workers)}
    cpu |= {f"{name}, ms": cpu_ms(each.pid) for name, each in servers.items()}
    with redis.Redis.from_url(stack.redis_url) as broker:
        stats = broker.info("stats", "memory")
    used = {"Redis's commands": stats["total_commands_processed"], "Redis's memory, KiB": stats["used_memory"] / 1024}
    return Counter({"CPU in all, ms": sum(cpu.values()), **cpu, **used})


def compare(name: str, sides: dict[str, tuple[Stack, Turn]], turns: int, clients: int) -> None:
    spent, size = {side: Counter[str]() for side in sides}, BLOCK * clients
    blocks = max(turns // size, 1)
    with ThreadPoolExecutor(clients) as pool:
        for block, (side, (stack, turn)) in itertools.product(range(-WARM_UP_BLOCKS, blocks), sides.items()):
            before = spent_by(stack)
            for each in [pool.submit(turn) for _ in range(size)]:
                each.result()
            if block >= 0:
                spent[side].update(spent_by(stack))
                spent[side].subtract(before)
    theirs, ours = spent.values()
    print(f"\n{f'{name}, {clients} at once':<24}", *(f"{side:>10}" for side in sides), "     ratio")
    for measure in ours:
        each = (f"{side[measure] / blocks / size:10.2f}" for side in (theirs, ours))
        print(f"{measure:<24}", *each, f"{ours[measure] / (theirs[measure] or 1):10.2f}", flush=True)


@contextmanager
def stack_of(commit: str) -> Iterator[Stack]:
    with temporary_folder() as folder:
        code = Code.of_commit(commit, folder)
        env = {"PYTHONPATH": ":".join(str(code.root / name) for name in PACKAGE_FOLDERS)}
        with Stack(env=env, workers=RELEASED_WORKERS.get(commit, LOCAL_WORKERS)) as stack:
            yield stack


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--against", default=RELEASES[-1], help="a commit; by default the last release")
    parser.add_argument("--turns", type=int, default=200, help="on each side of a figure")
    parser.add_argument("--users", type=int, default=50, help="who share one brain")
    parser.add_argument("--brains", type=int, default=20, help="with one user each")
    parser.add_argument("--clients", type=int, nargs="+", default=[1], help="that send `recall` at once")
    parser.add_argument("--only", nargs="+", choices=("recall", "users", "brains"), default=("recall", "users"))
    args = parser.parse_args()
    with ExitStack() as running:
        stacks = {args.against: running.enter_context(stack_of(args.against))}
        stacks["this code"] = running.enter_context(Stack())
        services = {side: running.enter_context(Service(stack.url, stack.token)) for side, stack in stacks.items()}
        for name in args.only:
            sides = {side: (stacks[side], workload(name, stacks[side], services[side], args)) for side in stacks}
            for clients in args.clients if name == "recall" else [1]:
                compare(name, sides, args.turns, clients)


if __name__ == "__main__":
    main()
