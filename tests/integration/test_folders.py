"""A file takes its folder's scope and keeps its labels, and no folder harms another of its name."""

import json
import shutil

import openpyxl
import pytest

from tests.documents import saved
from tests.service import ALL_USERS, cited, ok, problem
from tests.uploading import fill, send, states, stored, upload

HR = {"project": "hr"}


def scope(brain, id):
    return {name: value for name, value in stored(brain, id)["scope"].items() if value}


@pytest.mark.parametrize(("flag", "expected"), [("--project=hr", HR), ("--user-id=ana", {"user_id": "ana"})])
def test_a_renamed_file_and_a_new_one_take_the_scope_of_their_folder(brain, add, tmp_path, flag, expected):
    docs = fill(tmp_path / "docs", {"pay.md": "Salaries rise."})
    add(docs, flag)
    (docs / "pay.md").rename(docs / "wages.md")
    assert add(docs, "--sync", "--yes") == (0, "Retired docs/pay.md\n1 added, 1 retired.\n")
    upload(brain, {"docs/new/bonus.md": "Salaries come with a bonus."})

    assert scope(brain, "docs/wages.md") == scope(brain, "docs/new/bonus.md") == expected
    assert cited(brain.recall("salaries", scope={"project": "sales"})) == []


def test_a_file_or_a_subfolder_that_is_added_by_itself_joins_the_folder_that_it_lies_in(brain, add, tmp_path):
    docs = fill(tmp_path / "docs", {"pay.md": "Salaries rise.", "team/2026/leave.md": "30 days."})
    add(docs, "--project=hr")
    fill(docs, {"team/2026/bonus.md": "A bonus.", "team/rota.md": "Mondays."})

    assert add(docs / "team/2026/bonus.md") == (0, "1 added.\n")
    assert add(docs / "team", "--sync") == (0, "1 added, 2 unchanged.\n")
    assert add(docs, "--sync") == (0, "4 unchanged.\n")
    assert [scope(brain, id) for id in states(brain)] == [HR] * 4


def test_a_new_file_among_files_of_several_scopes_must_say_its_own(brain):
    upload(brain, {"docs/lunch.md": "Soup."})
    upload(brain, {"docs/hr/pay.md": "Salaries rise."}, scope=HR)
    ok(brain.post("files/retire", {"names": ["docs/hr/pay.md"]}))

    files = upload(
        brain, {"docs/people/pay.md": "Salaries rise.", "docs/hr/leave.md": "30 days.", "docs/lunch.md": "Pie."}
    )

    assert [file["code"] or file["outcome"] for file in files.values()] == ["scope_required", "created", "updated"]
    assert scope(brain, "docs/hr/leave.md") == HR
    upload(brain, {"docs/menu.md": "Fish."}, for_all=["project"])
    assert scope(brain, "docs/menu.md") == {}


def test_among_users_items_a_file_must_say_that_it_is_for_everybody(brain, add, tmp_path):
    brain.add({"text": "I like tea.", "scope": {"user_id": "ana"}})
    docs = fill(tmp_path / "docs", {"lunch.md": "Soup."})

    assert problem(send(brain, {"a.md": "Text"})) == (422, "scope_required", "labels.scope.user_id")
    assert upload(brain, {"a.json": '{"text": "Text"}'})["a.json"]["code"] == "scope_required"
    status, said = add(docs)
    assert status == 2 and "--for-all user_id" in said
    assert add(docs, "--for-all", "user-id") == (0, "1 added.\n")


