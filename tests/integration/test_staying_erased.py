"""What was erased does not come back with a later write, an upload or an import."""

import gzip
import json
import secrets
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import psycopg
import pytest

from tests.memory import erase, propose, purged
from tests.service import Brain, ok, problem
from tests.stack import clean_environment, wait_for

ANA, BEN = {"scope": {"user_id": "ana"}}, {"scope": {"user_id": "ben"}}
DIARY = {"id": "diary", "text": "Ana keeps bees on the roof."}
CODE = {"revision": "r1", "files": [{"path": "a.py", "text": "PORT = 1\n"}]}


@pytest.fixture
def database(stack):
    with psycopg.connect(stack.database_url, autocommit=True) as connection:
        yield connection


def upload(brain, files, **labels):
    parts = [("file", item) for item in files.items()]
    sent = brain.service.post(f"{brain.path}/files?wait=30", files=parts, data={"labels": json.dumps(labels)})
    return {file["name"]: file for file in brain.service.result(sent)["files"]}


def held(brain):
    """Each source's text, or the texts of its messages."""
    ids = [source["id"] for source in ok(brain.get("sources"))["items"]]
    sources = [ok(brain.service.get(brain.url("sources", id))) for id in ids]
    return {source["id"]: source["text"] or [m["text"] for m in source["messages"]] for source in sources}


def whatsapp(*texts):
    return "".join(f"[25/03/2024, 09:0{minute}:00] Ana: {text}\n" for minute, text in enumerate(texts))


def chatgpt(**chats):
    def chat(id, text):
        message = {
            "id": f"{id}-1",
            "author": {"role": "user"},
            "create_time": 1.7e9,
            "content": {"content_type": "text", "parts": [text]},
        }
        node = {"id": "n", "message": message, "parent": None, "children": []}
        return {"conversation_id": id, "title": id, "mapping": {"n": node}, "current_node": "n"}

    return json.dumps([chat(id, text) for id, text in chats.items()])


def message_id(brain, source, text):
    return next(m["id"] for m in ok(brain.service.get(brain.url("sources", source)))["messages"] if m["text"] == text)


def imported(service, archive, **params):
    brain = Brain(service, f"test-{secrets.token_hex(6)}")
    return brain, service.result(service.post(f"{brain.path}/import", content=archive, params={"wait": 30, **params}))


def as_version_2(archive):
    header, *records, _ = map(json.loads, gzip.decompress(archive).splitlines())
    del header["erasure_key"]
    lines = [header | {"version": 2}, *records, {"type": "end", "records": len(records)}]
    return gzip.compress("".join(f"{json.dumps(line)}\n" for line in lines).encode())


def forget_log(database, brain):
    """Leave the brain as a release without the log would have."""
    first_epoch = "(SELECT min(at) FROM epochs WHERE brain_id = brains.id)"
    database.execute(
        f"UPDATE brains SET erasure_key = derived_erasure_key({first_epoch}) WHERE name = %s", [brain.name]
    )
    database.execute("DELETE FROM erasures WHERE brain_id = (SELECT id FROM brains WHERE name = %s)", [brain.name])


def test_an_erased_users_files_stay_out_when_edited_or_renamed_until_they_are_revived(brain):
    upload(brain, {"ana/a.md": "Bees", "ana/b.md": "Wasps"}, **ANA)
    ok(erase(brain, "users", "ana"))
    again = upload(brain, {"ana/a.md": "Bees, edited", "renamed.md": "Wasps", "new.md": "Moths"}, for_all=["user_id"])
    assert [report["code"] for report in again.values()] == ["erased", "erased", None]
    assert upload(brain, {"ana/b.md": "Wasps"}, **ANA)["ana/b.md"]["code"] == "erased"
    upload(brain, {"ben/b.md": "Wasps"}, **BEN)
    upload(brain, {"ana/a.md": "Bees"}, revive=True, **ANA)
    assert upload(brain, {"ana/a.md": "Bees"}, **ANA)["ana/a.md"]["outcome"] == "unchanged"
    assert held(brain) == {"ana/a.md": "Bees", "ben/b.md": "Wasps", "new.md": "Moths"}


def test_erasing_a_copy_leaves_its_twin_alone(brain):
    upload(brain, {"a.md": "Bees", "copy.md": "Bees"})
    ok(erase(brain, "sources", "copy.md"))
    again = upload(brain, {"a.md": "Bees", "copy.md": "Bees"})
    assert [report["outcome"] for report in again.values()] == ["unchanged", "refused"]


