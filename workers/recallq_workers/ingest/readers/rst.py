"""reStructuredText, rewritten line for line so that line numbers are those of the file.

Docutils would drop the content of every directive that it does not know, which in a Sphinx manual is most of it.
"""

import re

from recallq.wire.sources import Source
from recallq_workers.ingest.readers.dates import date_of
from recallq_workers.ingest.readers.draft import label
from recallq_workers.ingest.readers.file import Empty, File
from recallq_workers.ingest.readers.text import whole_text

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1{2,}")
_DIRECTIVE = re.compile(r"(?P<indent> *)\.\. +(?:\w+:)?(?P<name>[\w-]+):: *(?P<argument>.*)")
_UNSEEN = re.compile(r" *\.\.(?: +(?![\[|])|$)")
"""A comment, or the target of a link."""
_UNSEEN_DIRECTIVES = {"index", "toctree", "contents", "highlight", "currentmodule", "raw", "meta", "include"}
_DEFINITIONS = {"function", "class", "method", "classmethod", "staticmethod", "attribute", "data", "exception"}
_DEFINITIONS |= {"decorator", "option", "cmdoption", "envvar", "macro", "type", "member", "var"}
_CODE = {"code", "code-block", "sourcecode", "doctest"}
_ROLE = re.compile(r":(?:\w+:)?(?P<role>[\w-]+):`[~!]?(?P<text>[^`<]*)(?:<(?P<target>[^`>]*)>)?`")
_LINK = re.compile(r"`([^`<]+) <([^`>]+)>`__?")
_DATE = re.compile(r"^:date: *([^|\s].*)$", re.IGNORECASE | re.MULTILINE)


def read(file: File) -> list[Source]:
    lines = [line.expandtabs().rstrip() for line in whole_text(file).split("\n")]
    text = "\n".join(_rewrite(lines))
    if not text.strip():
        raise Empty
    first = re.search(r"^# (.*)", text, re.MULTILINE)
    title, stated = label(first[1].replace("`", "")) if first else None, _DATE.search(text[:4000])
    date = date_of(file, stated and stated[1], title)
    return [Source(id=file.name, text=text, title=title or label(file.stem), occurred_at=date)]


def _rewrite(lines: list[str]) -> list[str]:
    written: list[str] = []
    levels: dict[tuple[str, bool], int] = {}
    level = 0
    block_indent, block_is_code = None, False
    for number, line in enumerate(lines):
        indent = len(line) - len(line.lstrip())
        if block_indent is not None and (not line or indent > block_indent):
            # Markdown takes four spaces for code.
            written.append(" " * max(0, 3 - block_indent) + line if line and block_is_code else "")
            continue
        block_indent = None
        below = lines[number + 1] if number + 1 < len(lines) else ""
        if _ADORNMENT.fullmatch(line):
            line = ""
        elif line and _ADORNMENT.fullmatch(below):
            overlined = number > 0 and lines[number - 1] == below
            level = levels.setdefault((below[0], overlined), len(levels) + 1)
            line = f"{'#' * min(level, 6)} {line.strip()}"
        elif directive := _DIRECTIVE.match(line):
            name, argument = directive["name"].lower(), directive["argument"]
            if name in _DEFINITIONS:
                line = f"{'#' * min(level + 1 + bool(indent), 6)} {argument}"
            elif name in _UNSEEN_DIRECTIVES or name in _CODE:
                block_indent, block_is_code, line = indent, name in _CODE, ""
            else:
                line = f"{directive['indent']}{name.capitalize()}: {argument}".rstrip()
        elif _UNSEEN.match(line):
            block_indent, block_is_code, line = indent, False, ""
        elif line.endswith("::"):
            block_indent, block_is_code, line = indent, True, "" if line.strip() == "::" else line[:-1]
        written.append(_LINK.sub(r"[\1](\2)", _ROLE.sub(_role, line)).replace("``", "`"))
    return written


def _role(role: re.Match[str]) -> str:
    text = role["text"].strip()
    if role["role"] == "doc":
        return f"[{text}]({role['target'] or text}.rst)"
    return f"{role['role'].upper()} {text}" if role["role"] in ("pep", "rfc") else text
