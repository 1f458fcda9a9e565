"""E-mail: one message, or an mbox of them, with what each one forwards and has attached."""

import base64
import codecs
import email
import email.policy
import hashlib
import mimetypes
import quopri
import re
from collections.abc import Iterator
from contextlib import suppress
from email.message import EmailMessage, MIMEPart

from recallq.wire.base import size_of
from recallq.wire.sources import Source
from recallq_workers.readers import html
from recallq_workers.readers.attachments import embedded_text
from recallq_workers.readers.decoding import decode, with_line_feeds
from recallq_workers.readers.draft import Draft
from recallq_workers.readers.file import Encrypted, File, Refusal

# A line of a body may start with "From " too, but has no header after it.
_SEPARATOR = re.compile(rb"^From(?: \S*+| \S*+ .*\d\d:\d\d.*)?[ \t]*+\r?\n(?=>?[A-Za-z][\w-]*+:|>From )", re.MULTILINE)
_QUOTED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
_HEADERS = ("From", "To", "Cc", "Date", "Subject")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_LOST_IN_PLAIN_TEXT = re.compile(r"<(?:table|s|del|strike|sup)\b|line-through", re.IGNORECASE)
_MAX_DEPTH = 20


def read(file: File) -> list[Source]:
    # Each part has a charset of its own, so the file stays bytes, unless an editor saved all of it as UTF-16.
    data = decode(file).encode() if b"\0" in file.data[:4] else file.data.removeprefix(b"\xef\xbb\xbf")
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
    message = _parse(data)
    headers = _headers(message)
    if not headers:
        raise Refusal("broken_file", "has none of the headers of an e-mail, such as From or Subject")
    if message.get_content_type() in _ENCRYPTED:
        raise Encrypted
    draft = Draft()
    _write_message(file, draft, message, 1)
    sent = getattr(message["Date"], "datetime", None) if "Date" in headers else None
    return draft.source(file, title=headers.get("Subject"), stated_date=sent or headers.get("Date"))


def _parse(data: bytes) -> EmailMessage:
    try:
        return email.message_from_bytes(data.lstrip(), policy=email.policy.default)
    except (ValueError, IndexError, AttributeError) as error:  # how the standard parser fails on a malformed header
        raise Refusal("broken_file", "has a header that cannot be read, such as its Content-Type") from error


def _headers(message: MIMEPart) -> dict[str, str]:
    return {name: value for name in _HEADERS if (value := _header(message, name))}


def _write_message(file: File, draft: Draft, message: MIMEPart, level: int) -> None:
    """Its own text first, then what it encloses, each under a heading of this level."""
    parts = list(_shown_parts(file, message))
    enclosed = [part for part in parts if not _is_body(part)]
    headers = _headers(message)
    if names := [name for part in enclosed if (name := part.get_filename())]:
        headers["Attachments"] = ", ".join(names)
    draft.paragraph("\n".join(f"{name}: {value}" for name, value in headers.items()))
    for part in filter(_is_body, parts):
        _write_body(file, draft, part)
    for part in enclosed:
        if part.get_content_maintype() != "message" or not part.is_multipart():
            _write_attachment(file, draft, part, level)
        elif level > _MAX_DEPTH:
            file.left_out(f"messages that lie inside more than {_MAX_DEPTH} others")
        elif part.get_content_subtype() in ("rfc822", "global", "news"):
            inner = _enclosed_message(part)
            draft.heading(level, f"Enclosed message: {_header(inner, 'Subject') or 'no subject'}")
            _write_message(file, draft, inner, level + 1)
        else:  # a report of delivery, which is all headers
            draft.paragraph(
                "\n".join(f"{name}: {value}" for each in _children(part) for name, value in each.raw_items())
            )


def _children(part: MIMEPart) -> list[MIMEPart]:
    return [each for each in part.get_payload() if isinstance(each, MIMEPart)] if part.is_multipart() else []


def _shown_parts(file: File, part: MIMEPart) -> Iterator[MIMEPart]:
    if part.get_content_type() in _ENCRYPTED:
        file.left_out("encrypted parts")
    elif part.get_content_maintype() != "multipart" or not part.is_multipart():
        if not part.get_content_subtype().endswith(("-signature", "applefile")):
            yield part
    elif part.get_content_subtype() == "alternative":
        forms = [list(_shown_parts(file, each)) for each in _children(part)]
        yield from filter(_is_body, _best_form(file, forms))
        # Apple Mail puts the attachments inside the HTML form.
        yield from (each for form in forms for each in form if not _is_body(each))
    else:
        for each in _children(part):
            yield from _shown_parts(file, each)


