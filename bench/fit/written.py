"""The chats in `chats/`, as a data set. They are model-written and model-labelled, and their people are invented.

Public sets have too few facts that change or are corrected to fit weights for those. Each file is one person's year:

    = 2026-01-06                          begins a chat
    u(car1): text                         the user's message; `a` is the assistant's, and the label is optional
    ? change | question | car2 | car1     a kind, a question, its evidence, and what that evidence replaces
"""

import gzip
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

_MESSAGE = re.compile(r"([ua])(?:\((\S+)\))?: (.+)")
_SPEAKERS = {"u": "user", "a": "assistant"}
_ASKED_AT = "2026-12-31T12:00:00Z"


def written_set(parent: Path) -> Path:
    """Writes the set into a folder under `parent`, and returns that."""
    people = [_read(file) for file in sorted(Path(__file__).with_name("chats").glob("*.txt"))]
    folder = parent / "written"
    folder.mkdir(parents=True, exist_ok=True)
    sources = _lines(chat for chats, _ in people for chat in chats)
    (folder / "sources.jsonl.gz").write_bytes(gzip.compress(sources, mtime=0))
    (folder / "queries.jsonl").write_bytes(_lines(question for _, questions in people for question in questions))
    return folder


def _read(file: Path) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    chats, questions, labelled = [], [], {}
    for line in filter(None, file.read_text(encoding="utf-8").splitlines()):
        if line.startswith("= "):
            day, name = line[2:], f"{file.stem}-{len(chats) + 1}"
            chats.append({"brain": file.stem, "id": name, "occurred_at": f"{day}T12:00:00Z", "messages": []})
        elif line.startswith("? "):
            kind, query, *labels = (field.strip() for field in f"{line[2:]}|".split("|"))
            relevant, stale = ([labelled[label] for label in each.split()] for each in labels[:2])
            asked = {"brain": file.stem, "query": query, "options": {"reference_time": _ASKED_AT}}
            questions.append(asked | {"category": kind, "relevant": relevant, "stale": stale})
        else:
            speaker, label, text = _MESSAGE.fullmatch(line).groups()
            messages = chats[-1]["messages"]
            labelled[label] = f"{chats[-1]['id']}.{len(messages) + 1}"
            messages.append({"id": labelled[label], "speaker": _SPEAKERS[speaker], "text": text})
    return chats, questions


def _lines(records: Iterable[dict[str, Any]]) -> bytes:
    return "".join(f"{json.dumps(record)}\n" for record in records).encode()
