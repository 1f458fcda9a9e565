"""The workers' queue connection reads a Redis URL as the rest of recallq does. Here Redis speaks only TLS."""

import os
from datetime import UTC, datetime, timedelta

import pytest
import redis
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from kombu.exceptions import OperationalError

from recallq_deploy import roles
from recallq_deploy.errors import StackError
from recallq_deploy.process import Command
from recallq_deploy.programs import provide, server_program
from recallq_shared.settings import settings
from recallq_workers.runtime.celery_adapter import celery_app
from tests.stack import Server, free_port, temporary_folder


def write_self_signed(file):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=localhost")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    certificate = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(certificate.sign(key, hashes.SHA256()).public_bytes(pem) + secret)


@pytest.fixture(scope="module")
def url_of():
    """Fills `{port}` and `{trust}`, the option that trusts the server's certificate, into a URL."""
    provide()
    with temporary_folder() as folder:
        port, pem, log = free_port(), folder / "localhost.pem", folder / "redis.out"
        write_self_signed(pem)
        tls = ["--tls-port", str(port), "--tls-cert-file", pem, "--tls-key-file", pem, "--tls-auth-clients", "no"]
        plain = ["--port", "0", "--bind", "127.0.0.1", "--requirepass", "p@ss", "--save", "", "--logfile", log]
        argv = [server_program("redis-server"), *tls, *plain]

        def is_ready():
            return log.exists() and "Ready to accept" in log.read_text()

        server = Server(Command("redis", argv, {"PATH": os.defpath}, cwd=folder, is_ready=is_ready), folder / "logs")
        server.start()
        yield lambda url: url.format(port=port, trust=f"ssl_ca_certs={pem}")
        server.stop()


def send(url, queue):
    with celery_app(url) as app, app.connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)
        connection.Producer().publish({}, routing_key=queue)


@pytest.mark.parametrize("url", ["rediss://:p%40ss@localhost:{port}", "rediss://:p%40ss@127.0.0.1:{port}?{trust}"])
def test_a_worker_refuses_a_certificate_that_is_not_trusted_or_is_another_hosts(url_of, url):
    with pytest.raises(OperationalError, match="certificate verify failed"):
        send(url_of(url), "refused")


@pytest.mark.parametrize(
    "url",
    [
        "rediss://:p%40ss@localhost:{port}/2?{trust}",
        "rediss://localhost:{port}?{trust}&db=3&health_check_interval=30&socket_timeout=4&password=p%40ss",
        "rediss://default:p%40ss@127.0.0.1:{port}/4?ssl_cert_reqs=none",
    ],
)
def test_a_worker_reaches_the_database_that_redis_py_reaches(url_of, url):
    send(url_of(url), "reached")
    with redis.Redis.from_url(url_of(url)) as client:
        assert client.llen("reached") == 1


@pytest.mark.parametrize("option", ["databse", "decode_responses", "ssl_ca_certs"])
def test_an_option_that_cannot_work_is_named_at_the_start(monkeypatch, request, option):
    monkeypatch.setenv("RECALLQ_DATABASE_URL", "postgresql:///recallq")
    monkeypatch.setenv("RECALLQ_REDIS_URL", f"redis://localhost?{option}=1")
    settings.cache_clear()
    request.addfinalizer(settings.cache_clear)
    with pytest.raises(StackError, match=option):
        roles.checked_settings()
