"""What a conversation's turn costs in processor time, for this code and for a release, in one run.

    python -m bench.live DATA [--against COMMIT] [--turns 200] [--users 50] [--brains 20] [--only users]

A turn appends two messages, waits until they are searchable, and recalls. Every third recall has a date filter of its
own, and every tenth turn also stores a note that expires two seconds later. DATA holds the data set `locomo`, whose
messages and questions are dealt out to the users. Each side has its own servers, and the sides take turns.
"""

import argparse
import gzip
import itertools
import json
import random
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psutil

from recallq_deploy.services import LOCAL_WORKERS
from tests.releases.conftest import PACKAGE_FOLDERS, RELEASES, Code
from tests.service import Brain, Service, ok
from tests.stack import Stack, Worker, temporary_folder

BLOCK = 10
"""Turns that one side takes before the other does."""
WARM_UP_BLOCKS = 2
HISTORY = 20
"""Messages that each user has before the first turn."""
FIRST_RELEASE_WORKERS = (
    Worker("recall", ("lexical", "graph", "merge")),
    Worker("semantic", ("semantic", "merge")),
    Worker("ingest", ("ingest",)),
)

Message = dict[str, str]
Turn = Callable[[], None]


@dataclass(frozen=True)
class Talk:
    messages: list[Message]
    questions: list[str]


def read_talks(folder: Path) -> list[Talk]:
    talks: dict[str, Talk] = {}
    with gzip.open(folder / "sources.jsonl.gz", "rt", encoding="utf-8") as lines:
        for source in map(json.loads, lines):
            said = [{"speaker": each["speaker"], "text": each["text"]} for each in source["messages"]]
            talks.setdefault(source["brain"], Talk([], [])).messages.extend(said)
    with (folder / "queries.jsonl").open(encoding="utf-8") as lines:
        for query in map(json.loads, lines):
            talks[query["brain"]].questions.append(query["query"])
    return list(talks.values())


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


def still(service: Service, talk: Talk) -> Turn:
    """Only a default recall, with the questions made distinct so that none is answered from the cache."""
    brain = service.new_brain()
    sessions = range(0, len(talk.messages), HISTORY)
    brain.add(*({"id": f"chat-{at}", "messages": talk.messages[at : at + HISTORY]} for at in sessions))
    questions = (question + "?" * again for again in itertools.count() for question in talk.questions)

    def turn() -> None:
        assert brain.recall(next(questions))["context"]["items"]

    return turn


def workload(name: str, service: Service, talks: list[Talk], args: argparse.Namespace) -> Turn:
    if name == "still":
        return still(service, talks[0])
    brains = (
        [service.new_brain()] * args.users if name == "users" else [service.new_brain() for _ in range(args.brains)]
    )
    return live([User(brain, number, talks) for number, brain in enumerate(brains)])


def cpu_ms(stack: Stack) -> Counter[str]:
    spent: Counter[str] = Counter()
    parts = {"API": stack.api, **stack.workers, "PostgreSQL": stack.postgres, "Redis": stack.redis}
    for name, server in parts.items():
        for process in (parent := psutil.Process(server.pid), *parent.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                spent[name] += round(1000 * sum(process.cpu_times()[:4]))
    return spent


def compare(name: str, sides: dict[str, tuple[Stack, Turn]], turns: int) -> None:
    spent = {side: Counter[str]() for side in sides}
    blocks = max(turns // BLOCK, 1)
    for block, (side, (stack, turn)) in itertools.product(range(-WARM_UP_BLOCKS, blocks), sides.items()):
        before = cpu_ms(stack)
        for _ in range(BLOCK):
            turn()
        if block >= 0:
            spent[side].update(cpu_ms(stack) - before)
    base = next(iter(spent.values())).total()
    for side, parts in spent.items():
        each = ", ".join(f"{part} {ms / blocks / BLOCK:.1f}" for part, ms in parts.items())
        total = parts.total()
        print(f"{name:<7} {side:<10} {total / blocks / BLOCK:6.1f} ms {total / base:5.2f} times  ({each})", flush=True)


@contextmanager
def stack_of(commit: str) -> Iterator[Stack]:
    with temporary_folder() as folder:
        code = Code.of_commit(commit, folder)
        env = {"PYTHONPATH": ":".join(str(code.root / name) for name in PACKAGE_FOLDERS)}
        with Stack(env=env, workers=FIRST_RELEASE_WORKERS if commit == RELEASES[0] else LOCAL_WORKERS) as stack:
            yield stack


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--against", default=RELEASES[-1], help="a commit; by default the last release")
    parser.add_argument("--turns", type=int, default=200, help="on each side of a figure")
    parser.add_argument("--users", type=int, default=50, help="who share one brain")
    parser.add_argument("--brains", type=int, default=20, help="with one user each")
    parser.add_argument("--only", nargs="+", choices=(names := ("still", "users", "brains")), default=names)
    args = parser.parse_args()
    talks = read_talks(args.data / "locomo")
    with ExitStack() as running:
        stacks = {args.against: running.enter_context(stack_of(args.against))}
        stacks["this code"] = running.enter_context(Stack())
        services = {side: running.enter_context(Service(stack.url, stack.token)) for side, stack in stacks.items()}
        for name in args.only:
            sides = {side: (stacks[side], workload(name, services[side], talks, args)) for side in stacks}
            compare(name, sides, args.turns)


if __name__ == "__main__":
    main()
