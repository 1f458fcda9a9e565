import subprocess

import pytest

from recallq.code.parts import in_parts
from recallq.code.reading import UnreadableRepository, read
from recallq.code.snapshot import take_snapshot
from recallq.wire.code import CodeFile


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    done = subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True, text=True)
    return done.stdout.strip()


def commit(folder, **files):
    for name, text in files.items():
        (folder / name).write_text(text)
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "change")
    return git(folder, "rev-parse", "HEAD")


@pytest.fixture
def repository(tmp_path):
    git(tmp_path, "init", "repository")
    return tmp_path / "repository"


def test_a_revision_is_read_as_it_was_committed(repository):
    first = commit(repository, a="one")
    commit(repository, a="two")
    (repository / "a").write_text("three")
    assert (read(repository, "HEAD~1").revision, read(repository, "HEAD~1").texts) == (first, {"a": "one"})
    assert read(repository).texts == {"a": "two"}
    assert read(repository, working_tree=True).texts == {"a": "three"}


def test_nothing_that_the_repository_configures_is_run(repository, tmp_path):
    commit(repository, **{"a.py": "x = 1", ".gitattributes": "* filter=f diff=f"})
    for setting in ("core.fsmonitor", "filter.f.smudge", "filter.f.clean", "diff.f.textconv", "core.pager"):
        git(repository, "config", setting, f"touch {tmp_path / 'ran'}")
    assert read(repository).texts["a.py"] == read(repository, working_tree=True).texts["a.py"] == "x = 1"
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("working_tree", [False, True])
def test_links_secrets_and_binaries_are_skipped_and_listed(repository, tmp_path, working_tree):
    (tmp_path / "outside").write_text("private")
    (repository / "link").symlink_to(tmp_path / "outside")
    commit(repository, **{"ok": "fine", ".env": "A=1", "conf": "ghp_" + "aB3" * 12, "image": "\0\1", "a\nb": "odd"})
    contents = read(repository, working_tree=working_tree)
    assert contents.texts == {"ok": "fine"}
    assert {file.path for file in contents.skipped} == {"link", ".env", "conf", "image", "a\ufffdb"}


def test_a_plain_folder_honours_its_ignore_file_and_usual_encodings(tmp_path):
    text = "# Le café est très chaud à Orléans.\r\ndef f(): ...\r\n"
    for encoding in ("utf-16", "cp1252", "utf-8-sig"):
        (tmp_path / f"{encoding}.py").write_bytes(text.encode(encoding))
    (tmp_path / ".gitignore").write_text("*.log")
    (tmp_path / "a.log").write_text("noise")
    snapshot = take_snapshot(tmp_path, "plain")
    assert [(file.text.removeprefix("\ufeff"), file.symbols[0].name) for file in snapshot.files] == [(text, "f")] * 3
    assert snapshot.coverage.unparsed == []


@pytest.mark.parametrize("revision", ["nope", "--output=x"])
def test_an_unknown_revision_is_refused_by_name(repository, revision):
    commit(repository, a="one")
    with pytest.raises(UnreadableRepository, match=revision):
        read(repository, revision)


def test_parts_hold_every_file_once():
    files = [CodeFile(path=f"f{n}", text="x" * 100) for n in range(10)]
    parts = list(in_parts(files, part_bytes=400))
    assert len(parts) == 4
    assert [file for part in parts for file in part.files] == files
