"""`Servers` and `Stack` with each process on a host of its own, so that they meet only over TCP.

    with Network() as network, ServersOnHosts(network) as servers, StackOnHosts(servers=servers) as stack:
        stack.url                                 # on loopback, relayed to the API's host
        with network.cut([network.host("api")], [network.host("redis")]):
            ...

A host has its process's name. The caller still reaches the servers by their Unix sockets, which no cut affects.
"""

from dataclasses import replace

from recallq_deploy.services import api_command, why_not_ready
from tests.network.namespaces import SUBNET
from tests.network.relay import Relay
from tests.stack import HOST, Servers, Stack

PORTS = {"postgres": 5432, "postgres-replica": 5433, "redis": 6379, "api": 8787}


class ServersOnHosts(Servers):
    def __init__(self, network):
        self.network = network

    def placed(self, command):
        host = self.network.host(command.name)
        if command.name == "redis":
            options = ["--bind", host.address, "--port", str(PORTS["redis"]), "--protected-mode", "no"]
        else:
            options = ["-c", f"listen_addresses={host.address}"]
            with (command.cwd / "pg_hba.conf").open("a") as rules:
                rules.write(f"host all all {SUBNET} trust\n")
        return host.running(replace(command, argv=[*command.argv, *options]))

    def address_of(self, server):
        return self.network.host(server).address, PORTS[server]


def database_url(address, port):
    return f"postgresql://recallq@{address}:{port}/recallq"


def redis_url(address, port):
    return f"redis://{address}:{port}"


class StackOnHosts(Stack):
    """Its `servers` are `ServersOnHosts`. Its `env` may name other ways to them, such as relays."""

    def _server_urls(self):
        return database_url(*self.servers.address_of("postgres")), redis_url(*self.servers.address_of("redis"))

    def _api_command(self):
        network = self.servers.network
        address = network.host("api").address, PORTS["api"]
        self.port = self._cleanup.enter_context(Relay(None, HOST, network.host("callers"), address)).port
        self.url = f"http://{HOST}:{self.port}"
        return replace(api_command(*address, self.env), is_ready=lambda: why_not_ready(self.url) is None)

    def _placed(self, command):
        return self.servers.network.host(command.name).running(command)
