"""The TypeScript client, as a user gets it: packed, and installed outside the checkout. It needs Node and npm."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "typescript"
EXAMPLE = re.search(r"```ts\n(.*?)```\n\n```text\n(.*?)```", (ROOT / "docs/clients.md").read_text(), re.DOTALL)
QUIET = {"npm_config_audit": "false", "npm_config_fund": "false", "npm_config_update_notifier": "false"}


def run(*command, cwd, **env):
    ran = subprocess.run(command, cwd=cwd, env=os.environ | QUIET | env, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


@pytest.fixture(scope="module")
def tools():
    """The package's development tools, at the versions in its lock file."""
    assert shutil.which("npm"), "These tests need Node 18 or newer, with npm."
    installed = PACKAGE / "node_modules/.package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < (PACKAGE / "package-lock.json").stat().st_mtime:
        run("npm", "ci", cwd=PACKAGE)
    return PACKAGE / "node_modules"


@pytest.fixture(scope="module")
def application(tools, tmp_path_factory):
    """A project that has installed the packed client, and compiled the tests and the manual's example against it."""
    folder = tmp_path_factory.mktemp("application")
    run("npm", "pack", "--pack-destination", folder, cwd=PACKAGE)
    (folder / "package.json").write_text('{"type": "module"}')
    run("npm", "install", "--offline", *folder.glob("*.tgz"), cwd=folder)
    shutil.copy(PACKAGE / "test/client.test.ts", folder)
    (folder / "example.ts").write_text(EXAMPLE[1])
    options = {"strict": True, "module": "NodeNext", "target": "ES2022", "lib": ["ES2022"], "skipLibCheck": True}
    types = {"typeRoots": [str(tools / "@types")], "types": ["node"]}
    (folder / "tsconfig.json").write_text(json.dumps({"compilerOptions": options | types}))
    run(tools / ".bin/tsc", cwd=folder)
    return folder


def test_the_generated_types_are_current_and_the_code_is_formatted(tools):
    run("npm", "run", "check", cwd=PACKAGE, PYTHON=sys.executable)


def test_the_lock_file_names_no_registry():
    assert '"resolved"' not in (PACKAGE / "package-lock.json").read_text()


def test_the_package_installs_alone(application):
    assert [path.name for path in (application / "node_modules").glob("[!.]*")] == ["recallq-client"]


def test_the_clients_own_tests_pass_on_the_service(application, stack):
    environment = {"RECALLQ_URL": stack.url, "RECALLQ_TOKEN": stack.token}
    printed = run("node", "--test-reporter=tap", "client.test.js", cwd=application, **environment)
    written = (PACKAGE / "test/client.test.ts").read_text().count("\ntest(")
    assert f"# pass {written}\n" in printed


def test_the_manuals_example_does_what_it_says(application, stack):
    assert run("node", "example.js", cwd=application, RECALLQ_URL=stack.url, RECALLQ_TOKEN=stack.token) == EXAMPLE[2]
