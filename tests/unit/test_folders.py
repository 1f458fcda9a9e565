import base64
import os
import random

import pytest

from recallq.folders.secrets import secret_in, secret_name
from recallq.folders.walking import Found, Skipped, SkipReason, walk
from tests.uploading import fill

BODY = base64.b64encode(random.Random(1).randbytes(48)).decode()
KEY = f"-----BEGIN RSA PRIVATE KEY-----\n{BODY}\n-----END RSA PRIVATE KEY-----\n"


def found(root):
    return [entry.relative for entry in walk(root) if isinstance(entry, Found)]


def skipped(root):
    return {entry.relative: entry.why for entry in walk(root) if isinstance(entry, Skipped)}


def test_what_is_passed_over_is_listed_with_its_reason(tmp_path):
    root = tmp_path / "notes"
    fill(tmp_path, {"outside/private.md": "x"})
    fill(root, dict.fromkeys(["a.md", "b/c.md", ".env", ".cache/d.md", "~$e.docx", "env/pyvenv.cfg", "ID_RSA"], "x"))
    (root / "out").symlink_to(tmp_path / "outside")
    (root / "alias.md").symlink_to(root / ".env")
    os.mkfifo(root / "pipe.txt")
    assert found(root) == ["a.md", "b/c.md"]
    assert skipped(root) == {
        ".env": SkipReason.SECRET,
        "ID_RSA": SkipReason.SECRET,
        ".cache": SkipReason.HIDDEN,
        "~$e.docx": SkipReason.HIDDEN,
        "env": SkipReason.INSTALLED,
        "out": SkipReason.LINK,
        "alias.md": SkipReason.LINK,
        "pipe.txt": SkipReason.SPECIAL,
    }


def test_an_inner_ignore_file_overrules_an_outer_one(tmp_path):
    fill(tmp_path, {".gitignore": "*.log\nbuild/\n/top.md\n!\n", "a/.recallqignore": "!keep.log\n"})
    fill(tmp_path, dict.fromkeys(["x.log", "top.md", "build/y.md", "a/keep.log", "a/z.log", "a/top.md"], "x"))
    assert found(tmp_path) == ["a/keep.log", "a/top.md"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_ignore_file_saved_on_windows_counts(tmp_path, encoding):
    fill(tmp_path, {".gitignore": "a.md\r\nb.md\r\n".encode(encoding), "a.md": "x", "b.md": "x", "c.md": "x"})
    assert found(tmp_path) == ["c.md"]


def test_the_enclosing_repository_has_a_say_unless_it_ignores_the_root_itself(tmp_path):
    fill(tmp_path, {".git/info/exclude": "mine.md\n", ".gitignore": "docs/_build\ndata/\n"})
    fill(tmp_path, dict.fromkeys(["docs/a.md", "docs/mine.md", "docs/_build/a.html", "data/b.csv"], "x"))
    assert found(tmp_path / "docs") == ["a.md"]
    assert found(tmp_path / "data") == ["b.csv"]


def test_a_root_that_is_gone_is_unreadable_and_not_empty(tmp_path):
    assert skipped(tmp_path / "unmounted") == {"": SkipReason.UNREADABLE}


@pytest.mark.parametrize(
    ("content", "what"),
    [
        (KEY.encode(), "a private key"),
        (KEY.encode("utf-16"), "a private key"),
        (KEY.replace("\n", "\\n").encode(), "a private key"),
        (b"token: ghp_" + BODY.replace("+", "a").replace("/", "b")[:36].encode(), "a GitHub token"),
        (b"-----BEGIN RSA PRIVATE KEY-----\n... (the key in Base64) ...\n-----END RSA PRIVATE KEY-----", None),
        (b"aws_access_key_id = AKIAIOSFODNN7EXAMPLE", None),
        (b"export TOKEN=ghp_" + b"x" * 36, None),
    ],
    ids=["pem", "utf-16", "json", "token", "manual", "example", "placeholder"],
)
def test_a_real_secret_is_told_from_a_manual_that_shows_one(content, what):
    assert secret_in(content) == what


def test_writing_about_secrets_is_not_a_secret():
    assert not any(map(secret_name, ["secrets.md", "secrets.py", "environment.txt", "id_rsa.pub", "keys.md"]))
