"""An identity provider on loopback, and one more API process on the shared stack, which trusts it."""

import json
import os
import secrets
import shutil
import subprocess
from base64 import urlsafe_b64encode
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

import httpx
from cryptography.hazmat.primitives.asymmetric import rsa
from filelock import FileLock
from jwt.algorithms import RSAAlgorithm

from recallq_deploy.process import Command
from recallq_deploy.services import api_command
from tests.service import ok
from tests.stack import HOST, Server, free_port, temporary_folder

FOLDER = Path(__file__).parent
CLIENT_SECRET = "a secret+with/odd:characters%"
CALLBACK = f"http://{HOST}/callback"
"""Never called: `authorize` stops at the redirect."""


def new_key():
    key = RSAAlgorithm.to_jwk(rsa.generate_private_key(65537, 2048), as_dict=True)
    return key | {"kid": secrets.token_hex(4), "key_ops": ["sign", "verify"]}


def _install():
    assert shutil.which("npm"), "These tests need Node 18 or newer, with npm."
    installed = FOLDER / "node_modules/.package-lock.json"
    with FileLock(FOLDER.parents[1] / ".venv/identity.lock"):
        if not installed.exists() or installed.stat().st_mtime < (FOLDER / "package-lock.json").stat().st_mtime:
            subprocess.run(["npm", "ci", "--no-audit", "--no-fund"], cwd=FOLDER, check=True)


class Identity:
    def __init__(self, logs):
        self._logs, self._port, self.api_port = logs, free_port(), free_port()
        self.issuer, self.url = f"http://{HOST}:{self._port}", f"http://{HOST}:{self.api_port}"
        self.process, self.keys = None, [new_key()]

    def start(self):
        """It signs with the first of `keys`, and publishes them all."""
        clients = [
            {"client_id": "pages", "client_secret": CLIENT_SECRET, "redirect_uris": [f"{self.url}/"]},
            {"client_id": "program", "token_endpoint_auth_method": "none", "redirect_uris": [CALLBACK]},
        ]
        env = os.environ | {"IDENTITY": json.dumps({"port": self._port, "keys": self.keys, "clients": clients})}
        command = Command("identity", [shutil.which("node"), str(FOLDER / "server.js")], env, is_ready=self._answers)
        self.process = Server(command, self._logs)
        self.process.start()

    def _answers(self):
        with suppress(httpx.HTTPError):
            return self.key_fetches() >= 0

    def key_fetches(self):
        return httpx.get(f"{self.issuer}/key-fetches", verify=False).json()

    def authorize(self, url, claims):
        """Sign in as a browser would, and return the query with which the provider sends it back."""
        with httpx.Client(base_url=self.issuer, verify=False) as browser:
            form = browser.get(url).headers["location"]
            resumed = browser.post(form, data={"claims": json.dumps(claims)}).headers["location"]
            return dict(httpx.URL(browser.get(resumed).headers["location"]).params)

    def tokens(self, claims, resource=None):
        verifier = secrets.token_urlsafe(32)
        challenge = urlsafe_b64encode(sha256(verifier.encode()).digest()).decode().rstrip("=")
        client = {"client_id": "program", "redirect_uri": CALLBACK, "resource": resource or f"{self.url}/mcp"}
        asked = {"response_type": "code", "scope": "openid profile", "code_challenge_method": "S256"}
        answer = self.authorize(httpx.URL("/auth", params=client | asked | {"code_challenge": challenge}), claims)
        form = client | {"grant_type": "authorization_code", "code": answer["code"], "code_verifier": verifier}
        return ok(httpx.post(f"{self.issuer}/token", data=form, verify=False))


@contextmanager
def trusted_identity(stack, grants):
    _install()
    with temporary_folder() as logs:
        identity = Identity(logs)
        oidc = {"issuer": identity.issuer, "url": identity.url, "client_id": "pages", "grants": grants}
        env = stack.env | {"RECALLQ_OIDC": json.dumps(oidc), "RECALLQ_OIDC_CLIENT_SECRET": CLIENT_SECRET}
        identity.api = Server(api_command(HOST, identity.api_port, env), logs)
        try:
            identity.start()
            identity.api.start()
            yield identity
        finally:
            identity.api.kill()
            identity.process.kill()
