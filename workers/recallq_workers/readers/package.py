"""ZIP archives of XML, which is what Office documents, OpenDocument files and EPUB books are."""

import io
import zipfile

from lxml import etree

from recallq.wire.files import MAX_UNPACKED_BYTES
from recallq_workers.readers.file import Encrypted, File, Refusal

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


def parse_xml(data: bytes) -> etree._Element:
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True, huge_tree=True)
    return etree.fromstring(data.lstrip(), parser)


def local_name(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2]
