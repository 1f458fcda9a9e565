import re
from pathlib import Path

from recallq_shared import chat_models, models, rerankers
from recallq_shared.settings import Settings

PAGE = Path(__file__).parents[2] / "docs" / "configuration.md"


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
    table = PAGE.read_text().split("\n## ")[0]
    expected = [row(name, field) for name, field in Settings.model_fields.items()]
    *found, reranker, chat, last = re.findall(r"^\| `RECALLQ_.*", table, re.MULTILINE)
    assert rerankers.VARIABLE in reranker
    assert chat_models.VARIABLE in chat
    assert models.VARIABLE in last
    assert found == expected, "docs/configuration.md should have these rows:\n" + "\n".join(expected)
