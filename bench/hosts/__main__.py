"""The round trips of a recall and of an append, and what a delay adds to each, for this code and for a release.

    python -m bench.hosts DATA [--against COMMIT | --alone] [--turns 60] [--delay-ms 1] [--commands]

The API, each worker, Redis and PostgreSQL run in network namespaces of their own, which takes root. A relay in front of
each server counts. A turn is one user's append of two messages, a recall, another, and that one again from the cache.
The sides take turns, with the delay and without. DATA holds the data set `locomo`.
"""

import argparse
import itertools
import statistics
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from bench.hosts.round_trips import RoundTrips, Trip
from bench.live import HISTORY, RELEASED_WORKERS, Talk, read_talks
from recallq_deploy.services import LOCAL_WORKERS
from tests.network.namespaces import Network, why_no_namespaces
from tests.network.relay import Relay
from tests.network.stack import ServersOnHosts, StackOnHosts, database_url, redis_url
from tests.releases.conftest import PACKAGE_FOLDERS, RELEASES, Code
from tests.service import Brain, Service
from tests.stack import temporary_folder

SERVERS = ("Redis", "PostgreSQL")
USERS = 5
WARM_UP_TURNS = 3 * USERS
IDLE_SECONDS = 5
AFTER_CALL_SECONDS = 0.015
"""What a process sends this soon after a call's answer is counted with that call."""


@dataclass(frozen=True)
class Sample:
    seconds: float
    trips: Counter[Trip]


def turns_of(brain: Brain, talk: Talk) -> Iterator[dict[str, Callable[[], bool]]]:
    """The calls of each turn, by name. Each says whether it counts: cached results lapse every quarter of an hour."""
    messages = itertools.cycle(talk.messages)
    questions = (question + "?" * again for again in itertools.count() for question in dict.fromkeys(talk.questions))

    def append(user: str, count: int) -> Callable[[], bool]:
        return lambda: bool(brain.append(user, *itertools.islice(messages, count), scope={"user_id": user}))

    def recall(user: str, question: str, *, cached: bool) -> Callable[[], bool]:
        return lambda: brain.recall(question, scope={"user_id": user})["cached"] == cached

    users = [f"user-{number}" for number in range(USERS)]
    for user in users:
        append(user, HISTORY)()
    for user, first, second in zip(itertools.cycle(users), questions, questions, strict=False):
        yield {
            "append": append(user, 2),
            "recall after an append": recall(user, first, cached=False),
            "uncached recall": recall(user, second, cached=False),
            "cached recall": recall(user, second, cached=True),
        }


class Side:
    """One version of the code, running on hosts of its own until `running` closes."""

    def __init__(self, commit: str | None, talk: Talk, running: ExitStack) -> None:
        self.name, enter = commit or "this code", running.enter_context
        code = Code.of_commit(commit, enter(temporary_folder())).root if commit else Path(__file__).parents[2]
        self._network = enter(Network())
        self.has_netem = self._network.has_netem()
        servers, self._trips = enter(ServersOnHosts(self._network)), RoundTrips(self._network, code)
        self._hosts = [self._network.host("postgres"), self._network.host("redis")]
        postgres, redis = self._relays = [
            enter(Relay(host, host.address, host, servers.address_of(host.name), observer))
            for host, observer in zip(
                self._hosts, (self._trips.postgres_observer, self._trips.redis_observer), strict=True
            )
        ]
        env = {
            "PYTHONPATH": ":".join(str(code / name) for name in PACKAGE_FOLDERS),
            "RECALLQ_DATABASE_URL": database_url(postgres.address, postgres.port),
            "RECALLQ_REDIS_URL": redis_url(redis.address, redis.port),
        }
        workers = RELEASED_WORKERS.get(commit, LOCAL_WORKERS)
        stack = enter(StackOnHosts(servers=servers, env=env, workers=workers))
        self._turns = turns_of(enter(Service(stack.url, stack.token)).new_brain(), talk)
        self.samples: dict[tuple[str, float], list[Sample]] = defaultdict(list)
        """By the call's name and the delay."""
        self._idle_rates: dict[Trip, float] = {}
        for calls in itertools.islice(self._turns, WARM_UP_TURNS):
            for call in calls.values():
                call()

    @contextmanager
    def idling(self) -> Iterator[None]:
        started, _ = time.monotonic(), self._trips.take()
        yield
        self._idle_rates = {trip: count / (time.monotonic() - started) for trip, count in self._trips.take().items()}

    def take_turn(self, delay: float) -> None:
        for relay in self._relays:
            relay.delay = 0 if self.has_netem else delay
        with self._network.delayed(self._hosts, delay) if self.has_netem and delay else nullcontext():
            for name, call in next(self._turns).items():
                self._trips.take()
                started = time.perf_counter()
                counts = call()
                seconds = time.perf_counter() - started
                time.sleep(AFTER_CALL_SECONDS)
                if counts:
                    self.samples[name, delay].append(Sample(seconds, self._trips.take()))

    def p50_ms(self, call: str, delay: float) -> float:
        return 1000 * statistics.median(sample.seconds for sample in self.samples[call, delay])

    def round_trips(self, call: str, delay: float) -> dict[Trip, float]:
        """The mean for one call, net of what an idle fleet sends.

        Idle traffic comes in bursts, which fall into some calls and miss others. So a command that is part of it counts
        in whole numbers, and only as far as both the mean and the median exceed the idle rate. A process that sends
        nothing else in most calls has no part in them, and its rarer chores are left out.
        """
        samples = self.samples[call, delay]

        at_work = Counter(
            process for each in samples for process in {trip.process for trip in each.trips.keys() - self._idle_rates}
        )

        def net(trip: Trip) -> float:
            if rate := self._idle_rates.get(trip):
                counts = [each.trips[trip] - rate * (each.seconds + AFTER_CALL_SECONDS) for each in samples]
                return max(round(min(statistics.median(counts), statistics.fmean(counts))), 0)
            takes_part = at_work[trip.process] > len(samples) / 2
            return statistics.fmean(each.trips[trip] for each in samples) if takes_part else 0

        return {trip: net(trip) for trip in dict.fromkeys(trip for each in samples for trip in each.trips)}

    def idle_trips_a_second(self, server: str) -> float:
        return sum(rate for trip, rate in self._idle_rates.items() if trip.server == server)


