"""Uploading files."""

import secrets
from collections.abc import Mapping

from typing_extensions import Unpack

from recallq.arguments import LabelArguments
from recallq.binding import call
from recallq.calls.base import Base
from recallq.exchange import Sending, Steps, encode, result_of
from recallq.wire.files import UploadResult
from recallq.wire.sources import Labels


def form(files: Mapping[str, bytes], labels: Labels | LabelArguments) -> Sending:
    """Written here because httpx spells a quotation mark in a name as %22, which would change the file's ID."""
    boundary = secrets.token_hex(16)
    parts = [('name="labels"', encode(labels))]
    for name, data in files.items():
        if "\r" in name or "\n" in name:
            raise ValueError(f"The name of a file must not hold a line break, as {name!r} does.")
        escaped = name.replace("\\", "\\\\").replace('"', '\\"')
        parts.append((f'name="file"; filename="{escaped}"', data))
    chunks = []
    for disposition, data in parts:
        head = f"--{boundary}\r\nContent-Disposition: form-data; {disposition}\r\n\r\n"
        chunks += [head.encode(errors="replace"), data, b"\r\n"]
    content = b"".join([*chunks, f"--{boundary}--\r\n".encode()])
    return {"content": content, "headers": {"Content-Type": f"multipart/form-data; boundary={boundary}"}}


class FileCalls(Base):
    @call
    def upload(
        self,
        files: Mapping[str, bytes],
        *,
        allow_secrets: bool = False,
        include_private: bool = False,
        **labels: Unpack[LabelArguments],
    ) -> Steps[UploadResult]:
        """Store files, given by name, and return once they can be recalled. The result reports any that was refused.

        What seems to hold a secret, and the chats that an export marks as private, are left out unless asked for.
        """
        sending = form(files, labels)
        sending["params"] = {"allow_secrets": allow_secrets or None, "include_private": include_private or None}
        return result_of((yield from self._exchange.work(self._path("files"), UploadResult, **sending)))
