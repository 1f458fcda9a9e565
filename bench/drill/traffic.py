"""Callers that write and recall without pause, retry as a careful client would, and follow every job to its end."""

import itertools
import random
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass

import httpx

from bench.drill.ledger import gauge_name, gauge_source
from tests.service import ALL_USERS
from tests.stack import wait_for

BRAIN = "/v1/brains/drill"
UPLOADS = "/v1/brains/uploads"
RECALL_DEADLINE = 20
ENDED = ("succeeded", "failed", "cancelled")
_RETRY_FOR = 120


@dataclass(frozen=True)
class Followed:
    id: str
    on_end: Callable[[dict], None]


class Traffic:
    def __init__(self, stack, ledger):
        headers = {"Authorization": f"Bearer {stack.token}"}
        self.http = httpx.Client(base_url=stack.url, headers=headers, timeout=40, trust_env=False)
        self.ledger = ledger
        self.unfinished = deque()
        self.surging = threading.Event()
        """While set, two more callers write and recall back to back."""
        self._changing = []
        self._shared = []
        self._writers = threading.Semaphore(2)
        self._numbers = itertools.count()

    def flowing(self, seed, rate):
        """About `rate` recalls and `rate` / 2 writes a second, while the service keeps up."""
        return self._calling(
            (self._unless_held(self._writer(random.Random(f"{seed} writer"))), 2 / rate),
            (self._bystander(random.Random(f"{seed} bystander")), 2 / rate),
            *((self._reader(random.Random(f"{seed} reader {n}")), 2 / rate) for n in range(2)),
            (self._surge(lambda: self.recall(self._latest()[-1], wait=0.3, cached=False)), 0.005),
            (self._surge(self._unless_held(lambda: self.write(self.new_name(), named=False, wait=0.3))), 0.02),
            (self._poll_unfinished, 0.5),
        )

    @contextmanager
    def _calling(self, *callers):
        stop = threading.Event()
        threads = [threading.Thread(target=self._repeat, args=(*caller, stop), daemon=True) for caller in callers]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            stop.set()
            for thread in threads:
                thread.join()

    def request(self, method, path, **options):
        """The response, or None if the API is not there."""
        try:
            response = self.http.request(method, path, **options)
        except httpx.TimeoutException:
            self.ledger.violation("request hung", f"{method} {path}")
            return None
        except httpx.TransportError:
            return None
        if response.is_error and response.status_code not in (429, 503):
            erased_already = method == "DELETE" and response.status_code == 404
            if not erased_already:
                self.ledger.violation("unexpected answer", f"{method} {path}: {response.status_code} {response.text}")
        return response

    def insist(self, method, path, **options):
        """Repeat a request until it is answered with something other than "try again"."""
        deadline = time.monotonic() + _RETRY_FOR
        while time.monotonic() < deadline:
            response = self.request(method, path, **options)
            if response is not None and response.status_code < 500 and response.status_code != 429:
                return response
            time.sleep(0.2)
        raise TimeoutError(f"{method} {path} was refused for {_RETRY_FOR} s")

    def finished(self, method, path, **options):
        """Submit a job, again if a fault makes it fail, and return it once it has succeeded."""

        def succeeded():
            job = self.insist(method, path, params={"wait": 30}, **options).json()
            return job["status"] == "succeeded" and job

        return wait_for(succeeded, f"{method} {path}", _RETRY_FOR, interval=0.2)

    @contextmanager
    def not_writing(self):
        """Inside, every write has finished, and no other begins. Recalls go on."""
        with self._writers, self._writers:
            for brain in (BRAIN, UPLOADS):
                self.insist("PUT", brain, json={})
            wait_for(self._is_idle, "the writes to finish", _RETRY_FOR, interval=0.2)
            yield

    def _is_idle(self):
        return not any(self.insist("GET", f"{brain}/status").json()["background"] for brain in (BRAIN, UPLOADS))

    def _unless_held(self, step):
        def guarded():
            with self._writers:
                step()

        return guarded

    def new_name(self):
        return gauge_name(next(self._numbers))

    def write(self, name, *, named=True, wait=0):
        revision = self.ledger.sending(name)
        response = self.insist(
            "POST",
            f"{BRAIN}/sources",
            params={"wait": wait},
            json={"sources": [gauge_source(name, revision, named=named)]},
            headers={"Idempotency-Key": uuid.uuid4().hex},
        )
        response.raise_for_status()
        self.ledger.stored(name, revision)
        self.ledger.count("writes acknowledged")
        if not named:
            self._shared.append(name)

        def on_end(job):
            if job["status"] == "succeeded":
                self.ledger.indexed(name, revision)
            elif not self.ledger.is_doomed(name):
                self.ledger.violation("source lost", f"{name} {revision}: {job['error']}")

        return self._follow(response.json(), on_end)

    def upload_slow_file(self):
        """One sentence among much markup: slow to read, and quick to index."""
        name = self.new_name()
        page = f"<html><body><p>{name}</p>{'<div><span></span></div>' * 150_000}</body></html>"
        self.insist("PUT", UPLOADS, json={})
        response = self.insist("POST", f"{UPLOADS}/files", files={"file": (f"{name}.html", page)})

        def on_end(job):
            if job["status"] != "succeeded" or not job["result"]["sources"]:
                self.ledger.violation("source lost", f"{name}.html: {job['error'] or job['result']}")

        self._follow(response.raise_for_status().json(), on_end)

    def erase(self, name):
        self.ledger.erasing(name)
        self.insist("DELETE", f"{BRAIN}/sources/{name}")
        self.ledger.erased(name)
        self.ledger.count("erasures")

    def recall(self, name, *, wait, cached=True, **options):
        """The job as it stood after `wait` seconds, or None if it was not accepted."""
        promises = self.ledger.promises()
        response = self.request(
            "POST",
            f"{BRAIN}/recalls",
            params={"wait": wait},
            json={"query": f"What does {name} read?", "deadline_seconds": RECALL_DEADLINE, **ALL_USERS, **options},
            headers={} if cached else {"Cache-Control": "no-cache"},
        )
        if response is None or response.is_error:
            self.ledger.count("recalls not accepted")
            return None
        self.ledger.count("recalls accepted")

        def on_end(job):
            if job["status"] == "succeeded":
                self.ledger.check(name, promises, job["result"])
                if "scope" in options:
                    self.ledger.count("bystanders' contexts checked")
            elif "scope" in options and job["error"]["code"] == "result_erased":
                self.ledger.violation("bystander's result erased", job["id"])
            else:
                self.ledger.count(f"recalls failed with {job['error']['code']}")

        return self._follow(response.json(), on_end)

    def settle(self):
        """Follow every job to its end. For when no traffic flows, which would do that itself."""
        wait_for(lambda: self._poll_unfinished() or not self.unfinished, "every job to end", _RETRY_FOR, interval=0.2)

    def begin(self):
        """Make the brain, with a first source for the readers to ask about."""
        self.insist("PUT", BRAIN, json={})
        self.write(self.new_name())
        self.settle()

    def _poll_unfinished(self):
        for _ in range(len(self.unfinished)):
            followed = self.unfinished.popleft()
            response = self.request("GET", f"/v1/jobs/{followed.id}")
            if response is None or response.is_error:
                self.unfinished.append(followed)
                return
            self._follow(response.json(), followed.on_end)

    def _follow(self, job, on_end):
        if job["status"] in ENDED:
            on_end(job)
        else:
            self.unfinished.append(Followed(job["id"], on_end))
        return job

    def _writer(self, chance):
        names = self._changing

        def step():
            roll = chance.random()
            if len(names) < 5 or roll < 0.2:
                names.append(self.new_name())
                self.write(names[-1])
            elif roll < 0.35:
                self.write(self.new_name(), named=False)
            elif roll < 0.45:
                self.erase(names.pop(-chance.randint(1, 5)))
            else:
                self.write(chance.choice(names[-5:]), wait=chance.choice((0, 1)))

        return step

    def _reader(self, chance):
        def step():
            # Mostly the names that are changing; and a repeated question tries the cache.
            name = chance.choice(self._latest() + self._changing[-5:] * 3)
            for _ in range(chance.choice((1, 1, 2))):
                self.recall(name, wait=2)

        return step

    def _bystander(self, chance):
        """Another user, who sees nothing that is erased, and who comes back for each result later."""
        return lambda: self._shared and self.recall(chance.choice(self._shared), wait=0, scope={"user_id": "bystander"})

    def _surge(self, call):
        return lambda: self.surging.wait(0.5) and call()

    def _latest(self):
        return list(self.ledger.promises().searchable)[-12:]

    def _repeat(self, step, pause, stop):
        while not stop.wait(pause):
            try:
                step()
            except Exception as error:
                self.ledger.violation("caller failed", repr(error))
