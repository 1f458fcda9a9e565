"""E-mail: one message, or an mbox of them. Attachments are named and not read."""

import email
import email.policy
import hashlib
import re
from contextlib import suppress
from email.message import EmailMessage, MIMEPart

from recallq.wire.sources import Source
from recallq_workers.ingest.readers import html
from recallq_workers.ingest.readers.decoding import decode, wide_encoding
from recallq_workers.ingest.readers.draft import Draft
from recallq_workers.ingest.readers.file import Encrypted, File, Refusal

_SEPARATOR = re.compile(rb"^From \S* .*\d\d:\d\d.*\n", re.MULTILINE)
_QUOTED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)


def read(file: File) -> list[Source]:
    data = decode(file).encode() if wide_encoding(file.data) else file.data.removeprefix(b"\xef\xbb\xbf")
    if not file.name.lower().endswith(".mbox"):
        return [_source(file, data)]
    sources = {}
    for number, part in enumerate(filter(bytes.strip, _SEPARATOR.split(data)), 1):
        try:
            source = _source(file, _QUOTED_FROM.sub(rb"\1", part))
        except Refusal as refusal:
            file.warn(f"message {number} was left out: it {refusal.detail}")
            continue
        # By content and not by position, which changes whenever an earlier message is deleted.
        source.id = f"{file.name}#{hashlib.sha256((source.text or '').encode()).hexdigest()[:12]}"
        sources[source.id] = source
    if not sources:
        raise Refusal("broken_file", "holds no message that can be read")
    return list(sources.values())


def _source(file: File, data: bytes) -> Source:
    message = email.message_from_bytes(data.lstrip(), policy=email.policy.default)
    headers = {name: value for name in ("From", "To", "Cc", "Date", "Subject") if (value := _header(message, name))}
    if not headers:
        raise Refusal("broken_file", "has none of the headers of an e-mail, such as From or Subject")
    if message.get_content_type() in ("multipart/encrypted", "application/pkcs7-mime"):
        raise Encrypted
    if attached := [name for part in message.walk() if (name := part.get_filename())]:
        headers["Attachments"] = ", ".join(attached)
        file.warn("its attachments were not read; save them as files to add them")
    draft = Draft()
    draft.paragraph("\n".join(f"{name}: {value}" for name, value in headers.items()))
    for kind in ("plain", "html"):
        body = message.get_body((kind,))
        if body is None or not (text := _content(file, body)).strip():
            continue
        if kind == "html":
            html.write_page(draft, html.parse(file, text))
        else:
            for paragraph in re.split(r"\n\s*\n", text):
                draft.paragraph(paragraph)
        break
    sent = getattr(message["Date"], "datetime", None) if "Date" in headers else None
    return draft.source(file, title=headers.get("Subject"), stated_date=sent or headers.get("Date"))


def _header(message: EmailMessage, name: str) -> str | None:
    with suppress(ValueError, IndexError, AttributeError):  # how the standard parser fails on a malformed address
        return str(message.get(name, "")).encode(errors="surrogateescape").decode(errors="replace")
    return None


def _content(file: File, body: MIMEPart) -> str:
    payload = body.get_payload(decode=True)
    charset = body.get_content_charset()
    if not isinstance(payload, bytes):
        return ""
    if charset and charset.startswith(("iso-2022", "utf-7")):  # these would pass for UTF-8
        with suppress(LookupError):
            payload = payload.decode(charset, errors="replace").encode(errors="replace")
    return decode(File(file.name, payload, file.warnings), charset)
