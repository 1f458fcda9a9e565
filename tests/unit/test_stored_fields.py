import re

import pytest

from recallq_shared.sources import accept
from recallq_shared.sources.versions import Turn, Version
from recallq_shared.storage import changes


@pytest.mark.parametrize(
    ("row", "table", "query"),
    [
        (changes.NewItem, "items", changes.SQL["add"]),
        (Version, "versions", accept.SQL["store"]),
        (Turn, "messages", accept.SQL["store"]),
    ],
    ids=["items", "versions", "messages"],
)
def test_every_field_of_a_row_is_inserted_although_postgresql_would_ignore_one_that_is_not(row, table, query):
    columns = re.search(rf"INSERT INTO {table} \((.*?)\)", query, re.DOTALL)[1]
    assert set(row.__struct_fields__) <= set(re.findall(r"\w+", columns))