RECORDS = [{"user_id": "ana", "likes": "tea"}, {"user_id": "bo", "likes": "cocoa"}, {"user_id": "ana", "likes": "jam"}]
SAVED = {
    "rows.json": json.dumps(RECORDS),
    "camel.jsonl": "\n".join(json.dumps({"userId": r["user_id"], "likes": r["likes"]}) for r in RECORDS),
    "texts.json": json.dumps([{"user_id": r["user_id"], "text": f"Likes {r['likes']}"} for r in RECORDS]),
    "log.json": json.dumps(
        [{"user_id": r["user_id"], "role": "user", "content": f"Likes {r['likes']}"} for r in RECORDS]
    ),
    "rows.csv": "Tastes\n\nLikes;User ID\n" + "".join(f"{r['likes']};{r['user_id']}\n" for r in RECORDS),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_record_is_shown_to_its_own_user_and_erased_with_them(service, brain, name):
    def seen(**options):
        texts = " ".join(item["text"] for item in brain.recall("likes tea cocoa jam", **options)["context"]["items"])
        return {word for word in ("tea", "cocoa", "jam") if word in texts}

    assert upload(brain, {name: SAVED[name]}, **ALL_USERS)[name]["outcome"] == "created"

    assert (seen(), seen(scope={"user_id": "ana"}), seen(scope={"user_id": "bo"})) == (set(), {"tea", "jam"}, {"cocoa"})
    ok(service.delete(brain.url("users", "ana")))
    assert seen(**ALL_USERS) == {"cocoa"}


def test_rows_that_may_be_a_users_are_shared_only_on_purpose(brain):
    book = openpyxl.Workbook()
    for row in (["User ID", "Likes"], ["ana", "tea"]):
        book.active.append(row)
    files = {"rows.xlsx": saved(book), "rows.json": json.dumps([*RECORDS, {"user_id": None, "likes": "rum"}])}
    files["note.md"] = "---\nuser_id: ana\n---\nLikes tea."
    schema = {"schema.csv": "column,meaning\nuser_id,who\nlikes,what\n"}

    assert [file["code"] for file in upload(brain, files | schema).values()] == [*["scope_required"] * 3, None]
    assert list(states(brain)) == ["schema.csv"]
    assert {file["outcome"] for file in upload(brain, files, **ALL_USERS).values()} == {"created"}


def test_a_label_of_the_upload_is_kept_until_it_is_cleared_and_one_of_the_file_follows_the_file(brain):
    def labels():
        source = stored(brain, "pay.md")
        return source["title"], source["occurred_at"], source["collection"], source["metadata"], source["expires_at"]

    never = "2999-01-01T00:00:00Z"
    front = "---\ntitle: Wages\ndate: 2026-03-14\nstate: draft\n---\n"
    upload(brain, {"pay.md": f"{front}Salaries rise."}, collection="people", expires_at=never)
    upload(brain, {"pay.md": f"{front}Salaries rise."}, metadata={"owner": "kim"})
    assert labels() == ("Wages", "2026-03-14T00:00:00Z", "people", {"state": "draft", "owner": "kim"}, never)
    upload(brain, {"pay.md": "Salaries rise."})
    assert labels() == ("pay", None, "people", {"owner": "kim"}, never)
    upload(brain, {"pay.md": "Salaries rise."}, collection=None, metadata={}, expires_at=None)
    assert labels() == ("pay", None, None, {}, None)


def test_the_command_line_clears_a_label_with_an_empty_value(brain, add, tmp_path):
    docs = fill(tmp_path / "docs", {"pay.md": "Salaries rise."})
    for options in (["--collection=people"], ["--metadata=owner=kim"], [], ["--collection="]):
        add(docs, *options)
    assert [stored(brain, "docs/pay.md")[name] for name in ("collection", "metadata")] == [None, {"owner": "kim"}]


def test_a_file_may_turn_from_a_document_into_a_conversation(brain):
    upload(brain, {"log.json": '[{"q": "Why?"}]'})
    assert upload(brain, {"log.json": '[{"role": "user", "content": "Why?"}]'})["log.json"]["outcome"] == "updated"
    assert (stored(brain, "log.json")["kind"], states(brain)) == ("conversation", {"log.json": "searchable"})


def test_a_second_folder_of_one_name_neither_overwrites_nor_retires_the_firsts_files(brain, add, tmp_path):
    first = fill(tmp_path / "a/docs", {"README.md": "Atlas.", "maps.md": "Maps."})
    second = fill(tmp_path / "b/docs", {"README.md": "Borealis.", "lights.md": "Lights."})
    add(first, "--project=atlas")

    for arguments in ([second, "--sync"], [second / "README.md"], [second / "README.md", "--project=borealis"]):
        status, said = add(*arguments, "--yes")
        assert status == 1 and "another --name" in said
    assert states(brain) == {"docs/README.md": "searchable", "docs/maps.md": "searchable"}
    assert stored(brain, "docs/README.md")["text"] == "Atlas."

    assert add(second, "--take-over") == (0, "1 added, 1 updated.\n")
    assert add(first, "--sync")[0] == 1
    assert set(states(brain).values()) == {"searchable"} and stored(brain, "docs/README.md")["text"] == "Borealis."


def test_a_folder_that_was_moved_whole_is_the_same_folder(brain, add, tmp_path):
    add(fill(tmp_path / "a/docs", {"a.md": "One.", "b.md": "Two."}))
    moved = shutil.move(tmp_path / "a/docs", tmp_path / "docs")
    assert add(moved, "--sync") == (0, "2 unchanged.\n")
    (tmp_path / "docs/a.md").unlink()
    assert add(moved, "--sync") == (0, "Retired docs/a.md\n1 unchanged, 1 retired.\n")


def test_files_that_were_uploaded_with_no_mark_are_known_by_their_names(brain, add, tmp_path):
    upload(brain, {"docs/README.md": "Atlas.", "docs/maps.md": "Maps."})
    assert add(fill(tmp_path / "b/docs", {"README.md": "Borealis.", "lights.md": "Lights."}), "--sync")[0] == 1
    assert add(fill(tmp_path / "a/docs", {"README.md": "Atlas 2.", "maps.md": "Maps."})) == (
        0,
        "1 updated, 1 unchanged.\n",
    )


def test_sync_retires_most_of_a_folder_only_when_told_to_or_when_it_was_renamed(brain, add, tmp_path):
    docs = fill(tmp_path / "docs", {"old/a.md": "One.", "old/b.md": "Two."})
    add(docs)
    (docs / "old").rename(docs / "new")
    assert add(docs, "--sync")[1].endswith("2 added, 2 retired.\n")
    shutil.rmtree(docs / "new")

    status, said = add(docs, "--sync")

    assert status == 1 and "2 of its 2 files are gone, and were not retired" in said
    assert states(brain)["docs/new/a.md"] == "searchable"
    assert add(docs, "--sync", "--yes")[0] == 0
    assert set(states(brain).values()) == {"retired"}
