"""The headings, code fences and tables of a text, from markdown-it's block pass, in time linear in the text."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

_LONGEST_HEADING = 300
_WINDOW = re.compile(r"(?:[^\n]++\n?|\n){1,250000}+")
"""The lines that are parsed at once. The parser takes 100 bytes for each, even if it is blank."""
_QUOTED_ROW = re.compile(r"^>[> ]*+(?=[^\n|]*+\|)", re.MULTILINE)
_CELL_BORDER = re.compile(r"(?<!\\)\|")


class Block(NamedTuple):
    kind: Literal["heading", "fence", "table"]
    start: int
    end: int
    """`start` and `end` are offsets of characters. They take in whole lines, less the last line break."""
    level: int = 0
    """Of a heading, from 1 to 6."""
    name: str = ""
    """Of a heading, without its marks."""
    missing_fence: str = ""
    """The line that would close a fence which is left open."""


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """markdown-it's own rule makes three tokens of each cell, even of those that a short row lacks."""
    if not rules_block.table(state, start, end, silent=True):
        return False
    if not silent:
        state.line = start + 2
        while state.line < end and "|" in state.src[state.bMarks[state.line] : state.eMarks[state.line]]:
            state.line += 1
        state.push("table", "table", 0).map = [start, state.line]
    return True


# Quotes and link definitions can take quadratic time, and neither is wanted. Past `maxNesting` it stops parsing.
_PARSER = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table").disable(["blockquote", "reference"])
_PARSER.block.ruler.at("table", _table, {"alt": ["paragraph"]})


class _Outline(list[Token]):
    """Keeps the tokens that are needed, since all those of a long list would take a hundred times its size."""

    def append(self, token: Token) -> None:
        is_name = self and self[-1].type == "heading_open"
        if is_name or (token.level == 0 and token.nesting >= 0) or token.type in ("fence", "table"):
            super().append(token)


def blocks(text: str) -> Iterator[Block]:
    """They come in order, and do not overlap. Only LF ends a line."""
    start = 0
    while window := _WINDOW.match(text, start):
        lines, tokens = window[0].split("\n"), _Outline()
        offsets = list(accumulate((len(line) + 1 for line in lines), initial=start))
        _PARSER.block.parse(_QUOTED_ROW.sub("", window[0].replace("\r", " ")) + "\n", _PARSER, {}, tokens)
        # The last block may go on, so the next window begins with it, unless it fills most of this one.
        last = max((token.map[0] for token in tokens if token.map and token.level == 0), default=0)
        start = offsets[last] if window.end() < len(text) and last > len(lines) // 2 else window.end()
        for number, token in enumerate(tokens):
            first, after = token.map or (0, 0)
            span = offsets[first], min(offsets[after] - 1, window.end())
            if span[0] >= start:
                break
            if token.type == "table":
                yield Block("table", *span)
            elif token.type == "fence":
                is_closed = token.content.count("\n") == after - first - 2
                yield Block("fence", *span, missing_fence="" if is_closed else token.markup)
            elif token.type == "heading_open" and _is_meant(name := tokens[number + 1].content, lines, first, after):
                yield Block("heading", *span, level=int(token.tag[1]), name=name)


def _is_meant(name: str, lines: list[str], first: int, after: int) -> bool:
    """Not every text is Markdown, so an underlined heading must be one line by itself, with a line of three or more."""
    is_underlined = (
        after - first == 2 and len(lines[after - 1].strip()) >= 3 and not (first and lines[first - 1].strip())
    )
    return (after - first == 1 or is_underlined) and 0 < len(name) <= _LONGEST_HEADING


def cells_of(row: str) -> list[str]:
    cells = _CELL_BORDER.split(row.strip().lstrip("> ").removeprefix("|"))
    return [cell.strip() for cell in (cells if cells[-1] else cells[:-1])]
