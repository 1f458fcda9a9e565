import gzip
import json
import secrets

import httpx
import pytest

from tests.memory import change, erase, now, propose, purged, review, span
from tests.service import ALL_USERS, Brain, cited, ok, problem
from tests.stack import wait_for

RUNBOOK = {
    "id": "ops/runbook.md",
    "title": "Vault runbook",
    "text": "# Ports\n\nVault listens on port 8200.\n\n# People\n\nThe Kestrel Team signs off on Vault changes.",
    "collection": "ops",
    "metadata": {"team": "infra"},
    "aliases": ["Secrets store"],
    "relations": [{"subject": "Vault", "relation": "owned_by", "object": "Kestrel Team"}],
}
TEAM = {"id": "kestrel", "title": "Kestrel Team", "text": "The Kestrel Team is led by Imogen Achebe. 🦅"}
CODE = {
    "path": "vault.py",
    "text": "def port():\n    return 8200\n\n\ndef unseal():\n    return port()\n",
    "symbols": [
        {"name": "port", "kind": "function", "lines": [1, 2]},
        {
            "name": "unseal",
            "kind": "function",
            "lines": [5, 6],
            "relations": [{"relation": "calls", "line": 6, "path": "vault.py", "symbol": "port"}],
        },
    ],
}


@pytest.fixture(scope="module")
def original(service):
    brain = service.new_brain()
    brain.add({"id": "gone", "text": "Vault once leaked."}, RUNBOOK, TEAM, {"id": "old", "text": "Vault is new."})
    brain.append("chat", {"id": "m1", "speaker": "Ana", "text": "Who unseals Vault?"}, scope={"user_id": "u1"})
    brain.append("chat", {"id": "m2", "speaker": "Bo", "text": "Imogen Achebe does."}, scope={"user_id": "u1"})
    service.result(brain.post("repositories/vault/snapshots?wait=30", {"revision": "r1", "files": [CODE]} | ALL_USERS))
    ok(brain.post("environments/prod/manifests", {"snapshots": [{"repository": "vault"}]}))
    ok(service.put(brain.url("tasks", "audit"), json={"scope": {"project": "atlas"}}))
    port = review(
        brain,
        ok(
            propose(
                brain, "Vault|listens on|8200", span(RUNBOOK, "port 8200"), {"code": "vault:vault.py#port"}, **ALL_USERS
            )
        ),
    )
    brain.midway = now()
    ok(change(brain, port, "operational", state="verified", environments=["prod"]))
    review(
        brain, ok(propose(brain, "Kestrel Team|is led by|Imogen", span(TEAM, "led by Imogen"), **ALL_USERS)), "rejected"
    )
    brain.add(RUNBOOK | {"text": RUNBOOK["text"] + " Always."} | ALL_USERS)
    ok(brain.post("sources/old/retire", {}))
    ok(erase(brain, "sources", "gone"))
    return brain


@pytest.fixture(scope="module")
def archive(original):
    response = original.get("export")
    assert response.status_code == 200, response.text
    return response.content


@pytest.fixture
def target(service):
    return Brain(service, f"test-{secrets.token_hex(6)}")


def send(brain, archive, **options):
    return brain.service.post(f"{brain.path}/import?wait=60", content=archive, **options)


def edited(archive, type, edit):
    """With the first record of a type changed, and all else in order."""
    records = [json.loads(line) for line in gzip.decompress(archive).splitlines()]
    next(record for record in records if record["type"] == type).update(edit)
    return packed(records)


def packed(records):
    return gzip.compress("\n".join(map(json.dumps, records)).encode())


def test_a_round_trip_gives_the_same_answers(original, archive, target):
    imported = target.service.result(send(target, archive))
    assert not any(imported.pop("erased").values())
    assert imported == {"sources": 4, "claims": 2, "snapshots": 1, "items": imported["items"], "embedded": 0}
    assert b"leaked" not in gzip.decompress(archive)

    purged(original)
    times = [{}, {"knowledge_at": original.midway}]
    modes = [{"mode": mode} for mode in ("investigation", "history", "strict_accepted")]
    modes += [{"mode": "strict_operational", "scope": {"environment": "prod"}}, {"metadata": {"team": "infra"}}]
    for query in ("who leads the team that signs off on Vault?", "what does unseal call for the port"):
        for options in (
            mode | time | {"reference_time": original.midway} | ALL_USERS for mode in modes for time in times
        ):
            before, after = (brain.recall(query, **options) for brain in (original, target))
            assert [after[name] for name in ("context", "coverage", "graph")] == [
                before[name] for name in ("context", "coverage", "graph")
            ]
    for path in ("sources", "claims", "tasks", "repositories", "environments", "sources/chat"):
        assert ok(target.get(path)) == ok(original.get(path))


