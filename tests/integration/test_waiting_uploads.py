"""What happens to an upload between its 202 and its reading."""

import json

import psycopg
import pytest

from tests.service import ok


class Waiting:
    """Uploads to one brain, whose jobs no worker can take until they are released."""

    def __init__(self, connection, brain):
        self.connection, self.brain = connection, brain

    def upload(self, files, **labels):
        parts = [("file", item) for item in files.items()]
        return ok(self.brain.service.post(f"{self.brain.path}/files", files=parts, data={"labels": json.dumps(labels)}))

    def release(self, job):
        self.connection.execute("UPDATE jobs SET due_at = now() WHERE id = %s", [job["id"]])
        return {file["name"]: file["outcome"] for file in self.brain.service.ended(job)["result"]["files"]}

    def texts(self):
        ids = [source["id"] for source in ok(self.brain.get("sources", state="searchable"))["items"]]
        return [ok(self.brain.service.get(self.brain.url("sources", id)))["text"] for id in ids]


@pytest.fixture
def waiting(stack, brain):
    with psycopg.connect(stack.database_url, autocommit=True) as connection:
        [brain_id] = connection.execute("SELECT id FROM brains WHERE name = %s", [brain.name]).fetchone()
        connection.execute(
            "CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS"
            " $$ BEGIN NEW.due_at = now() + interval '1 hour'; RETURN NEW; END $$;"
            "CREATE TRIGGER hold BEFORE INSERT ON jobs FOR EACH ROW"
            f" WHEN (NEW.kind = 'files' AND NEW.brain_id = {brain_id}) EXECUTE FUNCTION hold()"
        )
        yield Waiting(connection, brain)
        connection.execute("DROP FUNCTION hold CASCADE")


def test_the_later_upload_wins_whichever_is_read_first(waiting):
    old, new = waiting.upload({"a.md": "Old"}), waiting.upload({"a.md": "New"})
    assert (waiting.release(new), waiting.release(old)) == ({"a.md": "created"}, {"a.md": "superseded"})
    assert waiting.texts() == ["New"]


def test_a_file_that_is_retired_while_it_waits_stays_out(waiting, brain):
    job = waiting.upload({"a.md": "Gone"})
    ok(brain.post("files/retire", {"names": ["a.md"]}))
    assert (waiting.release(job), waiting.texts()) == ({"a.md": "superseded"}, [])


def test_a_cancelled_upload_leaves_neither_its_bytes_nor_its_labels(waiting, service, brain):
    waiting.release(waiting.upload({"a.md": "First"}, scope={"project": "hr"}))
    slip = waiting.upload({"a.md": "Second"}, for_all=["project"])
    assert ok(service.delete(f"/v1/jobs/{slip['id']}"))["status"] == "cancelled"
    assert not waiting.connection.execute("SELECT FROM uploads WHERE job_id = %s", [slip["id"]]).rowcount

    waiting.release(waiting.upload({"a.md": "Third"}))
    assert ok(brain.get("sources/a.md"))["scope"]["project"] == "hr"


def test_erasure_reaches_the_files_that_wait_and_the_reports_of_those_read(waiting, service, brain):
    brain.add({"id": "erased", "text": "First"})
    records = [{"id": "erased", "text": "Again"}, {"text": "Hers", "scope": {"user_id": "u1"}}, {"text": "Kept"}]
    job = waiting.upload(
        {"a.md": "Private", "b.md": "Later", "all.jsonl": "\n".join(map(json.dumps, records))}, for_all=["user_id"]
    )
    hers = waiting.upload({"hers.md": "Hers too"}, scope={"user_id": "u1"})
    for path in (brain.url("sources", "a.md"), brain.url("sources", "erased"), brain.url("users", "u1")):
        ok(service.delete(path))
    assert waiting.release(job) == {"b.md": "created"}
    assert "has no report" in service.get(f"/v1/jobs/{job['id']}").text
    assert waiting.release(hers) == {}
    assert waiting.texts() == ["Kept", "Later"]
    ok(service.delete(brain.url("sources", "b.md")))
    assert "b.md" not in service.get(f"/v1/jobs/{job['id']}").text
    assert [file["name"] for file in ok(brain.get("files"))["items"]] == ["all.jsonl"]
