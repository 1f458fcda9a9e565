"""Random histories of a brain, to compare one that was asked all along with one that was never asked."""

import random

import pytest

from tests.memory import erase, purged
from tests.service import ALL_USERS, ok

THINGS = ["kayak", "violin", "passport", "ladder", "telescope", "bicycle", "stove", "hammock"]
PEOPLE = ["Ines Calder", "Tomas Brandt", "Noor Haddad"]
USERS = ["ada", "ben"]
FRESH = {"headers": {"Cache-Control": "no-cache"}}
CHANGES = ("append", "append", "append", "edit", "note", "erase a message", "erase the note")


class History:
    """Two with one seed make the same changes. A copy goes on from where the original stood."""

    def __init__(self, seed):
        self.rng, self.said, self.count = random.Random(seed), {user: [] for user in USERS}, 0

    def open(self, brain):
        for user in USERS:
            self._append(brain, user, 5)
        self._note(brain)

    def steps(self, brain):
        """Makes each kind of change, in any order, and yields after each."""
        for change in self.rng.sample(CHANGES, len(CHANGES)):
            user = self.rng.choice(USERS)
            said = self.said[user]
            if change == "append":
                self._append(brain, user, 2)
            elif change == "edit":
                said[self.rng.randrange(len(said))] = self._message()
                brain.add({"id": user, "scope": {"user_id": user}, "messages": said})
            elif change == "erase a message":
                ok(erase(brain, "messages", said.pop(self.rng.randrange(len(said)))["id"], source_id=user))
            else:
                self._note(brain)
                if change == "erase the note":
                    yield
                    ok(erase(brain, "sources", "note"))
            yield
        purged(brain)

    def _message(self):
        self.count, choice = self.count + 1, self.rng.choice
        text = f"I lent the {choice(THINGS)} to {choice(PEOPLE)}, with the {choice(THINGS)} ({self.count})."
        return {
            "id": f"m{self.count}",
            "speaker": "user",
            "text": text,
            "occurred_at": f"2025-03-01T10:{self.count:02}Z",
        }

    def _append(self, brain, user, count):
        self.said[user] += (added := [self._message() for _ in range(count)])
        brain.append(user, *added, scope={"user_id": user})

    def _note(self, brain):
        self.count += 1
        text = f"{self.rng.choice(PEOPLE)} mends every kayak and violin ({self.count})."
        brain.add({"id": "note", "text": text, **ALL_USERS})


def answers(brain):
    """Each user's, one of them under a filter and one with old versions."""
    asked = [("kayak", "ada", {"occurred_from": "2025-03-01T10:03Z"}), ("violin", "ben", {"mode": "history"})]
    return [
        brain.recall(f"who has my {thing}?", scope={"user_id": user}, explain=True, **options, **FRESH)
        for thing, user, options in asked
    ]


def assert_alike(warm, cold):
    for one, other in zip(answers(warm), answers(cold), strict=True):
        assert one["context"]["items"] == other["context"]["items"] != []
        scores, others = ({row["id"]: row["score"] for row in each["explain"]} for each in (one, other))
        assert scores == pytest.approx(others, abs=1e-3)
