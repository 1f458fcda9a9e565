"""What a model is shown through MCP: `python -m bench.budget.mcp`, against the service at RECALLQ_URL.

It publishes the installed httpx package into a new brain, asks ten questions about it, and erases the brain.
"""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx

CALLERS = {"direction": "in", "relations": ["calls"]}
QUESTIONS = [
    ("recall", {"query": "where are redirects followed?"}, "_send_handling_redirects"),
    ("recall", {"query": "how is the digest auth header built?"}, "_build_auth_header"),
    ("recall", {"query": "where is encode_multipart_data defined?"}, "def encode_multipart_data"),
    ("recall", {"query": "how are proxies read from the environment?"}, "get_environment_proxies"),
    ("recall", {"query": "what does raise_for_status raise?"}, "HTTPStatusError"),
    ("recall", {"query": "who calls normalize_path?"}, "normalize_path(path)"),
    ("explore_graph", {"start": ["to_bytes"], **CALLERS}, "_build_auth_header"),
    ("explore_graph", {"start": ["urlparse"], **CALLERS}, "copy_with"),
    ("explore_graph", {"start": ["encode_request"], "direction": "out"}, "encode_json"),
    (
        "find_path",
        {"start": "Client.send", "end": "Client._send_single_request", "direction": "out"},
        "_send_handling_auth",
    ),
]
"""Each with its tool, and words that a right answer holds."""


def publish(brain: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(Path(httpx.__file__).parent, Path(folder, "httpx"), ignore=shutil.ignore_patterns("*.pyc"))
        command = [sys.executable, "-m", "recallq", "repo", "add", folder, "--name", "httpx", "--brain", brain]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def main() -> None:
    brain = f"bench-mcp-{secrets.token_hex(4)}"
    headers = {
        "Authorization": f"Bearer {os.environ['RECALLQ_TOKEN']}",
        "Accept": "application/json, text/event-stream",
    }
    with httpx.Client(base_url=os.environ["RECALLQ_URL"], headers=headers, timeout=120) as http:

        def call(method: str, **params: object) -> dict:
            request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            return http.post("/mcp", params={"brain": brain}, json=request).raise_for_status().json()["result"]

        tools = [
            {name: tool[name] for name in ("name", "description", "inputSchema")}
            for tool in call("tools/list")["tools"]
        ]
        print(f"{len(json.dumps(tools, separators=(',', ':'))):7,} bytes: the tools' names, descriptions and arguments")
        publish(brain)
        try:
            total = 0
            for tool, arguments, expected in QUESTIONS:
                text = call("tools/call", name=tool, arguments=arguments)["content"][0]["text"]
                total += len(text.encode())
                print(
                    f"{len(text.encode()):7,} bytes, {'answered' if expected in text else 'MISSED'}: {tool} {arguments}"
                )
            print(f"{total:7,} bytes in all")
        finally:
            http.delete(f"/v1/brains/{brain}")


if __name__ == "__main__":
    main()
