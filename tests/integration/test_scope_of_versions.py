"""A new version stays in its scope, unless its writer moves it."""

import json
import os
import pty
import subprocess
import sys

import psycopg
import pytest

from tests.service import cited, ok, problem
from tests.stack import clean_environment

HR = {"project": "hr"}


def stored(brain, id):
    source = ok(brain.service.get(brain.url("sources", id)))
    return source | {"scope": {name: value for name, value in source["scope"].items() if value}}


def upload(brain, files, labels=None, **params):
    parts = [("file", file) for file in files.items()]
    data = {"labels": json.dumps(labels)} if labels else {}
    return brain.service.result(brain.service.post(f"{brain.path}/files", files=parts, data=data, params=params))


def test_a_new_version_keeps_each_dimension_that_it_leaves_out_unless_for_all_names_it(brain):
    scope = HR | {"user_id": "ana", "areas": ["pay"]}
    brain.add({"id": "pay", "text": "Salaries rise in May.", "scope": scope})

    assert brain.add({"id": "pay", "text": "Salaries rise in May."})[0]["outcome"] == "unchanged"
    written = brain.add({"id": "pay", "text": "Salaries rise in June."})

    assert written == [{"id": "pay", "version": 2, "outcome": "updated"}]
    assert stored(brain, "pay")["scope"] == scope
    assert cited(brain.as_token(scope={"project": "sales"}, history=True).recall("salaries", mode="history")) == []
    [moved] = brain.add({"id": "pay", "text": "Salaries rise in June.", "for_all": ["project"]})
    assert (moved["moved_from"], stored(brain, "pay")["scope"]) == (scope, {"user_id": "ana", "areas": ["pay"]})
    for other in ({"for_all": ["user_id"]}, {"scope": {"user_id": "bo"}}):
        refused = brain.post("sources", {"sources": [{"id": "pay", "text": "Mine."} | other]})
        assert problem(refused)[:2] == (409, "source_scope_conflict")


def test_a_pin_that_is_wider_than_a_source_does_not_widen_it(brain):
    brain.add({"id": "pay", "text": "Salaries rise.", "scope": {"areas": ["pay"]}})
    brain.as_token("writer", scope={"areas": ["pay", "food"]}).add({"id": "pay", "text": "Salaries fall."})
    assert stored(brain, "pay")["scope"] == {"areas": ["pay"]}


def test_a_writer_can_have_a_move_refused(brain):
    brain.add({"id": "readme", "text": "About HR.", "scope": HR})
    batch = [{"id": "new", "text": "New."}, {"id": "readme", "text": "About sales.", "scope": {"project": "sales"}}]

    refused = brain.post("sources?on_move=refuse", {"sources": batch})

    assert problem(refused) == (409, "would_move", "sources[1].scope")
    assert [(source["id"], source["version"]) for source in ok(brain.get("sources"))["items"]] == [("readme", 1)]


@pytest.mark.parametrize("on_record", [True, False], ids=["labels on record", "no labels on record"])
def test_a_file_sent_with_no_labels_keeps_those_it_had_and_gives_them_to_its_new_sources(stack, brain, on_record):
    def records(*ids):
        return json.dumps([{"id": id, "text": f"Salary of {id}."} for id in ids])

    labels = {"scope": HR, "collection": "people", "metadata": {"owner": "kim"}, "expires_at": "2999-01-01T00:00:00Z"}
    upload(brain, {"pay.md": "---\nstate: draft\n---\nSalaries rise.", "staff.json": records("a")}, labels)
    if not on_record:
        with psycopg.connect(stack.database_url) as database:
            forget = "UPDATE file_sources SET labels = NULL WHERE brain_id = (SELECT id FROM brains WHERE name = %s)"
            database.execute(forget, [brain.name])

    upload(brain, {"pay.md": "---\nstate: final\n---\nSalaries fall.", "staff.json": records("a", "b")})

    assert stored(brain, "pay.md")["metadata"] == {"owner": "kim", "state": "final"}
    upload(brain, {"pay.md": "Salaries stay."})
    for id in ("pay.md", "a", "b"):
        assert {name: stored(brain, id)[name] for name in labels} == labels
    upload(brain, {"staff.json": records("a", "b", "c")}, {"collection": "payroll"})
    assert [stored(brain, "c")[name] for name in ("scope", "collection", "metadata")] == [
        HR,
        "payroll",
        {"owner": "kim"},
    ]


def test_the_command_line_keeps_a_folders_scope_and_asks_before_it_moves_a_file(stack, brain, tmp_path):
    def add(*options, answer=None):
        command = [sys.executable, "-m", "recallq", "add", tmp_path, "--name=docs", "--brain", brain.name, *options]
        env = clean_environment() | {"RECALLQ_URL": stack.url, "RECALLQ_TOKEN": stack.token}
        keyboard, terminal = pty.openpty()
        os.write(keyboard, f"{answer}\n".encode())
        stdin = terminal if answer else subprocess.DEVNULL
        ran = subprocess.run(command, env=env, stdin=stdin, capture_output=True, text=True)
        os.close(keyboard)
        os.close(terminal)
        return ran.returncode, " ".join((ran.stdout + ran.stderr).split())

    (tmp_path / "README.md").write_text("Salaries rise in May.")
    assert add("--project=hr")[0] == 0
    (tmp_path / "README.md").write_text("Salaries rise in June.")
    (tmp_path / "new.md").write_text("Bonuses too.")

    assert add("--sync") == (0, "1 added, 1 updated.")
    assert stored(brain, "docs/new.md")["scope"] == HR
    assert (stored(brain, "docs/README.md")["version"], stored(brain, "docs/README.md")["scope"]) == (2, HR)

    status, said = add("--project=sales")
    assert (status, stored(brain, "docs/README.md")["scope"]) == (1, HR)
    assert 'is stored with project "hr", and would be replaced with project "sales". Add --yes' in said
    status, said = add("--project=sales", answer="y")
    assert (status, stored(brain, "docs/README.md")["scope"]) == (0, {"project": "sales"})
    assert "Move these 2 files?" in said and "Moved docs/README.md" in said
