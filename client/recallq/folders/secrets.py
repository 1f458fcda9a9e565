"""Obvious secrets. This keeps accidents out of a brain; it is no substitute for a secret scanner."""

import fnmatch
import re

SECRET_NAMES = (
    *(".env", ".env.*", "*.env", ".netrc", "_netrc", ".pgpass", "pgpass.conf", ".npmrc", ".pypirc", ".htpasswd"),
    *("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "*.pem", "*.key", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.kdbx"),
    *("credentials", "credentials.json", "credentials.csv", "*accesskeys.csv", "client_secret*.json", "kubeconfig"),
    *("secrets.json", "secrets.yaml", "secrets.yml", "secrets.toml", "secrets.txt", "passwords.txt", "passwords.csv"),
    *("*.tfstate", "*.tfstate.backup"),
)
_NAME = re.compile("|".join(map(fnmatch.translate, SECRET_NAMES)), re.IGNORECASE)

# Each starts with a literal, which keeps the search of a large file fast.
_CONTENTS = [
    (what, re.compile(pattern))
    for what, pattern in (
        # A manual shows the first line of a key; only a real one goes on with a line of Base64.
        ("a private key", rb"PRIVATE KEY(?: BLOCK)?-----[^.]{0,200}?[A-Za-z0-9+/]{60}"),
        ("a private key", rb"Private-Lines: \d+\s+[A-Za-z0-9+/]{40}"),
        ("an AWS access key", rb"AKIA(?<![A-Za-z0-9+/]AKIA)[A-Z2-7]{16}(?![A-Za-z0-9+/])"),
        ("a GitHub token", rb"gh[pousr]_[A-Za-z0-9]{36}"),
        ("a GitHub token", rb"github_pat_\w{80}"),
        ("a GitLab token", rb"glpat-[\w-]{20}"),
        ("a Slack token", rb"xox[abp]-\d{9,}-\d{9,}-[\w-]{20,}"),
        ("a Stripe key", rb"sk_live_[A-Za-z0-9]{24}"),
        ("an API key", rb"sk-(?:proj|svcacct|ant)-[\w-]{60}"),
    )
]
_PLACEHOLDER = re.compile(rb"EXAMPLE|(.)\1{11}$")


def secret_name(name: str) -> bool:
    """Whether files of this name, without their folder, hold secrets as a rule."""
    return _NAME.match(name) is not None


def secret_in(data: bytes) -> str | None:
    """What kind of secret the content holds, such as "a private key". Never the secret itself."""
    if b"\0" in data[:64]:  # UTF-16
        data = data.replace(b"\0", b"")
    for what, pattern in _CONTENTS:
        if any(not _PLACEHOLDER.search(match[0]) for match in pattern.finditer(data)):
            return what
    return None
