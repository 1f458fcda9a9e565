"""Bytes to text, however they were saved."""

from typing import NamedTuple

import chardet


class Decoded(NamedTuple):
    text: str
    """Without a byte order mark. Bytes that the encoding lacks have become U+FFFD."""
    encoding: str
    is_guessed: bool
    """Whether only the frequencies of its letters told the encoding."""


def decode(data: bytes) -> Decoded | None:
    """Returns None if the bytes are not text. The charset that HTML, XML or Python source declares is obeyed."""
    found = chardet.detect(
        data.replace(b"\x1b[", b" ["),  # A terminal's colour codes would make a log pass for binary.
        max_bytes=len(data) + 1,
        encoding_era=chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO,  # The rest mostly mislead.
        prefer_superset=True,
        no_match_encoding=None,
    )
    if not (encoding := found["encoding"]):
        return None
    is_guessed = found["confidence"] < 0.95 and not encoding.lower().startswith("utf")
    return Decoded(data.decode(encoding, errors="replace"), encoding, is_guessed)
