"""Over random brains, scopes, tokens and links, nobody sees or changes more than a naive check allows.

Each source has a mark that stands in its ID, title, alias and text, and nowhere else. So whatever the route or the
field, a reply that holds a hidden source's mark has leaked.
"""

import json
import random
import re
from dataclasses import dataclass

import pytest

from tests.service import ALL_USERS, Brain, ok, problem

SINGLE = ("project", "user_id", "agent_id", "session_id", "environment")
LISTS = ("repositories", "areas")
NAMES = ["Harlow Quay", "Ingrid Voss", "Pellam Works", "Otto Brandt", "Sable Ridge", "Nadia Ferro", "Wexford Mill"]
SOURCES, CLAIMS, CALLERS = 18, 6, 4
MARK = re.compile(r"zq[a-z]{6}", re.IGNORECASE)


def random_scope(rng, share):
    scope = {name: rng.choice("ab") for name in SINGLE if rng.random() < share}
    return scope | {name: sorted(rng.sample("abc", rng.randint(1, 2))) for name in LISTS if rng.random() < share}


def values(scope, name):
    return set(scope[name]) if name in LISTS else {scope[name]}


def may_see(viewer, scope):
    return all(name not in scope or values(viewer, name) & values(scope, name) for name in viewer)


def recalling(viewer, for_all=()):
    """A recall that names no user sees no user's items, unless it asks for all."""
    return viewer if "user_id" in for_all else {"user_id": "nobody"} | viewer


def for_whom(scope):
    """The labels of a write that means what it says."""
    return {"scope": scope} | ({} if "user_id" in scope else ALL_USERS)


def may_change(pin, scope):
    return all(name in scope and values(scope, name) <= values(pin, name) for name in pin)


def marks_in(reply):
    return {mark.lower() for mark in MARK.findall(json.dumps(reply))}


def random_mark(rng):
    return "zq" + "".join(rng.choices("bcdfghjklmnpvwx", k=6))


def random_source(rng, mark, others):
    first, second = rng.sample(NAMES, 2)
    source = {
        "id": mark,
        "title": rng.choice([f"{first} {mark}", mark.title()]),
        **for_whom(random_scope(rng, 0.25)),
        "collection": rng.choice("ab"),
        "metadata": {"mark": mark},
    }
    text = f"{first} signed the ledger with {second} at {mark.title()} House."
    if rng.random() < 0.3:
        reply = f"The ledger of {mark} went to {rng.choice(NAMES)}."
        return source | {"messages": [{"speaker": mark.title(), "text": text}, {"speaker": "Ana", "text": reply}]}
    # A link names its target by an alias, which is the linking source's own text and no mark.
    return source | {
        "text": f"{text} See [[Room {rng.randrange(others)}]].",
        "aliases": [f"{mark} annex", f"Room {rng.randrange(others)}"],
        "relations": [{"subject": first, "relation": f"audits_{mark}", "object": rng.choice(NAMES)}],
    }


@dataclass
class Caller:
    brain: Brain
    pin: dict


@dataclass
class Claim:
    id: str
    scopes: list
    """Its own, and its supports'."""


