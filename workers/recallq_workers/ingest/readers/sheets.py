"""Excel workbooks: the values of each visible sheet, as they were last calculated."""

import re
from contextlib import closing
from datetime import datetime, time

import openpyxl

from recallq.wire.sources import Source
from recallq_workers.ingest.readers.draft import Draft, property_title
from recallq_workers.ingest.readers.file import File
from recallq_workers.ingest.readers.package import checked_package, open_package
from recallq_workers.ingest.readers.rows import write_table

_UNNAMED = re.compile(r"(?:Sheet|Tabelle|Feuil|Hoja) ?\d*")


def read(file: File) -> list[Source]:
    draft = Draft()
    with closing(openpyxl.load_workbook(checked_package(file), read_only=True, data_only=True)) as workbook:
        for sheet in workbook.worksheets:
            if sheet.sheet_state != "visible":
                file.warn(f"its hidden sheet {sheet.title!r} was left out")
                continue
            sheet.reset_dimensions()  # many programs declare the wrong size
            rows = ([_shown(cell.value, cell.number_format) for cell in row] for row in sheet.iter_rows())
            draft.turn_to(sheet=sheet.title)
            write_table(draft, rows, heading="" if _UNNAMED.fullmatch(sheet.title) else sheet.title)
        properties = workbook.properties
    # Without properties, openpyxl makes up some that are dated now.
    dates = [properties.created, properties.modified] if "docProps/core.xml" in open_package(file).namelist() else []
    return [draft.source(file, title=property_title(properties.title), dates=dates)]


def _shown(value: object, number_format: str | None) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() | float() if number_format and number_format.endswith("%"):
            return f"{value * 100:.13g}%"
        case int() if number_format and set(number_format) == {"0"}:  # such as a postal code
            return str(value).zfill(len(number_format))
        case float():
            return f"{value:.15g}"
        case datetime() if value.time() == time():
            return str(value.date())
        case _:
            return str(value)
