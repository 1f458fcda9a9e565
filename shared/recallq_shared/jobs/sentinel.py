"""The URL of a Redis whose primary is found through Sentinel, for which redis-py has no URL of its own.

redis+sentinel://:PASSWORD@HOST:26379,HOST:26379/NAME/DATABASE?sentinel_password=PASSWORD
"""

from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from redis import ConnectionPool

_SUFFIX = "+sentinel"
_PORT = 26379
_OWN_OPTIONS = ("sentinel_username", "sentinel_password")
_TIMEOUTS = {"socket_timeout": 1, "socket_connect_timeout": 1}
"""Short, because the sentinels are asked one after another."""


@dataclass(frozen=True)
class Sentinels:
    addresses: list[tuple[str, int]]
    name: str
    """What the sentinels call the primary."""
    primary_url: str = field(repr=False)
    """A URL that redis-py reads, with the primary's password, database and options. Its host means nothing."""
    login: dict[str, str] = field(repr=False)

    @property
    def primary_options(self) -> dict[str, Any]:
        options = ConnectionPool.from_url(self.primary_url).connection_kwargs
        known = {name: value for name, value in options.items() if name in ("username", "password", "db")}
        given = {name: options[name] for name, _ in parse_qsl(urlsplit(self.primary_url).query)}
        return known | given | ({"ssl": True} if self.primary_url.startswith("rediss:") else {})

    @property
    def options(self) -> dict[str, Any]:
        """For connecting to the sentinels themselves."""
        tls = {name: value for name, value in self.primary_options.items() if name.startswith("ssl")}
        return {"protocol": 2, **_TIMEOUTS, **tls, **self.login}


def sentinels_in(url: str) -> Sentinels | None:
    """None for an ordinary URL. Raises ValueError if it lacks a host or the primary's name."""
    scheme, _, rest = url.partition("://")
    if not scheme.endswith(_SUFFIX):
        return None
    location, _, after = rest.partition("/")
    login, at, hosts = location.rpartition("@")
    path, _, query = after.partition("?")
    name, _, database = path.partition("/")
    servers = [urlsplit(f"//{host}") for host in hosts.split(",")]
    if not name or name.isdigit() or not all(server.hostname for server in servers):
        raise ValueError("a Sentinel URL needs the sentinels' hosts and the primary's name")
    options = dict(parse_qsl(query))
    own = {option.removeprefix("sentinel_"): options.pop(option) for option in _OWN_OPTIONS if option in options}
    primary_url = f"{scheme.removesuffix(_SUFFIX)}://{login}{at}primary.invalid/{database}?{urlencode(options)}"
    return Sentinels([(str(each.hostname), each.port or _PORT) for each in servers], unquote(name), primary_url, own)
