"""`recallq backup` and `recallq restore`, as a person runs them."""

import io
import stat
import subprocess

import httpx
import psutil
import pytest

from recallq_deploy import backup_file, backups
from recallq_deploy.errors import StackError
from tests.acceptance.test_up import RECALLQ, Up
from tests.service import Brain, Service, ok
from tests.stack import clean_environment


def recallq(*arguments):
    ended = subprocess.run([RECALLQ, *arguments], capture_output=True, text=True, env=clean_environment())
    assert "Traceback" not in ended.stderr
    return ended.returncode, " ".join(ended.stderr.split())


def small_backup(**manifest):
    out = io.BytesIO()
    with backup_file.writing(out, backup_file.Manifest(**{"format": backup_file.FORMAT} | manifest)) as dump:
        dump.write(b"not a dump " * 100)
    return out.getvalue()


def test_a_backup_starts_in_a_new_home_without_what_was_erased_or_revoked_since(tmp_path):
    file, old, new = tmp_path / "recallq.backup", tmp_path / "old", tmp_path / "a new home"
    with Up(old, tmp_path / "old.log") as first, Service(first.url, first.ready().token) as admin:
        first.remember()
        reader = ok(admin.post("/v1/tokens", json={"name": "agent", "roles": {"home": "reader"}}))["token"]
        leaked = ok(admin.post("/v1/tokens", json={"name": "leaked", "roles": {"home": "reader"}}))
        Brain(admin, "home").add({"id": "diary", "text": "Ana hides the spare key.", "scope": {"user_id": "ana"}})
        doomed = admin.new_brain()
        assert recallq("backup", file, "--home", old)[0] == 0
        for path in (f"/v1/tokens/{leaked['id']}", "/v1/brains/home/users/ana", doomed.path):
            ok(admin.delete(path))
        assert recallq("erase", "log", tmp_path / "saved", "--home", old)[0] == 0
        status, said = recallq("restore", file, "--home", new)
    assert status == 0 and "(1 token, 1 brain, 1 source)" in said, said
    assert first.token.encode() not in file.read_bytes()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    status, said = recallq("restore", file, "--home", tmp_path / "third", "--erasures", tmp_path / "saved", "--revive")
    assert status == 0 and "(1 token)" in said, said
    status, said = recallq("restore", file, "--home", new)
    assert status == 1 and "already holds data" in said
    assert recallq("backup", tmp_path / "stopped.backup", "--home", new)[0] == 0
    logs = [backup_file.read_log(tmp_path / name) for name in ("saved", "stopped.backup")]
    saved, restored = ([entry.model_dump(exclude={"id"}) for entry in log] for log in logs)
    assert saved == restored

    with Up(new, tmp_path / "new.log") as second:
        with Service(second.url, second.ready().token) as admin:
            assert [brain["name"] for brain in ok(admin.get("/v1/brains"))["items"]] == ["home"]
            assert admin.get("/v1/brains/home/sources/diary").status_code == 404
        for second.token in (first.token, leaked["token"]):
            assert second.call("GET", "", None).status_code == 401
        second.token = reader
        assert second.recalls_the_fact()
        assert second.call("POST", "/sources", {"sources": [{"id": "x", "text": "x"}]}).status_code == 403


@pytest.mark.parametrize(
    "content",
    [b"", small_backup()[:-30], small_backup()[:500], small_backup().replace(b"not a dump", b"not a lump", 1)],
    ids=["empty", "without its end", "half", "one byte changed"],
)
def test_a_damaged_backup_is_refused_before_a_home_is_made(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(StackError, match="damaged or cut short"):
        backups.restore(tmp_path / "file", tmp_path / "home")
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize("manifest", [{"format": 2}, {"migrations": ["9999_later"]}])
def test_a_backup_from_a_newer_release_is_refused(tmp_path, manifest):
    (tmp_path / "file").write_bytes(small_backup(**manifest))
    with pytest.raises(StackError, match="newer recallq"):
        backups.restore(tmp_path / "file", tmp_path / "home")


def test_a_restore_that_fails_leaves_no_database(tmp_path):
    (tmp_path / "file").write_bytes(small_backup())
    status, said = recallq("restore", tmp_path / "file", "--home", tmp_path / "home")
    assert status == 1 and "pg_restore" in said
    assert not [*(tmp_path / "home").rglob("PG_VERSION"), *(tmp_path / "home").rglob("admin-token")]


def test_a_backup_of_a_folder_with_no_database_writes_nothing(tmp_path):
    status, said = recallq("backup", tmp_path / "file", "--home", tmp_path / "mistyped")
    assert status == 1 and "holds no database" in said
    assert not list(tmp_path.iterdir())


def test_a_new_admin_token_ends_the_old_one_and_its_sessions(tmp_path):
    page = {"X-Recallq-Session": "1"}
    with Up(tmp_path / "home", tmp_path / "first.log") as first, Service(first.url, first.ready().token) as admin:
        session = admin.post("/v1/sessions", json={"secret": first.token}, headers=page).cookies["recallq_session"]
        page["Cookie"] = f"recallq_session={session}"
        ok(httpx.get(f"{first.url}/v1/me", headers=page))
        family = {child.pid for child in first.family()}
        # Unlike a process's own methods, this passes over one that ends meanwhile.
        running = [each.info for each in psutil.process_iter(["environ", "cmdline"]) if each.pid in family]
        holders = [each for each in running if first.token in (each["environ"] or {}).values()]
        assert ["serve" in holder["cmdline"] for holder in holders] == [True]
    with Up(tmp_path / "home", tmp_path / "second.log", options=["--new-admin-token"]) as second:
        assert second.ready().call("PUT", "", {}).is_success
        assert httpx.get(f"{second.url}/v1/me", headers=page).status_code == 401
        second.token = first.token
        assert second.call("PUT", "", {}).status_code == 401
