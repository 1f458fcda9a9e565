"""`recallq backup` and `recallq restore`, as a person runs them."""

import io
import stat
import subprocess

import pytest

from recallq_deploy import backup_file, backups
from recallq_deploy.errors import StackError
from tests.acceptance.test_up import RECALLQ, Up
from tests.service import Service, ok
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


def test_a_backup_of_a_running_system_starts_in_a_new_home_with_its_tokens(tmp_path):
    file, old, new = tmp_path / "recallq.backup", tmp_path / "old", tmp_path / "a new home"
    with Up(old, tmp_path / "old.log") as first, Service(first.url, first.ready().token) as admin:
        first.remember()
        reader = ok(admin.post("/v1/tokens", json={"name": "agent", "roles": {"home": "reader"}}))["token"]
        assert recallq("backup", file, "--home", old)[0] == 0
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert recallq("restore", file, "--home", new)[0] == 0

    status, said = recallq("restore", file, "--home", new)
    assert status == 1 and "already holds data" in said
    assert recallq("backup", tmp_path / "stopped.backup", "--home", new)[0] == 0
    assert backup_file.verify(tmp_path / "stopped.backup") == backup_file.verify(file)

    with Up(new, tmp_path / "new.log") as second:
        assert second.ready().token == first.token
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
    (tmp_path / "file").write_bytes(small_backup(admin_token="rq_secret"))
    status, said = recallq("restore", tmp_path / "file", "--home", tmp_path / "home")
    assert status == 1 and "pg_restore" in said
    assert not [*(tmp_path / "home").rglob("PG_VERSION"), *(tmp_path / "home").rglob("admin-token")]


def test_a_backup_of_a_folder_with_no_database_writes_nothing(tmp_path):
    status, said = recallq("backup", tmp_path / "file", "--home", tmp_path / "mistyped")
    assert status == 1 and "holds no database" in said
    assert not list(tmp_path.iterdir())
