"""Hosts on one machine: a network namespace for each, joined by a router that has a namespace of its own.

    with Network() as network:
        api, redis = network.host("api"), network.host("redis")
        Process(api.running(command), logs).start()
        with network.cut([api], [redis]):
            ...

The machine's own network is not touched, and cannot be reached from a host. The namespaces have no names: each lasts
only while this process holds it open, or a child runs in it. So none is left behind, however this process ends.
"""

import ctypes
import itertools
import os
import secrets
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from tests.stack import Running

SUBNET = "10.77.0.0/16"
_PROGRAMS = {"ip": "iproute2", "tc": "iproute2", "nsenter": "util-linux", "setpriv": "util-linux"}
_CLONE_NEWNET = 0x40000000
_libc = ctypes.CDLL(None, use_errno=True)


class NetworkError(Exception):
    pass


@cache
def why_no_namespaces():
    """None if a `Network` can be made here."""
    try:
        with Network() as network:
            network.host("trial")
    except NetworkError as error:
        return str(error)
    return None


@dataclass(frozen=True)
class Namespace:
    descriptor: int

    @property
    def path(self):
        return f"/proc/{os.getpid()}/fd/{self.descriptor}"

    def configure(self, program, *commands):
        """Run commands of `ip` or `tc` here."""
        _run(_find("nsenter"), f"--net={self.path}", _find(program), "-batch", "-", stdin="\n".join(commands) + "\n")

    def running(self, command):
        """The same `Command`, run here."""
        prefix = [_find("nsenter"), f"--net={self.path}"]
        if user := command.user:
            # Only root may enter, so the user changes afterwards. That would clear the signal for the parent's death.
            account = [f"--reuid={user.pw_uid}", f"--regid={user.pw_gid}", "--clear-groups"]
            prefix += [_find("setpriv"), *account, "--pdeathsig=keep"]
        return replace(command, argv=[*prefix, *command.argv], user=None)

    @contextmanager
    def entered(self):
        """Sockets and threads that this thread makes inside belong here, also afterwards."""
        with Path("/proc/thread-self/ns/net").open("rb") as former:
            _enter(self.descriptor)
            try:
                yield
            finally:
                _enter(former.fileno())

    def socket(self):
        with self.entered():
            return socket.socket()


@dataclass(frozen=True)
class Host(Namespace):
    name: str
    address: str
    link: str
    """The router's end of its cable."""


class Network(Running):
    """A router, and not a bridge, because a router can drop what passes between two hosts and nothing else."""

    def _start(self):
        if os.geteuid() != 0:
            raise NetworkError("Making network namespaces takes root.")
        self.hosts = {}
        self._router = Namespace(self._new_namespace())
        with self._router.entered():
            Path("/proc/sys/net/ipv4/ip_forward").write_text("1")

    def host(self, name):
        """The host of this name, which is made on first use."""
        if name not in self.hosts:
            number = len(self.hosts) + 1
            host = Host(self._new_namespace(), name, f"10.77.{number}.2", f"host{number}")
            gateway = f"10.77.{number}.1"
            self._router.configure(
                "ip",
                f"link add name {host.link} type veth peer name eth0 netns {host.path}",
                f"address add {gateway}/24 dev {host.link}",
                f"link set {host.link} up",
            )
            host.configure(
                "ip",
                "link set lo up",
                f"address add {host.address}/24 dev eth0",
                "link set eth0 up",
                f"route add {SUBNET} via {gateway}",
            )
            self.hosts[name] = host
        return self.hosts[name]

    @contextmanager
    def cut(self, these, those):
        """Inside, every packet between the two groups of hosts is dropped. Neither side is told."""
        pairs = [pair for both in itertools.product(these, those) for pair in (both, both[::-1])]
        rules = [f"from {sender.address} to {receiver.address} blackhole" for sender, receiver in pairs]
        self._router.configure("ip", *(f"rule add {rule}" for rule in rules))
        try:
            yield
        finally:
            self._router.configure("ip", *(f"rule delete {rule}" for rule in rules))

    @contextmanager
    def delayed(self, hosts, seconds):
        """Inside, a round trip to any of these hosts takes that much longer. It needs a kernel that has netem."""
        with ExitStack() as undo:
            for host in hosts:
                for end, device in ((self._router, host.link), (host, "eth0")):
                    end.configure("tc", f"qdisc add dev {device} root netem delay {round(seconds / 2 * 1e6)}us")
                    undo.callback(end.configure, "tc", f"qdisc delete dev {device} root")
            yield

    def has_netem(self):
        try:
            with self.delayed([self.host("trial")], 0.001):
                return True
        except NetworkError:
            return False

    def _new_namespace(self):
        name = f"recallq-{secrets.token_hex(6)}"
        _run(_find("ip"), "netns", "add", name)
        try:
            descriptor = os.open(f"/run/netns/{name}", os.O_RDONLY)
            self._cleanup.callback(os.close, descriptor)
            return descriptor
        finally:
            _run(_find("ip"), "netns", "delete", name)


def _enter(descriptor):
    if _libc.setns(descriptor, _CLONE_NEWNET):
        raise NetworkError(f"Cannot enter a network namespace: {os.strerror(ctypes.get_errno())}.")


def _find(program):
    if path := shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin:/sbin"):
        return path
    raise NetworkError(
        f"Network namespaces need Linux and `{program}`. On Debian: apt-get install {_PROGRAMS[program]}"
    )


def _run(*argv, stdin=""):
    done = subprocess.run(argv, input=stdin, capture_output=True, text=True, check=False)
    if done.returncode:
        raise NetworkError(f"Cannot lay out network namespaces here. `{' '.join(argv)}` says: {done.stderr.strip()}")
