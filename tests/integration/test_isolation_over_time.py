"""While random sources are re-sent, moved, expired and erased, each caller sees exactly its own, cached or not."""

import random

import pytest

from tests.integration.test_bystanders import add_expiring
from tests.integration.test_isolation import (
    NAMES,
    Caller,
    World,
    for_whom,
    marks_in,
    may_change,
    may_see,
    random_mark,
    random_scope,
    random_source,
    recalling,
)
from tests.memory import erase, purged, review
from tests.service import ALL_USERS, ok, problem
from tests.stack import wait_for
from tests.uploading import chatgpt, send, upload

EVERYTHING = {"query": "ledger", "channels": ["lexical"], "limit": 50, "context_bytes": 131072}
ROUNDS = 2


class ChangingWorld(World):
    """Each change is made through the service, and to the naive model in `sources`."""

    def __init__(self, service, seed):
        super().__init__(service, seed)
        self.propose_claims()
        self.erased = set()
        pins = [{"user_id": "a"}, {"user_id": "b", "project": "a"}, {"session_id": "b", "agent_id": "a"}]
        self.callers = [
            *self.callers[:2],
            *(Caller(self.admin.as_token("writer", scope=pin, history=True), pin) for pin in pins),
        ]

    def _pick(self):
        return self.sources[self.rng.choice(sorted(self.sources))]

    def _send(self, source, **labels):
        """With new text, through a pinned token if one may, and with only these of its scope's labels."""
        field = "text" if "text" in source else "messages"
        source[field] += " Checked." if field == "text" else [{"text": f"The ledger went to {self.rng.choice(NAMES)}."}]
        owners = [caller.brain for caller in self.callers if may_change(caller.pin, source["scope"]) and not labels]
        return self.rng.choice([*owners, self.admin]).add({**source, "scope": {}, **labels})[0]

    def add(self):
        mark = random_mark(self.rng)
        self.sources[mark] = random_source(self.rng, mark, 9)
        self.admin.add(self.sources[mark])

    def resend(self):
        assert "moved_from" not in self._send(self._pick())

    def move(self):
        source, sent = self._pick(), random_scope(self.rng, 0.3)
        sent.pop("user_id", None)
        before = source["scope"]
        dropped = [name for name in before if name != "user_id" and self.rng.random() < 0.5]
        written = self._send(source, scope=sent, for_all=dropped + for_whom(before).get("for_all", []))
        source["scope"] = {name: value for name, value in before.items() if name not in dropped} | sent
        assert written.get("moved_from", source["scope"]) == before

    def slip(self):
        """A careless caller leaves fields out, or sends nulls. Each write is refused, or changes no label."""
        source, new = self._pick(), {"id": random_mark(self.rng), "text": "The ledger is mine."}
        for scope in ({}, {"user_id": None}, {"session_id": "b"}, {"user_id": "a", "project": None}):
            append = {"messages": [{"text": new["text"]}], "scope": scope}
            assert problem(self.admin.post("sources", {"sources": [new | {"scope": scope}]}))[0] == 422
            assert problem(self.admin.post(f"sources/{new['id']}/messages", append))[0] == 422
        assert problem(self.admin.submit(**EVERYTHING, scope={"user_id": None}))[0] == 422
        bare = {name: source[name] for name in ("id", "text", "messages", "relations", "for_all") if name in source}
        assert self.admin.add(bare)[0]["outcome"] == "unchanged"

    def retire(self):
        ok(self.admin.post(f"sources/{self.sources.pop(self._pick()['id'])['id']}/retire", {}))

    def expire(self):
        source = self.sources.pop(self._pick()["id"])
        before = ok(self.admin.get("status"))["erased_epoch"]
        add_expiring(self.admin, source)
        assert source["id"] not in marks_in(self.admin.recall(**EVERYTHING, **ALL_USERS))
        wait_for(lambda: ok(self.admin.get("status"))["erased_epoch"] > before, "the erasure")
        self.erased.add(source["id"])

    def erase_source(self):
        mark = self.sources.pop(self._pick()["id"])["id"]
        ok(erase(self.admin, "sources", mark))
        self.erased.add(mark)

    def erase_user(self):
        """One whom no caller is pinned to, since that caller would lose its token."""
        mark = random_mark(self.rng)
        self.admin.add(random_source(self.rng, mark, 9) | {"scope": {"user_id": "c"}})
        job = self.admin.service.ended(ok(self.admin.submit(**EVERYTHING, **ALL_USERS)))
        ok(erase(self.admin, "users", "c"))
        assert ok(self.admin.service.get(f"/v1/jobs/{job['id']}"))["error"]["code"] == "result_erased"
        self.erased.add(mark)

    def accept_claim(self):
        if claims := ok(self.admin.get("claims"))["items"]:
            review(self.admin, self.rng.choice(claims))


