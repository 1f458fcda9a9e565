"""Making folders and chat exports, and uploading files."""

import json

from tests.service import ok


def send(brain, files, headers=None, params=None, **labels):
    parts = [("file", (name, data)) for name, data in files.items()]
    form = {"labels": json.dumps(labels)}
    return brain.service.post(
        f"{brain.path}/files", params={"wait": 30} | (params or {}), files=parts, data=form, headers=headers
    )


def upload(brain, files, **labels):
    return {file["name"]: file for file in brain.service.result(send(brain, files, **labels))["files"]}


def states(brain):
    return {source["id"]: source["state"] for source in ok(brain.get("sources"))["items"]}


def stored(brain, id):
    return ok(brain.service.get(brain.url("sources", id)))


def said(brain, id):
    return [message["text"] for message in stored(brain, id)["messages"]]


def fill(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def chatgpt(**chats):
    """`conversations.json`, from the texts of each chat by its ID."""

    def mapping(id, texts):
        return {
            f"{id}-{n}": {
                "parent": f"{id}-{n - 1}",
                "message": {"id": f"{id}-{n}", "author": {"role": "user"}, "content": {"parts": [text]}}
                | {"create_time": 1773446400 + n},
            }
            for n, text in enumerate(texts)
        }

    return json.dumps([{"id": id, "title": id, "mapping": mapping(id, texts)} for id, texts in chats.items()])


def slack_day(**texts):
    """From each text by its second, such as `s1="Hi"`."""
    return json.dumps(
        [
            {"type": "message", "user": "U1", "ts": f"{1773446400 + int(at[1:])}.0001", "text": t}
            for at, t in texts.items()
        ]
    )


def whatsapp(*lines, hour=9):
    """From lines such as `05 Noor: Hi`, which begin with their minute."""
    return "".join(f"14/03/2026, {hour:02}:{line[:2]} - {line[3:]}\n" for line in lines)


def telegram(id=7, **texts):
    """One chat, from each text by its ID, such as `m1="Hi"`. A dictionary gives other fields."""
    messages = [
        {"id": int(key[1:]), "type": "message", "date": "2026-03-14T01:00:00", "from": "Ana", "from_id": "user1"}
        | {"date_unixtime": str(1773446400 + int(key[1:]))}
        | (text if isinstance(text, dict) else {"text": text})
        for key, text in texts.items()
    ]
    return {"name": "Choir", "type": "private_group", "id": id, "messages": messages}


def messenger(path="inbox/zoe_1234567890", **texts):
    """A `message_N.json`, from each text by its second, such as `s1="Hi"`. A dictionary gives other fields."""
    messages = [
        {"sender_name": "Zoé", "timestamp_ms": 1000 * (1773446400 + int(key[1:]))}
        | (text if isinstance(text, dict) else {"content": text})
        for key, text in reversed(texts.items())
    ]
    saved = json.dumps({"messages": messages, "title": "Zoé", "thread_path": path}, ensure_ascii=False)
    return "".join(chr(byte) if byte < 128 else f"\\u{byte:04x}" for byte in saved.encode())
