"""What a profile costs for a user with 200 conversations and for one with 2,000: `python -m bench.profile.cost`."""

import random
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

from bench.cpu import cpu_seconds
from tests.service import Service
from tests.stack import Stack

SIZES = (200, 2000)
TURNS, RECALLS_IN_A_TURN = 5, 30


def main() -> None:
    rng, start = random.Random(0), datetime(2024, 1, 1, tzinfo=UTC)
    lines = Path(__file__).with_name("examples.tsv").read_text(encoding="utf-8").splitlines()[1:]
    with Stack() as stack, Service(stack.url, stack.token) as service:
        brain, spent = service.new_brain(), Counter[int]()
        for size in SIZES:
            for first in range(0, size, 100):
                chats = [
                    {
                        "id": f"{size}-{number}",
                        "scope": {"user_id": str(size)},
                        "occurred_at": (start + timedelta(hours=10 * number)).isoformat(),
                        "messages": [{"role": "user", "text": line[2:]} for line in rng.sample(lines, 5)],
                    }
                    for number in range(first, first + 100)
                ]
                brain.add(*chats)
        for turn in range(TURNS + 1):
            for size in SIZES:
                asked = {"profile": True, "scope": {"user_id": str(size)}, "format": "text"}
                brain.append(f"{size}-0", {"role": "user", "text": f"I have {turn} cats."}, scope=asked["scope"])
                before = cpu_seconds()
                for number in range(RECALLS_IN_A_TURN):
                    # Another budget each time, so that no result comes from the cache.
                    brain.recall(context_bytes=2560 + number, **asked)
                spent[size] += (cpu_seconds() - before) * bool(turn)
    for size in SIZES:
        print(f"{size:5} conversations: {1000 * spent[size] / TURNS / RECALLS_IN_A_TURN:.1f} ms of CPU")


if __name__ == "__main__":
    main()