def by_process(trips: dict[Trip, float], server: str) -> str:
    counts: dict[str, float] = defaultdict(float)
    for trip in sorted(trip for trip in trips if trip.server == server):
        counts[trip.process] += trips[trip]
    each = ", ".join(f"{process} {count:.1f}" for process, count in counts.items() if count >= 0.05)
    return f"{sum(counts.values()):.1f}" + (f" ({each})" if each else "")


def show(sides: list[Side], delay: float, *, commands: bool) -> None:
    means = "netem" if sides[0].has_netem else "the relays, since this kernel has no netem"
    print(f"Each round trip to Redis or PostgreSQL is delayed {1000 * delay:g} ms by {means}.\n")
    print(
        "| Call | Code | Round trips to Redis | To PostgreSQL | p50, ms | With the delay |\n|---|---|---|---|---|---|"
    )
    pairs = list(itertools.product(dict.fromkeys(call for call, _ in sides[0].samples), sides))
    for call, side in pairs:
        trips = " | ".join(by_process(side.round_trips(call, delay), server) for server in SERVERS)
        print(f"| {call} | {side.name} | {trips} | {side.p50_ms(call, 0):.1f} | {side.p50_ms(call, delay):.1f} |")
    for side in sides:
        rates = " | ".join(f"{side.idle_trips_a_second(server):.1f}" for server in SERVERS)
        print(f"| an idle second | {side.name} | {rates} | | |")
    for call, side in pairs if commands else ():
        print(f"\n{call}, {side.name}:")
        for trip, count in sorted(side.round_trips(call, delay).items(), key=lambda pair: pair[0].process):
            if count >= 0.05:
                print(f"{count:5.1f}  {trip.process:<9} {trip.server:<10} {trip.command}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--against", default=RELEASES[-1], help="a commit; by default the last release")
    parser.add_argument("--alone", action="store_true", help="measure only this code")
    parser.add_argument("--turns", type=int, default=60, help="on each side of a figure")
    parser.add_argument("--delay-ms", type=float, default=1, help="added to each round trip")
    parser.add_argument("--commands", action="store_true", help="also list the commands and statements of each call")
    args = parser.parse_args()
    if args.turns < 1 or args.delay_ms <= 0:
        parser.error("--turns and --delay-ms must be above 0")
    if reason := why_no_namespaces():
        sys.exit(reason)
    talk, delay = read_talks(args.data / "locomo")[0], args.delay_ms / 1000
    with ExitStack() as running:
        sides = [Side(commit, talk, running) for commit in ([None] if args.alone else [args.against, None])]
        for _, side, seconds in itertools.product(range(args.turns), sides, (0, delay)):
            side.take_turn(seconds)
        time.sleep(1)
        with ExitStack() as idle:
            for side in sides:
                idle.enter_context(side.idling())
            time.sleep(IDLE_SECONDS)
        show(sides, delay, commands=args.commands)


if __name__ == "__main__":
    main()
