"""ZIP archives, which is what Office documents are."""

import io
import zipfile

from recallq.wire.files import MAX_UNPACKED_BYTES
from recallq_workers.ingest.readers.file import Encrypted, File, Refusal

_COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1")


def open_package(file: File) -> zipfile.ZipFile:
    """Checked before anything is unpacked. `zipfile` reads no more of a member than its header declares."""
    if file.data.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in file.data:
            raise Encrypted
        raise Refusal("broken_file", "is in the format of Office 97-2003; save it as .docx, .xlsx or .pptx")
    archive = zipfile.ZipFile(io.BytesIO(file.data))
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise Encrypted
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise Refusal("limit_exceeded", f"unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MiB; split it")
    return archive


def checked_package(file: File) -> io.BytesIO:
    """For a library that opens the archive itself."""
    open_package(file).close()
    return io.BytesIO(file.data)
