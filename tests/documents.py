"""Small files in the binary formats, made for the tests."""

import io
import zipfile

from recallq_workers.readers.formats import read_file


def saved(document):
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def blocks(name, content):
    """The paragraphs of the file's retained text."""
    [source] = read_file(name, content if isinstance(content, bytes) else content.encode()).sources
    return source.text.strip().split("\n\n")


def text_at(left, height, text, size=10, font="F"):
    """PDF operators that draw a text. The fonts are F, B (bold), M (monospaced) and A (Arabic)."""
    return f"BT /{font} {size} Tf {left} {height} Td ({text}) Tj ET\n"


ARABIC = "<61> <0627> <62> <0644> <63> <0633> <64> <06440627> <65> <0645> <66> <06440645> <67> <0639>"
FONTS = {"F": "Helvetica", "B": "Helvetica-Bold", "M": "Courier", "A": "Helvetica/ToUnicode 3 0 R"}


def pdf(*pages, trailer="", annotations=(), page_entries=""):
    """A page is its operators; or a list of lines, each its height, size and text; or None for a picture.

    The annotations, which may be fields of a form, go on the first page.
    """
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    annotated = " ".join(f"{4 + 2 * len(pages) + number} 0 R" for number in range(len(annotations)))
    fonts = "".join(f"/{key}<</Type/Font/Subtype/Type1/BaseFont/{font}>>" for key, font in FONTS.items())
    letters = f"begincmap 1 begincodespacerange <00> <ff> endcodespacerange 7 beginbfchar {ARABIC} endbfchar endcmap"
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{f'/AcroForm<</Fields[{annotated}]>>' if annotations else ''}>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        f"<</Length {len(letters)}>>\nstream\n{letters}\nendstream",
    ]
    for page in pages:
        if page is None:
            stream = "q 600 0 0 780 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 80> EI Q"
        else:
            stream = page if isinstance(page, str) else "".join(text_at(72, y, text, size) for y, size, text in page)
        entries = f"/Resources<</Font<<{fonts}>>>>{page_entries}" + f"/Annots[{annotated}]" * (len(objects) == 3)
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]{entries}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
    objects += [f"<</Type/Annot{annotation}>>" for annotation in annotations]
    objects.append("<</CreationDate(D:20260314010000+01'00')>>")
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R/Info {len(objects)} 0 R{trailer}>>\n"
    end += f"startxref\n{len(body)}\n%%EOF\n"
    return (body + table + end).encode()
