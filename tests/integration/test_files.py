import json
import subprocess
import sys

import psycopg
import pytest

from recallq import Client
from tests.documents import pdf
from tests.service import cited, ok, problem
from tests.stack import clean_environment, wait_for
from tests.uploading import send, states, upload


def lines(*records):
    return "\n".join(map(json.dumps, records))


def count(stack, brain, rows):
    with psycopg.connect(stack.database_url) as connection:
        query = f"SELECT count(*) FROM {rows} AND brain_id = (SELECT id FROM brains WHERE name = %s)"
        return connection.execute(query, [brain.name]).fetchone()[0]


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "notes"
    (root / "ops").mkdir(parents=True)
    (root / "ops/vault.md").write_text("# Vault\n\nAna signs off on changes.\n")
    (root / "bikes.txt").write_text("Bicycles go in the rack.\n")
    return root


def test_an_item_cites_its_page_and_a_bad_file_holds_up_no_other(stack, brain):
    manual = pdf([(700, 10, "The fire drill is in May.")], [(700, 10, "The boiler is serviced by Okafor.")])
    files = upload(
        brain,
        {"scan.pdf": pdf(None), "a/manual.pdf": manual, "nul.txt": b"Fixed width. " * 20 + b"\0"},
        collection="ops",
    )
    assert [(file["outcome"], file["code"]) for file in files.values()] == [
        ("refused", "scanned_file"),
        ("created", None),
        ("created", None),
    ]
    assert "U+FFFD" in files["nul.txt"]["warnings"][0]
    item = brain.recall("who services the boiler?", collection="ops")["context"]["items"][0]
    assert (item["source"]["id"], item["source"]["page"]) == ("a/manual.pdf", 2)
    retained = ok(brain.service.get(brain.url("sources", "a/manual.pdf")))["text"]
    assert retained.encode()[slice(*item["source"]["bytes"])].decode() == item["text"]
    assert count(stack, brain, "uploads WHERE content IS NOT NULL") == 0


def test_add_sends_again_what_an_older_reader_read_and_only_once(stack, brain, folder, add):
    def uploads():
        assert add(folder)[0] == 0
        return count(stack, brain, "uploads WHERE true")

    assert (uploads(), uploads()) == (2, 2)
    with psycopg.connect(stack.database_url) as connection:  # as an earlier reader left it
        connection.execute(
            "UPDATE file_sources SET reader = 1 "
            "WHERE file = 'notes/bikes.txt' AND brain_id = (SELECT id FROM brains WHERE name = %s)",
            [brain.name],
        )
    assert (uploads(), uploads()) == (3, 3)


def test_front_matter_finds_every_part_of_its_note_and_is_never_quoted(brain):
    upload(brain, {"care.md": "---\ntags: [sourdough]\n---\n# Feed\n\nDaily.\n\n# Store\n\nCold.", "tax.md": "Pay."})
    items = brain.recall("sourdough", channels=["lexical"])["context"]["items"]
    assert sorted(item["text"] for item in items) == ["Cold.", "Daily."]


def test_a_file_gives_up_the_sources_that_it_no_longer_holds_and_takes_no_other_files(brain):
    one, two = {"id": "1", "text": "One"}, {"id": "2", "text": "Two"}
    upload(brain, {"a.jsonl": lines(one, two), "note.md": "Text"})
    files = upload(brain, {"a.jsonl": lines(one), "b.jsonl": lines(one | {"text": "Other"}), "note.md": ""})
    assert [file["code"] or file["outcome"] for file in files.values()] == ["updated", "id_taken", "empty_file"]
    assert states(brain) == {"1": "searchable", "2": "retired", "note.md": "retired"}


def test_a_file_cannot_reach_past_its_uploaders_scope(brain):
    upload(brain, {"theirs.md": "Theirs"}, scope={"user_id": "u2"})
    pinned = brain.as_token("writer", scope={"user_id": "u1"})
    wide = lines({"text": "Wide", "scope": {"user_id": "u2"}})
    files = upload(pinned, {"theirs.md": "Mine now", "wide.jsonl": wide, "mine.md": "Mine"})
    assert [file["code"] for file in files.values()] == ["source_scope_conflict", "scope_conflict", None]
    assert [file["name"] for file in ok(pinned.get("files"))["items"]] == ["mine.md"]
    assert ok(pinned.post("files/retire", {"names": ["theirs.md", "mine.md"]})) == {"names": ["mine.md"]}
    upload(pinned, {"theirs.md": ""})
    assert states(brain) == {"mine.md": "retired", "theirs.md": "searchable"}
    assert problem(send(brain.as_token("reader"), {"a.md": "Text"}))[0] == 403


def test_a_bad_form_is_refused_whole_by_its_field(service, brain):
    path = f"{brain.path}/files"
    assert problem(send(brain, {"a.md": "Text"}, colection="x")) == (422, "unknown_field", "labels.colection")
    assert problem(send(brain, {"a.md": "Text", "b" * 600: "Text"})) == (422, "limit_exceeded", "file[1].filename")
    assert problem(send(brain, {f"{n}.md": "x" for n in range(1002)})) == (422, "limit_exceeded", "file")
    assert problem(send(brain, {"a.md": bytes((64 << 20) + 1)}))[:2] == (413, "request_too_large")
    assert problem(service.post(path, files={"files": ("a.md", "Text")})) == (422, "unknown_field", "files")
    assert problem(service.post(path, content="Text"))[0] == 415
    cut = '--b\r\nContent-Disposition: form-data; name="file"; filename="a.md"\r\n\r\nTe'
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    assert problem(service.post(path, content=cut, headers=headers))[:2] == (400, "malformed_form")
    assert problem(send(service.new_brain(require_scope=["user_id"]), {"a.md": "Text"}))[1] == "scope_required"
    assert states(brain) == {}


