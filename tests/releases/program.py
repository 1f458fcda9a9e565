"""A user's program, written against the first release. Any release's client can run it against any later service.

    program.py store BRAIN ARCHIVE    fill a brain, export it, and print the tokens that were made
    program.py read BRAIN             print all that the brain holds, and what some questions find

With `--upgraded` at the end, it takes the changelog's upgrade steps, as it must against today's service.
What a later release added is used only if the client has it.
"""

import contextlib
import io
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from recallq import Client
from recallq.cli import main

UPGRADED = sys.argv[-1] == "--upgraded"
EVERY_USER = {"for_all": ["user_id"]} if UPGRADED else {}
"""The upgrade step for a write that is meant for every user, and for a recall that is to see every user's items."""
HAS_MEMORY = hasattr(Client, "set_standing")

REPOSITORY = {
    "billing/invoice.py": "from billing.tax import add_vat\n\n\ndef invoice_total(net):\n    return add_vat(net)\n",
    "billing/tax.py": "def add_vat(net):\n    return net * 1.2\n",
}
FILES = {
    "handbook/leave.md": b"---\nowner: people\n---\n# Leave\n\nParental leave lasts sixteen weeks.\n",
    "handbook/offices.csv": b"city,opened\nTrondheim,2019\nPorto,2023\n",
}
QUESTIONS = {
    "newest version": ("who approves vault changes?", {}),
    "earlier version": ("Marek", {"mode": "history", "channels": ["lexical"]}),
    "by meaning": ("which food makes her ill?", {"channels": ["semantic"], "scope": {"user_id": "ana"}}),
    "appended": ("allotment", {"channels": ["lexical"], **EVERY_USER}),
    "file": ("parental leave", {"collection": "handbook", "metadata": {"owner": "people"}}),
    "claim": ("vault approver", {"mode": "strict_accepted"}),
    "code": ("add_vat", {"scope": {"repositories": ["billing"]}}),
    "erased": ("quince", {"mode": "history", "channels": ["lexical"], **EVERY_USER}),
}


def store(client, archive):
    client.create_brain()
    labels = {"id": "runbook", "title": "Vault runbook", "collection": "ops", "metadata": {"team": "infra"}}
    client.add("Marek approves vault changes.\n\nKeys rotate monthly.", **labels)
    client.add("Ingrid approves vault changes.\n\nKeys rotate monthly.", **labels, aliases=["the safe"])
    client.add("The pager rota ended in May.", id="rota", expires_at="2999-01-01T00:00:00Z")
    client.retire("rota")
    client.add("A recipe for quince jelly.", id="recipe")
    client.erase_source("recipe")
    with tempfile.TemporaryDirectory() as folder:
        snapshot = client.publish("billing", _committed(Path(folder)))
    client.set_manifest("production", [{"repository": "billing", "snapshot": snapshot.id}])
    for user, said in (("ana", "I am allergic to peanuts."), ("bo", "I am allergic to wasps.")):
        client.append(f"chat-{user}", [{"id": "m1", "role": "user", "content": said}], scope={"user_id": user})
    client.append("chat-ana", [{"id": "m2", "speaker": "Ana", "text": "I got an allotment."}], scope={"user_id": "ana"})
    client.upload(FILES, collection="handbook", scope={"project": "hr"}, **EVERY_USER)
    claim = client.propose("vault", "approver", "Ingrid", ["runbook"], **EVERY_USER)
    client.review(claim.id, "accepted", revision=claim.revision)
    client.set_task("triage", {"project": "hr"})
    if HAS_MEMORY:
        _store_memory(client)
    tokens = {
        user: client.create_token(user, {client.brain: "reader"}, scope={"user_id": user}) for user in ("ana", "bo")
    }
    client.revoke_token(tokens["bo"].id)
    while client.status().background:
        time.sleep(0.1)
    with Path(archive).open("wb") as file:
        client.export_archive(file)
    return {user: token.token for user, token in tokens.items()}


def _store_memory(client):
    cy = {"scope": {"user_id": "cy"}}
    client.update_brain(retention={"versions": 5})
    client.add("Always answer in Welsh.", id="tone", standing=True, **cy)
    client.start_extraction("chat", needs_review=False, wait_seconds=0)
    call = {"id": "c1", "type": "function", "function": {"name": "pollen", "arguments": '{"city": "Bangor"}'}}
    transcript = [
        {"id": "t1", "role": "user", "content": "I am allergic to birch.", "metadata": {"app": "phone"}},
        {"id": "t2", "role": "assistant", "content": None, "tool_calls": [call]},
        {"id": "t3", "role": "tool", "content": "Pollen is high.", "tool_call_id": "c1"},
    ]
    client.append("chat-cy", transcript, **cy)
    while client.extraction().waiting_conversations:
        time.sleep(0.1)


def _read_memory(client):
    standing = [item.text for item in client.recall("ferries", scope={"user_id": "cy"}).context.items if item.standing]
    return {
        "retention": client.settings().retention,
        "users": list(client.users()),
        "standing": sorted(standing),
        "extraction": client.extraction(),
    }


def _committed(folder):
    for name, text in REPOSITORY.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for command in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Start"]):
        subprocess.run(["git", *command], cwd=folder, check=True)
    return folder


def read(client):
    ids = [source.id for source in client.sources()]
    first = client.recall("vault", iterative={}, limit=1)
    appended = client.recall("allotment", channels=["lexical"], **EVERY_USER)
    return {
        **(_read_memory(client) if HAS_MEMORY else {}),
        "versions": [client.source(id, version=v.version) for id in ids for v in client.versions(id)],
        "revisions": [revision for claim in client.claims() for revision in client.revisions(claim.id)],
        "snapshots": list(client.snapshots("billing")),
        "manifests": list(client.manifests("production")),
        "tasks": list(client.tasks()),
        "answers": {
            name: [item.text for item in client.recall(query, **options).context.items]
            for name, (query, options) in QUESTIONS.items()
        },
        "evidence": client.evidence(appended.context.items[0]),
        "followed_up": bool(client.followup(first, "parental leave").context.items),
        "call_edges": sum(edge.relation == "calls" for edge in client.explore("add_vat", kind="combined").edges),
        "command_line": _command("ask", "parental leave", "--brain", client.brain, "--json")["status"],
    }


def _command(*arguments):
    with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.suppress(SystemExit):
        main(list(arguments))
    return json.loads(printed.getvalue())


if __name__ == "__main__":
    action, brain, *rest = sys.argv[1 : -1 if UPGRADED else None]
    with Client(brain=brain) as connected:
        outcome = {"store": store, "read": read}[action](connected, *rest)
    print(json.dumps(outcome, default=lambda reply: reply.model_dump(mode="json")))
