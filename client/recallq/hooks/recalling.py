"""What the hook gives an agent. Both hosts move more than about 10,000 characters to a file, so it stays under that."""

from typing import Any

from recallq.folders.secrets import secret_in
from recallq.hooks.hosts import MEMORY_TAG, own_words
from recallq.hooks.service import Service
from recallq.hooks.transcripts import SESSION_KEY

CONTEXT_BYTES = 4000
_MAX_QUERY_BYTES = 65_536


def at_the_start(service: Service, project: str) -> str:
    """The project's standing facts, and the end of its latest conversations."""
    # The filter that leaves code and documents out of the latest work would leave standing notes out too.
    listed = _recall(service, project, limit=1, standing_share=0.5, context_bytes=2 * CONTEXT_BYTES)
    latest = _recall(service, project, format="text", standing_share=0, where={SESSION_KEY: {"$exists": True}})
    parts = []
    if listed and (facts := [_fact(item) for item in listed["context"]["items"] if item.get("standing")]):
        more = "Some more did not fit.\n" if listed["coverage"].get("standing_left_out") else ""
        parts.append(f"Standing facts of this project. {listed['context']['instruction']}\n{''.join(facts)}{more}")
    if latest and latest["context"]["items"]:
        parts.append(f"The latest work in this project. {latest['text']}")
    return _enclosed("\n".join(parts))


def for_a_prompt(service: Service, project: str, session: str, prompt: str) -> str:
    """From other conversations, code and documents, if they are likely to hold something for it."""
    said = own_words("user", prompt)
    words = said.text.encode(errors="replace") if said else b""
    if not words or secret_in(words):  # the service keeps a query for some minutes
        return ""
    if len(words) > _MAX_QUERY_BYTES:  # the question may come after what was pasted
        words = b"%b\n\n%b" % (words[: (half := _MAX_QUERY_BYTES // 2 - 1)], words[-half:])
    query, others = words.decode(errors="ignore"), {SESSION_KEY: {"$ne": session}}
    found = _recall(service, project, query=query, format="text", limit=5, standing_share=0, where=others)
    return _enclosed(f"Recalled from this project. {found['text']}") if found and found["status"] == "results" else ""


def _recall(service: Service, project: str, **options: object) -> Any:
    """None if the job failed or is late."""
    common = {"project_only": True, "context_bytes": CONTEXT_BYTES, "on_channel_failure": "partial"}
    body = common | {"deadline_seconds": service.seconds} | options
    return service.post(project, f"recalls?wait={service.seconds}", body).get("result")


def _fact(item: dict[str, Any]) -> str:
    kind = f"claim: {item['claim']['review']}" if item.get("claim") else "note"
    return f"({kind})\n" + "".join(f"> {line}\n" for line in item["text"].splitlines())


def _enclosed(text: str) -> str:
    return f"<{MEMORY_TAG}>\n{text.rstrip()}\n</{MEMORY_TAG}>" if text else ""
