"""The fleet under drill: a worker for each queue, and a streaming replica that two channels read from."""

import json
import shutil
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

from bench.drill.outages import MODEL
from bench.drill.rewind import copy_primary
from bench.drill.traffic import Traffic
from recallq.wire.queues import QUEUES
from recallq_deploy.postgres import Postgres
from recallq_shared.jobs.queues import SPECS
from tests.network.namespaces import Network
from tests.network.relay import Relay
from tests.network.stack import ServersOnHosts, StackOnHosts, database_url
from tests.provider import KEY, Provider
from tests.stack import Server, Servers, Stack, Worker

DRILLED = [queue for queue in QUEUES if SPECS[queue].required]
"""The queues that the drill's traffic goes through."""


@dataclass(frozen=True)
class Fleet:
    stack: Stack
    replica_url: str
    traffic: Traffic
    replica: Server
    provider: Provider

    def rebuild_replica(self):
        self.replica.stop()
        shutil.rmtree(_replica_of(self.stack.servers).cluster)
        _copy_primary(self.stack.servers, _replica_of(self.stack.servers))
        self.replica.start()


@contextmanager
def running_fleet(ledger, *, across_hosts):
    with ExitStack() as cleanup:
        servers = cleanup.enter_context(ServersOnHosts(cleanup.enter_context(Network())) if across_hosts else Servers())
        cluster = _replica_of(servers)
        _copy_primary(servers, cluster)
        replica = Server(servers.placed(cluster.command()), servers.logs)
        cleanup.callback(replica.stop)
        replica.start()
        provider = cleanup.enter_context(Provider())
        replica_url, provider_url = cluster.url(), provider.url
        if across_hosts:
            replica_url = database_url(*servers.address_of(replica.name))
            provider_url = _relayed(provider.url, servers.network.host("provider"), cleanup)
        env = {"RECALLQ_LEXICAL_DATABASE_URL": replica_url, "RECALLQ_GRAPH_DATABASE_URL": replica_url}
        model = {"url": provider_url, "model": "bag", "dimension": provider.dimension, "key_env": "PROVIDER_KEY"}
        model["min_similarity"] = 0.2
        env |= {"RECALLQ_MODELS": json.dumps({MODEL: model}), "PROVIDER_KEY": KEY}
        workers = [Worker(queue, (queue,)) for queue in DRILLED]
        stack = cleanup.enter_context(
            (StackOnHosts if across_hosts else Stack)(servers=servers, env=env, workers=workers)
        )
        yield Fleet(stack, cluster.url(), Traffic(stack, ledger), replica, provider)


def _relayed(url, host, cleanup):
    """The URL at which `host` offers a server that listens on this machine's loopback."""
    parts = urlsplit(url)
    relay = cleanup.enter_context(Relay(host, host.address, None, (parts.hostname, parts.port)))
    return parts._replace(netloc=f"{relay.address}:{relay.port}").geturl()


def _replica_of(servers):
    return Postgres(servers.folder, name="replica", port=5433)


def _copy_primary(servers, replica):
    copy_primary(servers, replica.cluster, "--create-slot", "--slot=replica")
    sockets = replica.path_from_inside(replica.cluster) / ".."
    (replica.cluster / "standby.signal").touch()
    (replica.cluster / "postgresql.auto.conf").write_text(
        f"primary_conninfo = 'host={sockets} port=5432 user=recallq'\n"
        "primary_slot_name = replica\n"
        "hot_standby_feedback = on\n"
    )
