"""The manual agrees with the repository: its links, the source files that it names, and the settings."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from markdown_it import MarkdownIt

from recallq_shared import chat_models, models, rerankers
from recallq_shared.settings import Settings

ROOT = Path(__file__).parents[2]
MANUAL = sorted(ROOT.glob("docs/*.md"))
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("[a-z]*/README.md"), *MANUAL]
PACKAGES = {"client": "recallq", **{name: f"recallq_{name}" for name in ("api", "deploy", "shared", "workers")}}


def inline_tokens(page):
    return [token for block in MarkdownIt("js-default").parse(page.read_text()) for token in block.children or ()]


def anchors(page):
    """As GitHub makes them from the headings."""
    blocks = MarkdownIt().parse(page.read_text())
    headings = [blocks[at + 1].content for at, block in enumerate(blocks) if block.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, link):
    address = urlsplit(link)
    target = page.parent / address.path if address.path else page
    return bool(address.scheme) or (target.exists() and (not address.fragment or address.fragment in anchors(target)))


def exists(path):
    """The manual may leave the package's own folder out of a path."""
    folder, _, rest = path.partition("/")
    return (ROOT / path).exists() or (ROOT / folder / PACKAGES.get(folder, "") / rest).exists()


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_and_every_path_of_the_repository_resolves(page):
    tokens = inline_tokens(page)
    links = [link for token in tokens if (link := token.attrGet("href") or token.attrGet("src"))]
    assert [link for link in links if not resolves(page, link)] == []
    in_repository = re.compile(rf"({'|'.join([*PACKAGES, 'bench', 'docs', 'tests', 'typescript'])})/[\w./-]*")
    paths = [
        token.content for token in tokens if token.type == "code_inline" and in_repository.fullmatch(token.content)
    ]
    assert [path for path in paths if not exists(path)] == []


def test_the_readme_leads_to_every_page():
    linked = {token.attrGet("href") for token in inline_tokens(ROOT / "README.md")}
    assert [page.name for page in MANUAL if f"docs/{page.name}" not in linked] == []


def test_the_source_names_only_pages_that_exist():
    sources = [path for folder in [*PACKAGES, "bench"] for path in (ROOT / folder).rglob("*.py")]
    named = {page for path in sources for page in re.findall(r"(?<![\w/])docs/[a-z]+\.md", path.read_text())}
    assert named
    assert [page for page in named if not exists(page)] == []


def row(name, field):
    if field.is_required():
        default = "required"
    else:
        value = field.get_default(call_default_factory=True)
        default = (
            "" if value in (None, "", [], {}, ()) else f"`{str(value).lower() if isinstance(value, bool) else value}`"
        )
    return f"| `RECALLQ_{name.upper()}` | {default} | {' '.join(field.description.split())} |"


def test_the_table_has_every_setting_with_its_default_and_meaning():
    table = (ROOT / "docs/deployment.md").read_text().partition("\n## Settings\n")[2]
    expected = [row(name, field) for name, field in Settings.model_fields.items()]
    *found, reranker, chat, last = re.findall(r"^\| `RECALLQ_.*", table, re.MULTILINE)
    assert rerankers.VARIABLE in reranker
    assert chat_models.VARIABLE in chat
    assert models.VARIABLE in last
    assert found == expected, "docs/deployment.md should have these rows:\n" + "\n".join(expected)
