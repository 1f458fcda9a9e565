import pytest

from recallq import NotConnectedError
from recallq.connection import Connection, default_home, find_connection

LOCAL, REMOTE = Connection("http://127.0.0.1:9000", "local"), Connection("https://recall.test", "remote")


@pytest.fixture(autouse=True)
def home(monkeypatch, tmp_path):
    for name in ("RECALLQ_URL", "RECALLQ_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("RECALLQ_HOME", str(tmp_path))
    return tmp_path


def test_the_home_follows_the_xdg_convention(monkeypatch, tmp_path):
    monkeypatch.delenv("RECALLQ_HOME")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_DATA_HOME", "")
    assert default_home() == tmp_path / ".local/share/recallq"
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    assert default_home() == tmp_path / "data/recallq"


def test_each_way_to_name_the_service_outranks_the_one_before(home, monkeypatch):
    with pytest.raises(NotConnectedError, match="recallq up"):
        find_connection()
    LOCAL.write(home / "connection.json")
    assert find_connection() == LOCAL
    REMOTE.write(home / "login.json")
    assert find_connection() == REMOTE
    monkeypatch.setenv("RECALLQ_URL", "https://env.test/")
    monkeypatch.setenv("RECALLQ_TOKEN", "env\n")
    assert find_connection() == Connection("https://env.test", "env")
    assert find_connection(home=home) == REMOTE
    assert find_connection("https://given.test", "given") == Connection("https://given.test", "given")


def test_a_token_that_was_found_goes_only_to_its_own_url(home, monkeypatch):
    LOCAL.write(home / "connection.json")
    monkeypatch.setenv("RECALLQ_URL", REMOTE.url)
    monkeypatch.setenv("RECALLQ_TOKEN", REMOTE.token)
    assert find_connection(LOCAL.url) == LOCAL
    with pytest.raises(NotConnectedError, match="no token for"):
        find_connection("https://other.test")


@pytest.mark.parametrize("content", ["", "[]", '{"url": 1, "token": 2}', '{"url": "http://a.test"}'])
def test_a_damaged_file_is_named(home, content):
    (home / "connection.json").write_text(content)
    with pytest.raises(NotConnectedError, match=r"connection\.json is damaged"):
        find_connection()


@pytest.mark.parametrize("url", ["recall.test", "ftp://a.test", "http://", "http://a.test:x", "http://u:secret@a.test"])
def test_a_url_that_cannot_work_is_refused_without_being_shown(url):
    with pytest.raises(NotConnectedError, match="must look like") as refused:
        find_connection(url, "token")
    assert "secret" not in str(refused.value)


def test_a_token_is_never_shown_and_cannot_add_a_header():
    assert "local" not in repr(LOCAL)
    with pytest.raises(NotConnectedError, match="Copy it again"):
        find_connection(LOCAL.url, "a\r\nX-Other: b")