@pytest.mark.parametrize("name", ["conversations.json", "later/conversations.json"])
def test_an_erased_chat_stays_out_of_a_newer_export(brain, name):
    upload(brain, {"conversations.json": chatgpt(one="My rash is back.", two="Plan a walk.")})
    ok(erase(brain, "sources", "conversations.json#one"))
    report = upload(
        brain, {name: chatgpt(one="My rash is back, and worse.", two="Plan a walk.", three="Name a moth.")}
    )[name]
    assert "1 of its sources stayed out" in " ".join(report["warnings"])
    assert {text for texts in held(brain).values() for text in texts} == {"Plan a walk.", "Name a moth."}


@pytest.mark.parametrize("is_logged", [True, False])
def test_an_erased_message_stays_out_of_a_longer_export(brain, database, is_logged):
    upload(brain, {"chat.txt": whatsapp("Hello", "The code is 4711", "Thanks")})
    ok(erase(brain, "messages", message_id(brain, "chat.txt", "The code is 4711"), source_id="chat.txt"))
    if not is_logged:
        forget_log(database, brain)
    for more in (["Bye"], ["Bye", "Again"]):
        report = upload(brain, {"chat.txt": whatsapp("Hello", "The code is 4711", "Thanks", *more)})["chat.txt"]
        assert "1 of its messages stayed out" in " ".join(report["warnings"])
        assert held(brain) == {"chat.txt": ["Hello", "Thanks", *more]}


def test_a_batch_loses_only_what_was_erased_and_says_so(brain):
    brain.add(DIARY)
    ok(erase(brain, "sources", "diary"))
    assert problem(brain.post("sources", {"sources": [DIARY]})) == (409, "erased", "sources")
    job = brain.service.ended(ok(brain.post("sources", {"sources": [{"id": "new", "text": "Moths"}, DIARY]})))
    assert [written["id"] for written in job["result"]["sources"]] == ["new"]
    assert job["warnings"][0].startswith("`sources[1]`: it was erased")
    assert brain.add(DIARY | {"text": "The ID is free."})[0]["version"] == 1
    assert problem(brain.post("sources", {"sources": [DIARY]}))[1] == "erased"
    assert brain.add(DIARY | {"revive": True})[0]["outcome"] == "updated"


def test_an_erased_user_may_say_the_same_again_but_a_history_that_is_sent_again_stays_out(brain):
    old = {"id": "m1", "text": "Hello"}
    brain.append("chat", old, **ANA)
    ok(erase(brain, "users", "ana"))
    assert problem(brain.post("sources/chat/messages", {"messages": [old], **ANA})) == (409, "erased", "messages")
    brain.append("chat", old, {"id": "m2", "text": "I am back"}, **ANA)
    brain.append("chat", {"text": "Hello"}, **ANA)
    assert held(brain) == {"chat": ["I am back", "Hello"]}


def test_a_write_that_waits_behind_an_erasure_does_not_undo_it(brain, stack, database):
    brain.add(DIARY)

    def waiting():
        return database.execute("SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock'").rowcount

    with ThreadPoolExecutor() as pool, psycopg.connect(stack.database_url) as holder:
        own = "brain_id = (SELECT id FROM brains WHERE name = %s)"
        holder.execute(f"SELECT FROM sources WHERE {own} FOR UPDATE", [brain.name])
        erasure = pool.submit(erase, brain, "sources", "diary")
        wait_for(lambda: waiting() >= 1)
        write = pool.submit(brain.post, "sources", {"sources": [DIARY]})
        wait_for(lambda: waiting() >= 2)
    ok(erasure.result())
    assert problem(write.result())[1] == "being_erased"
    assert held(brain) == {}


@pytest.mark.parametrize("is_logged", [True, False])
def test_an_older_archive_imports_without_what_was_erased_since(service, brain, database, is_logged):
    brain.add({"id": "kept", "text": "Vault listens on port 8200."}, {"id": "gone", "text": "Vault once leaked."})
    brain.append("chat", {"id": "m1", "text": "Hello"}, {"id": "m2", "text": "The code is 4711"})
    claim = ok(propose(brain, "Vault|listens on|8200", "kept"))
    service.result(brain.post("repositories/vault/snapshots?wait=30", CODE))
    brain.add(DIARY | ANA)
    archive = brain.get("export").content
    for collection, id in [("sources", "gone"), ("users", "ana"), ("claims", claim["id"]), ("repositories", "vault")]:
        ok(erase(brain, collection, id))
    ok(erase(brain, "messages", "m2", source_id="chat"))
    left = held(brain)
    if is_logged:
        ok(service.delete(brain.path))
    else:
        forget_log(database, brain)
        archive = as_version_2(archive)

    copy, result = imported(service, archive)
    assert held(copy) == left
    assert [result["erased"][name] for name in ("sources", "messages", "claims", "snapshots")] == [2, 1, 1, 1]
    assert problem(copy.post("sources", {"sources": [DIARY | ANA]}))[1] == "erased"
    purged(copy)
    assert b"4711" not in gzip.decompress(copy.get("export").content)
    assert held(imported(service, archive, revive=True)[0]).keys() == {"kept", "gone", "chat", "diary"}


