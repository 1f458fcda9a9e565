"""reStructuredText, rewritten line for line so that line numbers are those of the file.

Docutils would drop the content of every directive that it does not know, which in a Sphinx manual is most of it.
"""

import re
import textwrap
from itertools import takewhile
from typing import NamedTuple

from recallq.wire.sources import Source
from recallq_shared.text.markdown import blocks
from recallq_workers.readers.dates import date_of
from recallq_workers.readers.draft import fence_for, label
from recallq_workers.readers.file import Empty, File
from recallq_workers.readers.inline import struck, superscript
from recallq_workers.readers.rst_tables import block_under, indent_of, rewritten_table
from recallq_workers.readers.text import whole_text

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1*")
_DIRECTIVE = re.compile(r"(?P<indent> *)\.\. +(?:\w+:)?(?P<name>[\w-]+):: *(?P<argument>.*)")
_UNSEEN = re.compile(r" *\.\.(?: +(?![\[|])|$)")
"""A comment, or the target of a link."""
_UNSEEN_DIRECTIVES = {"index", "toctree", "contents", "highlight", "currentmodule", "raw", "meta", "include"}
_DEFINITIONS = {"function", "class", "method", "classmethod", "staticmethod", "attribute", "data", "exception"}
_DEFINITIONS |= {"decorator", "option", "cmdoption", "envvar", "macro", "type", "member", "var"}
_CODE = {"code", "code-block", "sourcecode", "doctest", "testcode", "testoutput"}
_ROLE = re.compile(r"(?:\\ )?:(?:\w+:)?(?P<role>[\w-]+):`[~!]?(?P<text>[^`<]*)(?:<(?P<target>[^`>]*)>)?`")
_LINK = re.compile(r"`([^`<]+) <([^`>]+)>`__?")
_DATE = re.compile(r"^:date: *([^|\s].*)$", re.IGNORECASE | re.MULTILINE)


class _Code(NamedTuple):
    """The lines of a code block, from 0 and without the end."""

    start: int
    end: int
    language: str


def read(file: File) -> list[Source]:
    lines = [line.expandtabs().rstrip() for line in whole_text(file).split("\n")]
    text = "\n".join(_rewrite(lines))
    if not text.strip():
        raise Empty
    first = next((block.name for block in blocks(text[:20_000]) if block.level == 1), "")
    title, stated = label(first.replace("`", "")), _DATE.search(text[:4000])
    date = date_of(file, stated and stated[1], title)
    return [Source(id=file.name, text=text, title=title or label(file.stem), occurred_at=date)]


def _rewrite(lines: list[str]) -> list[str]:
    written: list[str] = []
    code: list[_Code] = []
    levels: dict[tuple[str, bool], int] = {}
    level = 0
    while (number := len(written)) < len(lines):
        line, following = lines[number], list[str]()
        indent = indent_of(line)
        if table := rewritten_table(lines, number, _inline):
            written += table
            continue
        if _is_title(lines, number):
            overlined = number > 0 and lines[number - 1] == lines[number + 1]
            level = levels.setdefault((lines[number + 1][0], overlined), len(levels) + 1)
            line, following = f"{'#' * min(level, 6)} {line.strip()}", [""]
        elif _ADORNMENT.fullmatch(line) and (len(line) > 2 or _is_title(lines, number + 1)):
            line = ""
        elif directive := _DIRECTIVE.match(line):
            name, argument = directive["name"].lower(), directive["argument"]
            if name in _DEFINITIONS:
                line = f"{'#' * min(level + 1 + bool(indent), 6)} {argument}"
            elif name in _UNSEEN_DIRECTIVES:
                line, following = "", [""] * len(block_under(lines, number))
            elif name in _CODE:
                block = block_under(lines, number)
                options = len(list(takewhile(lambda each: each.lstrip().startswith(":"), block)))
                caption = "".join(each.partition(":caption:")[2] for each in block[:options]).strip()
                line, following = caption, [""] * options + block[options:]
                code.append(_Code(number + 1, number + 1 + len(block), argument if argument.isalnum() else ""))
            else:
                line = f"{directive['indent']}{name.capitalize()}: {argument}".rstrip()
        elif _UNSEEN.match(line):
            line, following = "", [""] * len(block_under(lines, number))
        elif line.lstrip().startswith(">>> ") and not (number and lines[number - 1]):
            session = list(takewhile(bool, (lines[each] for each in range(number, len(lines)))))
            code.append(_Code(number, number + len(session), ""))
            written += session
            continue
        elif line.endswith("::") and not any(lines[number + 1 : number + 2]):
            line, following = "" if line.strip() == "::" else line[:-1], block_under(lines, number)
            code.append(_Code(number + 1, number + 1 + len(following), ""))
        written += [_inline(line), *following]
    _fence(written, code)
    return written


def _is_title(lines: list[str], number: int) -> bool:
    """A rule of one or two characters underlines only a title that is as short."""
    if number + 1 >= len(lines) or not lines[number] or not _ADORNMENT.fullmatch(rule := lines[number + 1]):
        return False
    if len(rule) > 2:
        return not (_ADORNMENT.fullmatch(lines[number]) and len(lines[number]) > 2)
    above = lines[number - 1] if number else ""
    return len(lines[number]) <= len(rule) and above in ("", rule) and lines[number] != rule and rule[0] not in ".:"


def _fence(lines: list[str], blocks: list[_Code]) -> None:
    """The fences take the empty lines around the code. Two blocks with only one between them share theirs."""
    joined: list[_Code] = []
    for start, end, language in blocks:
        if filled := [number for number in range(start, end) if lines[number]]:
            start, end = filled[0], filled[-1] + 1
            lines[start:end] = textwrap.dedent("\n".join(lines[start:end])).split("\n")
            if joined and start - joined[-1].end < 2:
                start, _, language = joined.pop()
            joined.append(_Code(start, end, language))
    for start, end, language in joined:
        if start and not lines[start - 1] and not any(lines[end : end + 1]):
            fence = fence_for("\n".join(lines[start:end]))
            lines[start - 1], lines[end : end + 1] = fence + language, [fence]
        else:
            lines[start:end] = [line and f"    {line}" for line in lines[start:end]]


def _inline(text: str) -> str:
    return _LINK.sub(r"[\1](\2)", _ROLE.sub(_role, text)).replace("``", "`") if "`" in text else text


def _role(role: re.Match[str]) -> str:
    text = role["text"].strip()
    if role["role"] in ("sup", "superscript"):
        return superscript(text)
    if role["role"] in ("del", "strike", "strikethrough"):
        return struck(text)
    if role["role"] == "doc":
        return f"[{text}]({role['target'] or text}.rst)"
    return f"{role['role'].upper()} {text}" if role["role"] in ("pep", "rfc") else text