def test_an_imported_brain_goes_on_as_the_original_would(archive, target):
    target.service.result(send(target, archive))

    assert target.add(TEAM | ALL_USERS)[0]["outcome"] == "unchanged"
    assert problem(propose(target, "Kestrel Team|is led by|Imogen", "kestrel", **ALL_USERS))[1] == "claim_rejected"
    target.add(RUNBOOK | {"text": "Vault listens on port 9200."} | ALL_USERS)
    assert len(ok(target.get("claims", freshness="needs_verification"))["items"]) == 1
    ok(erase(target, "users", "u1"))
    assert "m1" not in cited(target.recall("Who unseals Vault?", mode="history", **ALL_USERS))


def test_the_first_format_is_still_read_and_what_was_not_yet_indexed_is_then_indexed(target):
    header = {"format": "recallq-archive", "version": 1, "epoch": 0, "language": "english", "require_scope": []}
    version = {"version": 1, "base": 1, "digest": "", "text_digest": "", "text": "The vault is blue.", "size": 18}
    records = [
        {"type": "header", **header, "embedding": "default", "dimension": 384},
        {"type": "source", "id": 7, "key": "a", "named": True, "latest": 1, "settled": 0},
        {"type": "version", "source_id": 7, **version, "written_at": "2026-01-01T00:00:00Z"},
        {"type": "end", "records": 2},
    ]

    target.service.result(send(target, packed(records)))

    assert wait_for(lambda: cited(target.recall("vault"))) == ["a"]


@pytest.mark.parametrize(
    ("damage", "code"),
    [
        (lambda archive: b"", "not_an_archive"),
        (gzip.decompress, "not_an_archive"),
        (lambda archive: gzip.compress(b"[1, 2]"), "not_an_archive"),
        (lambda archive: archive[:-3], "archive_damaged"),
        (lambda archive: archive[:900] + bytes([archive[900] ^ 1]) + archive[901:], "archive_damaged"),
        (lambda archive: archive + b"more", "archive_damaged"),
        (lambda archive: gzip.compress(gzip.decompress(archive).rsplit(b"\n", 2)[0]), "archive_damaged"),
        (lambda archive: gzip.compress(gzip.decompress(archive)[:2000] + b" " * 2**27, 1), "archive_damaged"),
        (lambda archive: edited(archive, "header", {"version": 4}), "archive_version"),
        (lambda archive: edited(archive, "header", {"embedding": "elsewhere"}), "embedding_unlisted"),
        (lambda archive: edited(archive, "item", {"brain_id": 1}), "archive_damaged"),
        (lambda archive: edited(archive, "item", {"scope": {"user_id": ["u1"]}}), "archive_damaged"),
    ],
)
def test_a_damaged_archive_is_refused_before_a_brain_is_made(archive, target, damage, code):
    assert problem(send(target, damage(archive)))[:2] == (422, code)
    assert target.service.get(target.path).status_code == 404


@pytest.mark.parametrize(
    ("type", "edit"),
    [
        ("item", {"source_id": 10**12}),
        ("item", {"vector": "AAAA"}),
        ("item", {"recorded": {"relations": [1]}}),
        ("message", {"text": "\x00"}),
        ("source", {"latest": 9}),
        ("file", {"file": {"path": "../x", "text": "x"}}),
        ("support", {"version": 9}),
        ("cited_item", {"item_id": 10**6}),
    ],
)
def test_an_archive_whose_records_do_not_fit_leaves_the_brain_empty(archive, brain, type, edit):
    job = brain.service.ended(ok(send(brain, edited(archive, type, edit))))

    assert job["error"]["code"] == "archive_damaged"
    status = ok(brain.get("status"))
    assert (status["epoch"], status["sources"], ok(brain.get("repositories"))["items"]) == (0, 0, [])


def test_only_an_unpinned_admin_moves_a_brain_and_only_into_an_empty_one(original, archive, target):
    for refused in (original.as_token("writer"), original.as_token("admin", scope={"user_id": "u1"})):
        assert (refused.get("export").status_code, send(refused, archive).status_code) == (403, 403)
    assert send(Brain(original.as_token("admin").service, target.name), archive).status_code == 404
    assert problem(send(original, archive))[:2] == (409, "brain_not_empty")
    first, again = (ok(send(target, archive, headers={"Idempotency-Key": target.name})) for _ in range(2))
    assert first["id"] == again["id"]


def test_a_large_archive_moves_in_parts_and_an_erasure_cuts_its_export_short(brain, target):
    # It does not compress, so it outgrows every buffer on the way.
    brain.add(
        *({"id": f"s{n}", "text": "Same.", "metadata": {"pad": secrets.token_urlsafe(12_000)}} for n in range(1000))
    )
    assert target.service.result(send(target, brain.get("export").content))["sources"] == 1000

    with brain.service.stream("GET", f"{brain.path}/export") as response:
        ok(erase(brain, "sources", "s999"))
        with pytest.raises(httpx.RemoteProtocolError):
            response.read()
    for each in (brain, target):
        ok(each.service.delete(each.path))