class World:
    """A brain with random sources and pinned writers, beside a brain that has the same names in it."""

    def __init__(self, service, seed):
        self.rng = rng = random.Random(seed)
        self.admin, self.neighbour = service.new_brain(), service.new_brain()
        self.sources, self.claims = {}, {}
        for brain, count in ((self.neighbour, SOURCES // 3), (self.admin, SOURCES)):
            marks = [random_mark(rng) for _ in range(count)]
            self.sources = {mark: random_source(rng, mark, SOURCES // 2) for mark in marks}
            brain.add(*self.sources.values())
        # Half of the pins are some source's scope, so that their holders have something of their own.
        scopes = [source["scope"] for source in self.sources.values() if source["scope"]]
        pins = [rng.choice(scopes) if n % 2 else random_scope(rng, 0.4) or {"user_id": "a"} for n in range(CALLERS)]
        self.callers = [Caller(self.admin.as_token("writer", scope=pin, history=True), pin) for pin in pins]

    def propose_claims(self):
        """All on one subject, so that any two whose scopes overlap are in conflict."""
        while len(self.claims) < CLAIMS:
            mark, supports = random_mark(self.rng), self.rng.sample(list(self.sources), self.rng.randint(1, 2))
            claim = {"subject": NAMES[0], "predicate": "keeps the ledger at", "value": mark}
            claim |= {"supports": [{"source_id": id} for id in supports], **for_whom(random_scope(self.rng, 0.15))}
            stored = ok(self.admin.post("claims", claim))
            scope = {name: value for name, value in stored["scope"].items() if value}
            self.claims[mark] = Claim(stored["id"], [scope, *(self.sources[id]["scope"] for id in supports)])
        return self

    def visible(self, viewer, collection=None):
        claims = {mark for mark, claim in self.claims.items() if all(may_see(viewer, s) for s in claim.scopes)}
        return claims | {
            mark
            for mark, source in self.sources.items()
            if may_see(viewer, source["scope"]) and collection in (None, source["collection"])
        }

    def random_query(self):
        return f"Who signed with {self.rng.choice(NAMES)} at {self.rng.choice(list(self.sources)).title()} House?"

    def random_recall(self):
        rng = self.rng
        return {
            "query": self.random_query(),
            "channels": rng.choice(
                [["exact", "graph"], ["lexical", "graph"], ["exact", "lexical", "semantic", "graph"]]
            ),
            "limit": rng.choice([2, 5, 50]),
            "graph": {"hops": rng.randint(1, 3)},
            "mode": rng.choice(["investigation", "history"]),
            "collection": rng.choice([None, None, "a"]),
            "exact": rng.choice([None, {"kind": "source", "id": rng.choice(list(self.sources))}]),
            "all_projects": rng.random() < 0.3,
            "for_all": rng.choice([[], ["user_id"]]),
            "include_metadata": ["mark"],
            "iterative": {},
        }

    def check_claim_ids(self, reply, visible):
        assert {mark for mark, claim in self.claims.items() if claim.id in json.dumps(reply)} <= visible

    def check(self, result, visible, queries=1):
        continuation = (result.get("iterative") or {}).pop("continuation", None)
        assert marks_in(result) <= visible
        self.check_claim_ids(result, visible)
        items = sum(len(self.sources.get(mark, {}).get("messages", "1")) for mark in visible)
        coverage = result["coverage"]
        assert max(coverage["examined"], coverage["left_out"], result["graph"].get("neighbors") or 0) <= items * queries
        assert coverage["source_groups"] <= len(visible)
        assert coverage["withheld"] == coverage["not_indexed"] == 0
        return continuation


@pytest.fixture(scope="module", params=[1, 2, 3])
def world(service, request):
    return World(service, request.param).propose_claims()


def test_equal_recalls_in_flight_and_from_the_cache_show_each_caller_only_its_own(world):
    witnesses = hits = 0
    for _ in range(5):
        recall = world.random_recall()
        callers = [Caller(world.admin, {}), *world.callers]
        jobs = [caller.brain.submit(**recall) for caller in callers]
        for caller, job in zip(callers, jobs, strict=True):
            for result in (caller.brain.service.result(job), caller.brain.recall(**recall)):
                world.check(result, world.visible(recalling(caller.pin, recall["for_all"]), recall["collection"]))
                witnesses += sum("witness" in item for item in result["context"]["items"] if caller.pin)
                hits += result["cached"]
    assert witnesses
    assert hits


def test_a_recall_sees_exactly_what_its_pin_and_its_scope_allow(world):
    for caller in world.callers:
        for asked in ({}, random_scope(world.rng, 0.3), random_scope(world.rng, 0.3)):
            response = caller.brain.submit("ledger", channels=["lexical"], limit=50, context_bytes=65536, scope=asked)
            if any(name in caller.pin and not values(asked, name) <= values(caller.pin, name) for name in asked):
                assert problem(response)[:2] == (403, "scope_conflict")
            else:
                assert marks_in(caller.brain.service.result(response)) == world.visible(recalling(caller.pin | asked))


def test_what_is_expected_and_hidden_is_not_found_like_what_does_not_exist(world):
    told = 0
    for caller in [Caller(world.admin, {}), *world.callers] * 2:
        recall, ids = world.random_recall(), [*world.sources, "absent"]
        visible = world.visible(recalling(caller.pin, recall["for_all"]))
        *sources, message = caller.brain.recall(**recall, expect=[*ids, "2"])["expected"]
        for id, fate in zip(ids, sources, strict=True):
            assert (fate == {"id": id, "outcome": "not_found"}) == (id not in visible)
            assert marks_in(fate) <= {id}
            told += id in visible
        chats = {mark for mark in visible if "messages" in world.sources.get(mark, {})}
        assert message["source"] in chats if chats else message == {"id": "2", "outcome": "not_found"}
    assert told


def test_a_later_round_stays_in_the_first_ones_scope_and_serves_no_other_caller(world):
    for caller in [*world.callers, Caller(world.admin, {})]:
        scope = caller.pin or world.callers[0].pin
        recall = world.random_recall() | {"limit": 2, "scope": scope, "all_projects": False}
        visible = world.visible(recalling(scope, recall["for_all"]), recall["collection"])
        job = caller.brain.submit(**recall)
        continuation = world.check(caller.brain.service.result(job), visible)
        for _ in range(2):
            body = {"continuation": continuation, "followups": [world.random_query(), world.random_query()]}
            continuation = world.check(caller.brain.service.result(caller.brain.post("followups", body)), visible, 2)
        other = world.rng.choice([other for other in world.callers if other is not caller]).brain
        assert problem(other.post("followups", body))[:2] == (403, "continuation_foreign")
        assert problem(world.neighbour.post("followups", body))[:2] == (403, "continuation_foreign")
        for method in ("GET", "DELETE"):
            assert other.service.request(method, job.headers["Location"]).status_code == 404


def test_the_explorer_shows_each_caller_only_its_own_and_finds_no_path_through_the_rest(world):
    def walk(brain, route, **asked):
        return brain.service.result(brain.post(f"graphs/{route}?wait=30", ALL_USERS | asked | {"graphml": True}))

    def drawn(view):
        return view["start"], view["vertices"], view["edges"], view["paths"], view["partial"]

    # The admin goes first, so that the cache holds every answer at its widest.
    start, end = world.rng.sample(NAMES, 2)
    paths = 0
    for caller in [Caller(world.admin, {}), *world.callers]:
        brain, visible = caller.brain, world.visible(caller.pin)
        overview = walk(brain, "views", max_vertices=500)
        assert marks_in(overview) >= visible & world.sources.keys()
        around = walk(brain, "views", start=[start], hops=8, max_vertices=500, mode="history")
        between = walk(brain, "paths", start=start, end=end, limit=20)
        paths += len(between["paths"]) if caller.pin else 0
        for view in (overview, around, between):
            assert marks_in(view) <= visible
            world.check_claim_ids(view, visible)
            shown = {vertex["id"] for vertex in view["vertices"]}
            assert {edge[side] for edge in view["edges"] for side in ("start", "end")} <= shown
            assert {vertex for path in view["paths"] for vertex in path["vertices"]} <= shown
        assert marks_in(walk(brain, "views", collection="a")) <= world.visible(caller.pin, "a")

        assert marks_in(walk(brain, "views", max_vertices=500, for_all=[])) <= world.visible(recalling(caller.pin))

        absent = drawn(walk(brain, "views", start=["absent"]))
        hidden = sorted(world.sources.keys() - visible)[:2]
        hidden += [world.claims[mark].id for mark in sorted(world.claims.keys() - visible)[:1]]
        for name in hidden:
            assert drawn(walk(brain, "views", start=[name])) == absent
            assert walk(brain, "paths", start=start, end=name)["paths"] == []
    assert paths


def test_what_is_hidden_is_not_counted_and_answers_as_what_does_not_exist(world):
    def answers(brain, id):
        replies = [
            brain.get(f"sources/{id}"),
            brain.get(f"versions/{id}"),
            brain.post("evidence", {"source_id": id, "bytes": [0, 10_000]}),
            brain.post(f"sources/{id}/retire", {}),
            brain.post("claims", {"subject": "a", "predicate": "b", "value": "c", "supports": [{"source_id": id}]}),
            brain.service.delete(brain.url("sources", id)),
            brain.service.delete(brain.url("messages", "1"), params={"source_id": id}),
        ]
        return [(reply.status_code, reply.text) for reply in replies]

    for caller in world.callers:
        brain, visible = caller.brain, world.visible(caller.pin)
        sources, claims, status = ok(brain.get("sources")), ok(brain.get("claims")), ok(brain.get("status"))
        assert marks_in([sources, claims]) == visible
        world.check_claim_ids(claims, visible)
        assert (status["sources"], status["claims"]) == (len(sources["items"]), len(claims["items"]))
        for mark in world.claims.keys() - visible:
            assert problem(brain.get(f"claims/{world.claims[mark].id}"))[:2] == (404, "claim_not_found")
        world.check(brain.recall(limit=50, **ALL_USERS), visible)
        absent = answers(brain, "absent")
        for mark in sorted(world.sources.keys() - visible)[:4]:
            assert answers(brain, mark) == absent
        assert answers(Brain(brain.service, world.neighbour.name), "a") == answers(Brain(brain.service, "absent"), "a")


@pytest.mark.parametrize("seed", [4, 5])
def test_no_write_reaches_outside_its_tokens_scope(service, seed):
    world = World(service, seed)
    rng, admin = world.rng, world.admin
    changes = 0

    def stored():
        return {source["id"]: source for source in ok(admin.get("sources"))["items"]}

    for caller in world.callers:
        brain, before = caller.brain, stored()
        for id in [*before, f"new-{brain.token_id}"]:
            scope = rng.choice([{}, {}, random_scope(rng, 0.2), world.sources.get(id, {}).get("scope", {})])
            sent = {"id": id, "text": "Overwritten.", **for_whom(scope)}
            match rng.randrange(5):
                case 0:
                    reply = brain.post("sources?wait=30", {"sources": [sent]})
                case 1:
                    reply = brain.post(
                        f"sources/{id}/messages?wait=30", {"messages": [{"text": "More."}], **for_whom(scope)}
                    )
                case 2:
                    reply = brain.post(f"sources/{id}/retire", {})
                case 3:
                    reply = brain.service.delete(brain.url("messages", "1"), params={"source_id": id})
                case _:
                    reply = brain.service.delete(brain.url("sources", id))
            assert reply.status_code < 500
            if reply.status_code == 202:
                brain.service.result(reply)
        brain.service.delete(brain.url("users", rng.choice("ab")))
        after = stored()
        for id in before.keys() | after.keys():
            if before.get(id) != after.get(id):
                changes += 1
                for source in filter(None, (before.get(id), after.get(id))):
                    assert may_change(caller.pin, {name: value for name, value in source["scope"].items() if value}), id
    assert changes
