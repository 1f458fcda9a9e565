"""Noticing that the other end of a TCP connection is gone, when nothing says so: a partition, or a host without power.

Left to its defaults, Linux keeps such a connection for between a quarter of an hour and two hours, and after a
partition waits up to two minutes before it sends again. A busy or frozen process is not taken for gone, because its
kernel answers the probes.
"""

import socket

SILENCE_SECONDS = 5
"""A connection is given up once its data or its probes have gone unanswered for this long."""
_IDLE_SECONDS = 2
_PROBE_SECONDS = 1
_PROBES = (SILENCE_SECONDS - _IDLE_SECONDS) // _PROBE_SECONDS

_BY_SOCKET_OPTION = {
    # macOS has a name of its own for the first, and lacks the last.
    "TCP_KEEPIDLE" if hasattr(socket, "TCP_KEEPIDLE") else "TCP_KEEPALIVE": _IDLE_SECONDS,
    "TCP_KEEPINTVL": _PROBE_SECONDS,
    "TCP_KEEPCNT": _PROBES,
    "TCP_USER_TIMEOUT": 1000 * SILENCE_SECONDS,
}

REDIS_OPTIONS = {
    "socket_keepalive": True,
    "socket_keepalive_options": {
        getattr(socket, name): value for name, value in _BY_SOCKET_OPTION.items() if hasattr(socket, name)
    },
}
"""For redis-py and for Kombu. A connection over a Unix socket takes neither."""

LIBPQ_OPTIONS = {
    "keepalives_idle": _IDLE_SECONDS,
    "keepalives_interval": _PROBE_SECONDS,
    "keepalives_count": _PROBES,
    "tcp_user_timeout": 1000 * SILENCE_SECONDS,
}
"""PostgreSQL has a setting for its own end of each, under the same name with `tcp_` in front."""