def _best_form(file: File, forms: list[list[MIMEPart]]) -> list[MIMEPart]:
    """Plain text, unless it says less than the HTML."""

    def text(form: list[MIMEPart], kind: str) -> str:
        return "\n".join(_content(file, part) for part in form if _is_body(part) and part.get_content_subtype() == kind)

    plain = max(forms, key=lambda form: len(text(form, "plain").strip()), default=[])
    rich = max(forms, key=lambda form: len(text(form, "html")), default=[])
    markup = text(rich, "html")
    words = len(re.sub(r"<[^<>]*>", " ", markup.rpartition("</style>")[2]).split())
    return rich if _LOST_IN_PLAIN_TEXT.search(markup) or len(text(plain, "plain").split()) < 0.8 * words else plain


def _is_body(part: MIMEPart) -> bool:
    # A multipart that could not be split is shown as it is.
    is_text = part.get_content_type() in ("text/plain", "text/html", "text/enriched", "text/rfc822-headers")
    return (is_text or part.get_content_maintype() == "multipart") and not (part.get_filename() or part.is_attachment())


def _write_body(file: File, draft: Draft, part: MIMEPart) -> None:
    text = _content(file, part)
    if part.get_content_subtype() == "html":
        html.write_page(draft, html.parse(file, f"<html>{text}"), whole=True)
        return
    if str(part.get_param("format")).lower() == "flowed":  # a space at the end of a line joins it to the next
        joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        text = re.sub(r"(?<!\n--) \n(?:>+ ?(?=[^\s>])|(?=[^\n>]))", joint, text)
    for paragraph in re.split(r"\n\s*\n", text):
        draft.paragraph(paragraph, keep_indents=True)


def _enclosed_message(part: MIMEPart) -> MIMEPart:
    """Some programs encode it, which the standard forbids and the parser does not undo."""
    inner, encoding = _children(part)[0], (_header(part, "Content-Transfer-Encoding") or "").strip().lower()
    with suppress(ValueError):
        if encoding == "base64" and not inner.keys():
            return _parse(base64.b64decode(str(inner.get_payload())))
        if encoding == "quoted-printable":
            return _parse(quopri.decodestring(inner.as_bytes()))
    return inner


def _write_attachment(file: File, draft: Draft, part: MIMEPart, level: int) -> None:
    if part.get_content_maintype() == "image":
        file.left_out("pictures")
        return
    name = part.get_filename() or "unnamed"
    if "." not in name:
        name += mimetypes.guess_extension(part.get_content_type()) or ""
    data = part.get_payload(decode=True)
    if part.get_content_maintype() == "text" and part.get_content_charset():
        with suppress(Refusal):
            data = _content(file, part).encode(errors="replace")
    text = embedded_text(file, name, data if isinstance(data, bytes) else b"")
    if size_of(text) + 10_000 > draft.room:
        file.warn(f"its attachment {name[:100]!r} was not read: it is too long; add it by itself")
    elif text:
        draft.heading(level, f"Attachment: {name}")
        draft.markdown(text, deeper=level)


def _header(message: MIMEPart, name: str) -> str | None:
    with suppress(ValueError, IndexError, AttributeError):  # how the standard parser fails on a malformed address
        return str(message.get(name, "")).encode(errors="surrogateescape").decode(errors="replace")
    return None


def _content(file: File, body: MIMEPart) -> str:
    payload = body.get_payload(decode=True)
    charset = body.get_content_charset()
    if not isinstance(payload, bytes):
        return ""
    if charset:
        with suppress(LookupError, ValueError):  # a part that is not what it declares is like one that declares nothing
            # Mail programs read Latin-1 as Windows-1252, and senders rely on it.
            text = payload.decode("cp1252" if codecs.lookup(charset).name == "iso8859-1" else charset)
            return with_line_feeds(text.removeprefix("\ufeff"))
    return decode(File(file.name, payload, file.warnings))
