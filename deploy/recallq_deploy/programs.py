"""Where the programs that recallq takes from conda-forge are kept, and whether they are there yet."""

import hashlib
import os
import platform
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from recallq_deploy.errors import StackError

POSTGRES_MAJOR = 18
SERVERS = (f"postgresql {POSTGRES_MAJOR}.*", "pgvector 0.8.*", "redis-server 8.*")
MARKER = ".complete"


def programs_folder() -> Path:
    if chosen := os.environ.get("RECALLQ_PROGRAMS_DIR"):
        return Path(chosen).expanduser().resolve()
    if os.geteuid() == 0:
        # PostgreSQL runs as another user, who cannot reach root's own cache folder.
        return Path("/var/cache/recallq/programs")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "recallq" / "programs"


def prefix_of(specs: Sequence[str]) -> Path:
    identity = "\n".join([sys.platform, platform.machine(), *sorted(specs)])
    return programs_folder() / hashlib.sha256(identity.encode()).hexdigest()[:12]


def is_installed(specs: Sequence[str]) -> bool:
    return (prefix_of(specs) / MARKER).exists()


def server_program(name: str) -> Path:
    return prefix_of(SERVERS) / "bin" / name


def provide(specs: Sequence[str] = SERVERS) -> Path:
    """Return the folder of the executables of `specs`, installing them if this is the first time."""
    if not is_installed(specs):
        # In a process of its own, as the solver never gives its memory back.
        subprocess.run([sys.executable, "-P", "-m", "recallq_deploy.installer", *specs], check=False)
    if not is_installed(specs):
        raise StackError(
            f"Could not install {', '.join(specs)} from conda-forge. The first start needs the network; "
            "to use servers of your own instead, set RECALLQ_DATABASE_URL and RECALLQ_REDIS_URL."
        )
    return prefix_of(specs) / "bin"
