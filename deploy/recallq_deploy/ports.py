"""Finding out, before anything is started, whether the API can have its port."""

import errno
import os
import socket

from recallq_deploy.errors import StackError


def free_port(host: str, port: int) -> int:
    """Return `port` if it can be listened on, or any free port for 0."""
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        with socket.create_server(address[:2], family=family) as listener:
            return int(listener.getsockname()[1])
    except (socket.gaierror, UnicodeError):
        raise StackError(f"{host} is no address of this machine. Choose another with --host.") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise StackError(
                f"Port {port} is in use. Stop the program that holds it, or choose another port with --port."
            ) from None
        raise StackError(f"Cannot listen on {host}, port {port}: {os.strerror(error.errno or 0)}.") from None
