"""One real stack serves most tests, each of which works in a brain of its own."""

import re

import pytest
from xdist.scheduler import LoadFileScheduling

from tests.service import Service
from tests.stack import Servers, Stack

Servers.fsync = False

QUICK = re.compile(
    r"tests/unit/|tests/integration/(agents/test_(client|commands|mcp)|code/test_code_recall"
    r"|test_(access|archives|bystanders|celery_adapter|claims|erasing|filters|migrations|old_versions|recalling"
    r"|standing|text_contexts|transcripts|users|writing))\.py"
)
"""What `-m quick` runs: the unit tests, and the main paths on the shared stack. Keep it under three minutes."""


@pytest.fixture(scope="session")
def servers():
    with Servers() as running:
        yield running


@pytest.fixture(scope="session")
def stack(servers):
    """Shared, so leave it as you found it. A test that stops a process or pauses a queue starts its own `Stack`."""
    with Stack(servers=servers) as running:
        yield running


@pytest.fixture(scope="session")
def service(stack):
    """The shared stack, as its fleet admin."""
    with Service(stack.url, stack.token) as admin:
        yield admin


@pytest.fixture
def brain(service):
    return service.new_brain()


class _ByStack(LoadFileScheduling):
    def _split_scope(self, nodeid):
        shared = re.match(r"tests/releases/[^[]+\[(\w+)|(tests/integration/embedding)/", nodeid)
        return shared[shared.lastindex] if shared else super()._split_scope(nodeid)


def pytest_xdist_make_scheduler(config, log):
    """With `-n`, tests that share a stack of their own go to one process: those of a file, a folder or a release."""
    return _ByStack(config, log)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if QUICK.match(item.nodeid):
            item.add_marker("quick")