def test_an_upload_sent_again_with_its_key_is_the_same_job(brain):
    key = {"Idempotency-Key": brain.name}
    assert ok(send(brain, {"a.md": "Text"}, key))["id"] == ok(send(brain, {"a.md": "Text"}, key))["id"]
    assert problem(send(brain, {"a.md": "Other"}, key))[1] == "idempotency_key_reused"


def test_the_client_keeps_any_name(stack, brain):
    names = ['say "hi"; 100%22.md', "back\\slash/Köln 東京.md"]
    with Client(stack.url, stack.token, brain=brain.name) as client:
        assert [source.id for source in client.upload(dict.fromkeys(names, b"Text")).sources] == names


def test_add_sends_only_what_changed_and_names_what_it_left(stack, brain, folder, add):
    (folder / ".env").write_text("A=1")
    (folder / "token.txt").write_text("ghp_" + "aB3dE6" * 6)
    (folder / "photo.jpg").write_bytes(b"\xff\xd8")
    (folder / "cut\x1b[2J.pdf").write_bytes(b"%PDF-1.4")
    code, said = add(folder, "--metadata", "team=infra", "--project", "atlas")
    assert code == 1
    assert "Skipped (looks like a secret): notes/.env\n" in said
    assert "Skipped (seems to hold a GitHub token. --allow-secrets adds it.): notes/token.txt\n" in said
    assert "Failed: notes/cut%1B[2J.pdf: is damaged" in said
    assert "2 added, 3 skipped, 1 failed." in said
    found = brain.recall("who signs off?", metadata={"team": "infra"}, scope={"project": "atlas"})
    assert cited(found)[0] == "notes/ops/vault.md"

    (folder / "cut\x1b[2J.pdf").unlink()
    uploaded = count(stack, brain, "uploads WHERE name <> 'notes/token.txt'")
    code, said = add(folder, folder / "bikes.txt", "--metadata", "team=infra", "--project", "atlas")
    assert (code, said.splitlines()[-1]) == (0, "2 unchanged, 3 skipped.")
    assert count(stack, brain, "uploads WHERE name <> 'notes/token.txt'") == uploaded
    assert "2 updated" in add(folder, "--metadata", "team=web")[1]


def test_sync_retires_what_left_its_root_and_nothing_else(brain, folder, add):
    brain.add({"id": "notes/by-hand", "text": "Written through the API."})
    add(folder)
    add(folder / "bikes.txt", "--name", "notes-old")
    (folder / "bikes.txt").rename(folder.parent / "bikes.txt")
    assert "retired" not in add(folder)[1]
    assert add(folder, "--sync") == (0, "Retired notes/bikes.txt\n1 unchanged, 1 retired.\n")
    assert [name for name, state in states(brain).items() if state == "retired"] == ["notes/bikes.txt"]
    (folder.parent / "bikes.txt").rename(folder / "bikes.txt")
    add(folder, "--sync")
    assert set(states(brain).values()) == {"searchable"}


def test_add_mends_a_source_that_was_changed_by_other_means(brain, folder, add):
    add(folder)
    brain.add({"id": "notes/bikes.txt", "text": "Overwritten."})
    assert add(folder) == (0, "1 updated, 1 unchanged.\n")


def test_add_refuses_paths_that_are_missing_or_would_share_ids(folder, add, tmp_path):
    (tmp_path / "other/notes").mkdir(parents=True)
    assert add(folder, tmp_path / "gone")[0] == 2
    code, said = add(folder, tmp_path / "other/notes")
    assert code == 2
    assert "--name" in said


def test_watch_keeps_going(stack, brain, folder):
    env = clean_environment() | {"RECALLQ_URL": stack.url, "RECALLQ_TOKEN": stack.token}
    command = [sys.executable, "-m", "recallq", "add", folder, "--watch", "--sync", "--brain", brain.name]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as watching:
        try:
            assert watching.stdout.readline() == "2 added.\n"
            (folder / "bikes.txt").rename(folder / "ops/cycles.txt")
            wanted = {"notes/bikes.txt": "retired", "notes/ops/cycles.txt": "searchable"}
            wait_for(lambda: wanted.items() <= states(brain).items(), "the move", interval=0.2)
        finally:
            watching.kill()


def test_a_file_whose_vectors_never_came_is_not_skipped_and_gets_them(stack, brain, folder, add):
    add(folder)
    # What a job leaves if it is cancelled between the words and the vectors.
    unembed = """
        WITH listed AS (
            INSERT INTO unembedded (brain_id, item_id, source_id)
            SELECT brain_id, i.id, source_id FROM items i JOIN brains b ON b.id = brain_id
            WHERE b.name = %(name)s AND source_key LIKE '%%bikes.txt'
        )
        DELETE FROM vectors v USING items i, brains b
        WHERE b.name = %(name)s AND i.brain_id = b.id AND source_key LIKE '%%bikes.txt'
          AND (v.space_id, v.digest) = (b.space_id, i.digest)
    """
    with psycopg.connect(stack.database_url) as connection:
        connection.execute(unembed, {"name": brain.name})
    assert [file["digest"] is None for file in ok(brain.get("files"))["items"]] == [True, False]
    add(folder)
    assert set(states(brain).values()) == {"searchable"}
    assert all(file["digest"] for file in ok(brain.get("files"))["items"])