def test_an_archive_carries_the_log_and_what_a_user_said_after_their_erasure(service, brain, database):
    brain.add(DIARY | ANA)
    ok(erase(brain, "users", "ana"))
    brain.add({"id": "later", "text": "Ana is back."} | ANA)
    archive = brain.get("export").content
    forget_log(database, brain)
    copy, _ = imported(service, archive)
    assert held(copy) == {"later": "Ana is back."}
    assert problem(copy.post("sources", {"sources": [DIARY | ANA]}))[1] == "erased"


def test_the_log_names_nothing_and_only_a_fleet_admin_reads_it(service, brain, database):
    [(before,)] = database.execute("SELECT coalesce(max(id), 0) FROM erasures")
    brain.add(DIARY | ANA)
    theirs, admin = brain.as_token(**ANA), brain.as_token("admin")
    ok(erase(brain, "users", "ana"))
    log = service.get("/v1/erasures", params={"after": before})
    assert [entry["kind"] for entry in ok(log)["items"]] == ["user", "source", "text", "token"]
    assert theirs.token_id in log.text
    assert not [word for word in ("ana", "diary", "bees", brain.name) if word in log.text]
    assert admin.service.get("/v1/erasures").status_code == 403


def test_an_uploads_name_goes_with_the_user_whom_its_records_name(brain, database):
    brain.add({"id": "taken", "text": "Wasps"} | BEN)
    files = {
        "ana-notes.json": json.dumps([DIARY | ANA]),
        "ana-refused.json": json.dumps([DIARY | ANA | {"id": "taken"}]),
    }
    assert [report["outcome"] for report in upload(brain, files).values()] == ["created", "refused"]
    ok(erase(brain, "users", "ana"))
    assert not database.execute("SELECT FROM uploads WHERE name = ANY(%s)", [list(files)]).rowcount


def test_a_refused_uploads_name_goes_when_it_expires(brain, database):
    name, soon = f"{secrets.token_hex(6)}.pdf", datetime.now(UTC) + timedelta(seconds=3)
    parts = {"files": [("file", (name, "no PDF"))], "data": {"labels": json.dumps({"expires_at": soon.isoformat()})}}
    ok(brain.service.post(f"{brain.path}/files", **parts))
    wait_for(lambda: not database.execute("SELECT FROM uploads WHERE name = %s", [name]).rowcount, "its name to go")


def test_recallq_add_skips_an_erased_users_files_until_it_is_told_to_revive_them(stack, brain, tmp_path):
    def recallq(*arguments):
        env = clean_environment() | {"RECALLQ_URL": stack.url, "RECALLQ_TOKEN": stack.token}
        argv = [sys.executable, "-m", "recallq", *arguments, "--brain", brain.name]
        return subprocess.run(
            argv, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=True
        ).stdout

    (folder := tmp_path / "ana").mkdir()
    (folder / "a.md").write_text("Bees")
    recallq("add", folder, "--user-id", "ana")
    recallq("erase", "user", "ana", "--yes")
    assert "was erased earlier" in recallq("add", folder)
    assert held(brain) == {}
    recallq("add", folder, "--user-id", "ana", "--revive")
    assert held(brain) == {"ana/a.md": "Bees"}


def test_erased_code_is_published_again_only_on_purpose(service, brain):
    def publish(**changes):
        return brain.post("repositories/vault/snapshots?wait=30", CODE | changes)

    first = service.result(publish())
    service.result(publish(revision="later"))
    ok(service.delete(f"{brain.path}/repositories/vault/snapshots/{first['id']}"))
    assert problem(publish())[:2] == (409, "erased")
    ok(erase(brain, "repositories", "vault"))
    assert problem(publish(revision="latest"))[:2] == (409, "erased")
    service.result(publish(revision="latest", revive=True))
    assert service.result(publish(revision="next"))["revision"] == "next"


def test_an_erased_users_code_is_published_again_only_on_purpose_or_by_another_user(service, brain):
    def publish(**changes):
        return brain.post("repositories/vault/snapshots?wait=30", CODE | changes)

    service.result(publish(**ANA))
    ok(erase(brain, "users", "ana"))
    for again in (publish(**ANA), publish(revision="later", **ANA), publish()):
        assert problem(again)[:2] == (409, "erased")
    service.result(publish(**BEN))
    assert problem(publish(**ANA))[:2] == (409, "erased")
    service.result(publish(revive=True, **ANA))
