"""The names that the project promises to keep, and what loading them costs."""

import inspect
import os
import subprocess
import sys

import pytest

import recallq
from recallq import arguments
from recallq.cli.ask import ask
from recallq.wire.access import NewToken
from recallq.wire.brains import BrainSettings
from recallq.wire.recall import GraphOptions, Recall
from recallq.wire.scope import Scope
from recallq.wire.sources import Labels, Source


def public(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


def loaded_by(code, **env):
    report = (
        "import atexit, sys; atexit.register(lambda: print(*filter(sys.modules.get, sys.modules), file=sys.stderr))\n"
    )
    ran = subprocess.run([sys.executable, "-c", report + code], capture_output=True, text=True, env=os.environ | env)
    assert ran.returncode == 0, ran.stderr
    return {name.partition(".")[0] for name in ran.stderr.split()}, ran.stdout


def test_the_public_names_are_these():
    errors = {"RecallqError", "ProblemError", "NotConnectedError", "WaitTimeoutError"}
    assert public(recallq) == {"Client", "AsyncClient", *errors}


def test_both_clients_have_the_same_documented_methods(pytestconfig):
    methods = public(recallq.Client) - {"close"}
    assert methods == public(recallq.AsyncClient) - {"aclose"}
    manual = (pytestconfig.rootpath / "docs/clients.md").read_text()
    assert [name for name in methods if f"`{name}(" not in manual or not getattr(recallq.Client, name).__doc__] == []


@pytest.mark.parametrize(
    ("keywords", "model", "others"),
    [
        (arguments.RecallArguments, Recall, {"query"}),
        (arguments.LabelArguments, Labels, set()),
        (arguments.DocumentArguments, Source, {"text", "messages"}),
        (arguments.BrainArguments, BrainSettings, set()),
        (arguments.TokenArguments, NewToken, {"name", "roles"}),
    ],
)
def test_keyword_arguments_mirror_their_wire_model(keywords, model, others):
    assert (keywords.__optional_keys__ - set(Scope.model_fields)) | others == set(model.model_fields)


def test_a_call_can_be_narrowed_by_every_dimension():
    assert arguments.Dimensions.__optional_keys__ == set(Scope.model_fields)


def test_ask_has_an_option_for_every_field_of_a_recall():
    fields = {*Recall.model_fields, *Scope.model_fields, *(f"graph_{name}" for name in GraphOptions.model_fields)}
    assert fields - {"scope", "graph"} <= set(inspect.signature(ask).parameters)


HEAVY = {"celery", "fastapi", "mcp", "numpy", "psycopg", "redis", "tree_sitter"}
SERVER = {"recallq_api", "recallq_deploy", "recallq_shared", "recallq_workers"}


def test_the_client_loads_no_server_code():
    assert not loaded_by("from recallq import AsyncClient, Client")[0] & (HEAVY | SERVER)


def test_the_shell_completes_a_command_without_loading_anything_slow():
    words = {"_RECALLQ_COMPLETE": "complete_bash", "COMP_WORDS": "recallq token re", "COMP_CWORD": "2"}
    modules, completions = loaded_by("from recallq.cli import main; main()", **words)
    assert completions.split() == ["revoke"]
    assert not modules & (HEAVY | SERVER | {"httpx"})
