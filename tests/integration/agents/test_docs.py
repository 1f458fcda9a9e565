"""The manual's Python examples run, in order, and print the text block that follows them."""

import os
import re
import sysconfig

import pytest

EXAMPLE = re.compile(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", ["chatbot.md", "python.md", "access.md", "mcp.md", "filters.md"])
def test_the_examples_of_a_page_do_what_it_says(page, environment, pytestconfig, capfd, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    examples = EXAMPLE.findall((pytestconfig.rootpath / "docs" / page).read_text())
    assert examples
    names = {}
    for code, printed in examples:
        exec(compile(code, page, "exec"), names)
        assert capfd.readouterr().out == printed, code
