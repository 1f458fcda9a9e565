"""Jupyter notebooks: the cells in order, and what each one printed."""

import json
import re
from collections.abc import Mapping
from typing import Any

from recallq.wire.sources import Source
from recallq_workers.readers import html
from recallq_workers.readers.decoding import decode
from recallq_workers.readers.draft import Draft
from recallq_workers.readers.embedded_data import without_embedded_data
from recallq_workers.readers.file import File, Refusal
from recallq_workers.readers.markdown_tables import name_columns

Fields = Mapping[str, Any]

MAX_OUTPUT_CHARACTERS = 20_000
"""A log of a training run would otherwise bury the notebook."""
_OBJECT = re.compile(r"\[?<[\w.]+(?: object| size|:| at 0x)[^\n]*>]?|<[\w.]+>")
_OVERWRITTEN = re.compile(r"^[^\n]*\r(?=[^\n])", re.MULTILINE)


def read(file: File) -> list[Source]:
    try:
        notebook = json.loads(decode(file), strict=False)
    except json.JSONDecodeError as error:
        raise Refusal("broken_file", f"is not valid JSON at line {error.lineno}: {error.msg}") from error
    about = notebook.get("metadata") or {}
    language = str((about.get("language_info") or {}).get("name") or (about.get("kernelspec") or {}).get("language"))
    # Before version 4, the cells lay in worksheets.
    cells = (
        notebook["cells"] if "cells" in notebook else [c for sheet in notebook["worksheets"] for c in sheet["cells"]]
    )
    draft = Draft()
    for cell in cells:
        text = _text(cell.get("source") or cell.get("input"))
        if cell.get("cell_type") == "markdown":
            draft.markdown(name_columns(file, text))
        elif cell.get("cell_type") == "heading":
            draft.heading(cell.get("level", 1), text)
        else:
            draft.code(text, language if cell.get("cell_type") == "code" and language.islower() else "")
        if cell.get("attachments"):
            file.left_out("pictures")
        for output in cell.get("outputs") or ():
            _write_output(file, draft, output)
    return [draft.source(file, title=about.get("title") or draft.first_heading)]


def _text(lines: object) -> str:
    return without_embedded_data("".join(lines) if isinstance(lines, list) else str(lines or ""))


def _write_output(file: File, draft: Draft, output: Fields) -> None:
    forms: Fields = output.get("data") or output
    plain = _text(forms.get("text/plain") or forms.get("text") or forms.get("text/latex"))
    markup = _text(forms.get("text/html") or forms.get("html"))
    if any(name.startswith("image/") or name in ("png", "jpeg") or "plotly" in name for name in forms):
        file.left_out("pictures")
    if "ename" in output:
        _write_printed(
            file, draft, "\n".join(output.get("traceback") or [f"{output['ename']}: {output.get('evalue')}"])
        )
    elif "text/markdown" in forms:
        draft.markdown(name_columns(file, _text(forms["text/markdown"])))
    elif "<" in markup and ("<table" in markup or not plain or _OBJECT.fullmatch(plain)):
        html.write_page(draft, html.parse(file, f"<body>{markup}"), whole=True)
    elif not _OBJECT.fullmatch(plain):
        _write_printed(file, draft, plain)
    elif "text/latex" in forms:
        draft.paragraph(_text(forms["text/latex"]))


def _write_printed(file: File, draft: Draft, text: str) -> None:
    text = _OVERWRITTEN.sub("", text).replace("\r", "")  # the earlier states of a progress bar
    if len(text) > MAX_OUTPUT_CHARACTERS:
        file.warn(f"the middle of each output of over {MAX_OUTPUT_CHARACTERS:,} characters was left out")
        half = MAX_OUTPUT_CHARACTERS // 2
        text = "\n".join((text[:half].rpartition("\n")[0], "[…]", text[-half:].partition("\n")[2]))
    if text.strip():
        draft.paragraph("Output:")
        draft.code(text)
