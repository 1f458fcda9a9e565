"""The real frameworks, with their tracing off: it would call their makers' services."""

import os

import pytest

from recallq import Client

os.environ.update(
    OPENAI_AGENTS_DISABLE_TRACING="true",
    LANGSMITH_TRACING="false",
    LANGSMITH_TRACING_V2="false",
    LANGCHAIN_TRACING_V2="false",
)


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def client(stack, service):
    """For a brain that refuses any call without a user."""
    with Client(stack.url, stack.token, brain=service.new_brain(require_scope=["user_id"]).name) as client:
        yield client
