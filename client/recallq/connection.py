"""Where the service is, and the token to show it."""

import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from recallq.atomic_files import replace_file
from recallq.errors import NotConnectedError

DEFAULT_PORT = 8787
DEFAULT_BRAIN = "default"
CONNECTION_FILE = "connection.json"
"""Written by `recallq up`."""
LOGIN_FILE = "login.json"
"""Written by `recallq login`."""


@dataclass(frozen=True)
class Connection:
    url: str
    token: str = field(repr=False)

    @classmethod
    def checked(cls, url: str, token: str) -> "Connection":
        token = token.strip()
        if not re.fullmatch(r"[!-~]+", token):
            raise NotConnectedError("The token is empty, or holds a space or a character outside ASCII. Copy it again.")
        return cls(_base_url(url), token)

    @classmethod
    def read(cls, path: Path) -> "Connection | None":
        try:
            saved = json.loads(path.read_bytes())
            return cls.checked(saved["url"], saved["token"])
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise NotConnectedError(f"Cannot read {path}: {error.strerror}.") from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise NotConnectedError(
                f"{path} is damaged. Delete it, then run `recallq up` or `recallq login` again."
            ) from error

    def write(self, path: Path) -> None:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        replace_file(path, json.dumps({"url": self.url, "token": self.token}).encode())

    @property
    def is_local(self) -> bool:
        return urlsplit(self.url).hostname in ("localhost", "127.0.0.1", "::1")


def default_home() -> Path:
    """The folder that holds the local service's data and the saved connections."""
    if home := os.environ.get("RECALLQ_HOME"):
        return Path(home).expanduser()
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "recallq"


def find_connection(url: str | None = None, token: str | None = None, home: Path | None = None) -> Connection:
    """Take what is given, else the environment, else a login, else the local service.

    A `home` that is given outranks the environment. A token that was found goes only to the URL that came with it.
    """
    if url and token:
        return Connection.checked(url, token)
    if home is None:
        environment_url = os.environ.get("RECALLQ_URL")
        if not (url and environment_url and _base_url(url) != _base_url(environment_url)):
            url, token = url or environment_url, token or os.environ.get("RECALLQ_TOKEN")
        home = default_home()
    if url and token:
        return Connection.checked(url, token)
    for name in (LOGIN_FILE, CONNECTION_FILE):
        saved = Connection.read(home / name)
        if saved and (not url or _base_url(url) == saved.url):
            return Connection.checked(saved.url, token or saved.token)
    if url:
        raise NotConnectedError(f"There is no token for {url}. Set RECALLQ_TOKEN, or run `recallq login {url}`.")
    if token:
        return Connection.checked(f"http://127.0.0.1:{DEFAULT_PORT}", token)
    raise NotConnectedError(
        f"No service was found: there is no {home / CONNECTION_FILE}. Start one with `recallq up`, "
        "or name one with `recallq login URL` or with RECALLQ_URL and RECALLQ_TOKEN."
    )


def _base_url(url: str) -> str:
    url = url.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound or re.search(r"[\x00-\x20\x7f?#@]", url):
        raise NotConnectedError("The service's URL must look like https://recall.example.com or http://127.0.0.1:8787.")
    return url