def content(result):
    """Hidden sources may shift scores, and so the order."""
    return sorted(result["context"]["items"], key=lambda item: item["id"]), result["coverage"]["withheld"]


@pytest.mark.parametrize("seed", [6, 7])
def test_no_change_shows_a_caller_what_is_hidden_or_leaves_it_a_stale_result(service, seed):
    world = ChangingWorld(service, seed)
    changes = [world.add, world.resend, world.move, world.retire, world.erase_source, world.erase_user]
    changes = [*changes, world.resend, world.move, world.accept_claim, world.slip] * ROUNDS + [world.expire]
    world.rng.shuffle(changes)
    earlier_jobs, hits = [], 0
    for change in changes:
        change()
        for caller in world.callers:
            job = caller.brain.service.ended(ok(caller.brain.submit(wait=30, **EVERYTHING)))
            result = job["result"]
            fragments = [item for item in result["context"]["items"] if item["kind"] == "fragment"]
            viewer = recalling(caller.pin)
            expected = {mark for mark, source in world.sources.items() if may_see(viewer, source["scope"])}
            assert marks_in(fragments) == expected, change.__name__
            assert not marks_in(result) & world.erased
            if result["cached"]:
                hits += 1
                fresh = caller.brain.recall(headers={"Cache-Control": "no-cache"}, **EVERYTHING)
                assert content(result) == content(fresh), change.__name__
            earlier_jobs.append(job)
            if change == world.move:
                past = caller.brain.recall(**EVERYTHING, mode="history")["context"]["items"]
                moved_away = world.sources.keys() - expected
                assert not marks_in([item for item in past if item["kind"] == "fragment"]) & moved_away
    assert hits > len(changes) // 2

    purged(world.admin)
    for job in earlier_jobs:
        again = ok(service.get(f"/v1/jobs/{job['id']}"))
        items = job["result"]["context"]["items"]
        if marks_in(items) & world.erased:
            assert again["error"]["code"] == "result_erased"
        elif all(item["kind"] == "fragment" for item in items):
            assert again["result"] == job["result"]


@pytest.mark.parametrize("seed", [8, 9])
def test_a_careless_uploader_shares_doubles_loses_and_revives_nothing(brain, seed):
    """Each user has a folder and a chat export. Only a user's first upload says whose they are."""
    rng, users = random.Random(seed), ("ana", "bo")
    files, chats, erased = {user: {} for user in users}, {user: [] for user in users}, set()
    held = {user: set() for user in users}

    def new_text(user):
        held[user].add(mark := random_mark(rng))
        return f"The ledger went to {mark}."

    def add_file(user, **labels):
        name, text = f"{user}/{rng.getrandbits(32)}.md", new_text(user)
        files[user][name] = text
        upload(brain, {name: text}, **labels)

    def rename(user):
        old = rng.choice(sorted(files[user]))
        files[user][new := f"{user}/{rng.getrandbits(32)}.md"] = files[user].pop(old)
        upload(brain, {new: files[user][new]})
        ok(brain.post("files/retire", {"names": [old]}))

    def export(user, **labels):
        chats[user].append(new_text(user))
        upload(brain, {f"{user}/{rng.getrandbits(32)}/conversations.json": chatgpt(**{user: chats[user]})}, **labels)

    def erase_file(user):
        add_file(user)
        name, text = list(files[user].items())[-1]
        ok(erase(brain, "sources", name))
        erased.update(marks_in(text))

    def add_all_again(user):
        ok(send(brain, files[user], **rng.choice([{}, ALL_USERS])))

    for user in users:
        add_file(user, scope={"user_id": user})
        export(user, scope={"user_id": user})
    for slip in rng.sample([add_file, rename, export, erase_file, add_all_again] * 3, 15):
        slip(rng.choice(users))
        for user in users:
            found = brain.recall(**EVERYTHING, scope={"user_id": user}, excerpts=False)["context"]["items"]
            assert marks_in(found) == held[user] - erased, slip.__name__
        assert brain.recall(**EVERYTHING)["context"]["items"] == [], slip.__name__
        assert len(ok(brain.get("sources", kind="conversation"))["items"]) == len(users)
