"""Each Python example of the manual runs alone, in a new brain, and prints the text block that follows it.

A block whose first line is `# continued` belongs to the example before it.
"""

import os
import re
import secrets
import sysconfig
from pathlib import Path

import pytest

BLOCK = re.compile(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.MULTILINE | re.DOTALL)
BRAIN = re.compile(r'(?:brain=|"--brain", )"([\w-]+)"')


def examples():
    for page in sorted((Path(__file__).parents[3] / "docs").rglob("*.md")):
        found = []
        for code, printed in BLOCK.findall(page.read_text()):
            if not code.startswith("# continued\n"):
                found.append([])
            found[-1].append((code, printed))
        yield from (pytest.param(blocks, id=f"{page.stem}-{number}") for number, blocks in enumerate(found, 1))


@pytest.mark.parametrize("blocks", list(examples()))
def test_an_example_does_alone_what_the_manual_says(blocks, environment, capfd, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    [brain] = {name for code, _ in blocks for name in BRAIN.findall(code)}
    new_brain, names = f"{brain}-{secrets.token_hex(4)}", {}
    for code, printed in blocks:
        exec(code.replace(f'"{brain}"', f'"{new_brain}"'), names)
        assert capfd.readouterr().out == printed, code
