"""What the service has promised so far, and whether a context keeps those promises.

Each source is a gauge with a made-up name that no other has. Its text is a function of its name and its revision,
so any item can be checked from its own attribution, to the byte.
"""

import hashlib
import re
import threading
from collections import Counter, defaultdict
from dataclasses import dataclass

from tests.service import ALL_USERS

_NAME = re.compile(r"The (\w+) gauge")
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmprtvz" for vowel in "aou"]


def gauge_name(number):
    digest = hashlib.sha256(str(number).encode()).digest()
    return "".join(_SYLLABLES[byte % len(_SYLLABLES)] for byte in digest[:7]).capitalize()


def gauge_text(name, revision):
    site = gauge_name(f"site {sum(name.encode()) % 40}")
    return f"The {name} gauge at {site} Station reads {revision} on the dial, measured in µm."


def gauge_source(name, revision, *, named):
    """A source that is not `named` gets its ID from the service, so only an idempotency key stops it doubling.

    Only named sources are erased. They belong to one user, and the others to all.
    """
    return {
        "text": gauge_text(name, revision),
        **({"id": name, "scope": {"user_id": "keeper"}} if named else ALL_USERS),
    }


@dataclass(frozen=True)
class Promises:
    """What had been confirmed at one moment, and so binds every recall that is submitted after it."""

    searchable: dict[str, int]
    erased: frozenset[str]


class Ledger:
    def __init__(self):
        self._lock = threading.Lock()
        self.acknowledged = {}
        self._sent = {}
        self._searchable = {}
        self._doomed = set()
        self._erased = set()
        self.counts = Counter()
        self.violations = defaultdict(list)

    def count(self, what):
        with self._lock:
            self.counts[what] += 1

    def violation(self, kind, detail):
        with self._lock:
            self.violations[kind].append(detail)

    def report(self):
        """Print the counts and the violations, and return an exit status."""
        for what, count in sorted(self.counts.items()):
            print(f"{what}: {count}")
        for kind, details in self.violations.items():
            print(f"VIOLATION, {kind}, {len(details)} times:", *details[:5], sep="\n  ")
        return 1 if self.violations else 0

    def sending(self, name):
        """Return the next revision of `name`."""
        with self._lock:
            self._sent[name] = self._sent.get(name, 0) + 1
            return self._sent[name]

    def stored(self, name, revision):
        with self._lock:
            self.acknowledged[name] = revision

    def indexed(self, name, revision):
        with self._lock:
            self._searchable[name] = max(revision, self._searchable.get(name, 0))

    def erasing(self, name):
        with self._lock:
            self._doomed.add(name)
            del self.acknowledged[name]

    def erased(self, name):
        with self._lock:
            self._erased.add(name)

    def is_doomed(self, name):
        return name in self._doomed

    def promises(self):
        with self._lock:
            return Promises(dict(self._searchable), frozenset(self._erased))

    def check(self, asked, promises, result):
        """Judge the result of a recall for the gauge `asked`, submitted when `promises` held."""
        self.count("contexts checked")
        if result["cached"]:
            self.count("contexts from the cache")
        found = Counter(self._check_item(item, promises) for item in result["context"]["items"])
        for name, times in found.items():
            if name and times > 1:
                self.violation("source doubled", f"{name} came {times} times")
        if asked in promises.searchable and asked not in found and not self.is_doomed(asked):
            self.violation("stale context", f"{asked} was searchable, and is missing at epoch {result['epoch']}")

    def _check_item(self, item, promises):
        match, revision = _NAME.match(item["text"]), item["source"]["version"]
        name = match and match[1]
        start, end = item["source"]["bytes"]
        if not 1 <= revision <= self._sent.get(name, 0):
            self.violation("wrong context", f"version {revision} was never sent: {item}")
        elif gauge_text(name, revision).encode()[start:end] != item["text"].encode():
            self.violation("wrong context", f"does not quote its version: {item}")
        elif name in promises.erased:
            self.violation("stale context", f"{name} came back after it was erased")
        elif revision < promises.searchable.get(name, 0):
            self.violation("stale context", f"{name} came at {revision} after {promises.searchable[name]} succeeded")
        return name
