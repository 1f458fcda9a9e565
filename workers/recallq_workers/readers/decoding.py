"""Bytes to text, however they were saved."""

import codecs
import re

from recallq_workers.readers.file import File, Refusal

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SAMPLE = 65_536
_CONTROL = re.compile(r"[\x00-\x06\x0e-\x19\x1c-\x1f]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
# What other code pages look like when they are read as Windows-1252: runs of accents, and symbols inside words.
_NOT_WESTERN = re.compile(r"[À-ÿ]{3}|[^\x00-\x7f]{4}|[a-z][¡-¬¯-³¹-¿ƒ†‡ˆ‰˜\ufffd][a-z]|\ufffd")
_STRAY_BYTE = re.compile(r"[\udc80-\udcff]")
_CODE_PAGES = ["cp1252", "cp1250", "cp1251", "koi8_r", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"]
_CODE_PAGES += ["cp932", "euc_jp", "gb18030", "big5", "cp949", "mac_roman"]


def decode(file: File, declared: str | None = None) -> str:
    """The text, without a byte order mark and with LF line ends. `declared` counts if the bytes are not Unicode."""
    text = _decode(file, declared)
    sample = text[:_SAMPLE].rstrip("\0")
    if len(_CONTROL.findall(sample)) > max(2, len(sample) // 50):
        raise Refusal("unsupported_format", "is neither text nor in a format that can be read")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _decode(file: File, declared: str | None) -> str:
    data = file.data.removeprefix(codecs.BOM_UTF8)
    if wide := wide_encoding(data):
        return data.decode(wide, errors="replace")
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        first_stray = error.start
    if declared:
        try:
            # Browsers read Latin-1 as Windows-1252, and pages rely on it.
            return data.decode("cp1252" if codecs.lookup(declared).name == "iso8859-1" else declared)
        except (LookupError, ValueError):
            pass
    sample = data[max(0, first_stray - _SAMPLE // 2) :][:_SAMPLE]
    runs = _NOT_ASCII.findall(sample.decode(errors="surrogateescape"))
    if sum(not _STRAY_BYTE.search(run) for run in runs) * 2 >= len(runs):
        line = data.count(b"\n", 0, first_stray) + 1
        file.warn(f"is UTF-8 with other bytes mixed in, first on line {line}; those were read as Windows-1252")
        return _STRAY_BYTE.sub(_as_western, data.decode(errors="surrogateescape"))
    western = sample.decode("cp1252", errors="replace")
    if b"\0" in sample or len(_NOT_WESTERN.findall(western)) * 20 <= len(_NOT_ASCII.findall(western)):
        return data.decode("cp1252", errors="replace")
    return _guess(file, data)


def wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    even, odd = data[:_SAMPLE:2], data[1:_SAMPLE:2]
    for high, low, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if high.count(0) > max(1, len(high) // 10, low.count(0) * 20):
            return encoding
    return None


def _as_western(stray: re.Match[str]) -> str:
    return stray[0].encode(errors="surrogateescape").decode("cp1252", errors="replace")


def _guess(file: File, data: bytes) -> str:
    from charset_normalizer import from_bytes

    best = from_bytes(data, cp_isolation=_CODE_PAGES).best()
    if best is None:
        raise Refusal("unknown_encoding", "is not in UTF-8, UTF-16 or a code page that can be told; save it as UTF-8")
    file.warn(f"is not Unicode, and was read as {best.encoding} by a guess; save it as UTF-8 if its text looks wrong")
    return str(best)


def unfenced(text: str) -> str:
    """Data that was copied from a chat or a README may still have its code fence around it."""
    trimmed = text.strip()
    if trimmed.startswith("```") and trimmed.endswith("\n```"):
        return trimmed.partition("\n")[2].removesuffix("```")
    return text
