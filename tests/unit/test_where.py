import random
from functools import reduce

import pytest

from recallq.wire.recall import Filters
from recallq_shared.access.eligibility import ItemFilters
from recallq_shared.filters.field_index import passing
from recallq_shared.filters.where import parse_metadata, parse_where
from recallq_shared.problems import ProblemError
from tests.naive_filters import matches, random_metadata, random_where


def holds(condition, metadata):
    return passing(condition, [{"metadata": metadata}]) == [True]


def test_random_filters_agree_with_a_naive_model():
    rng = random.Random(1)
    stored = [random_metadata(rng) for _ in range(50)]
    selective = 0
    for _ in range(600):
        where = random_where(rng)
        expected = [matches(where, metadata) for metadata in stored]
        assert passing(parse_where(where), [{"metadata": metadata} for metadata in stored]) == expected, where
        selective += any(expected) and not all(expected)
    assert selective > 300


@pytest.mark.parametrize(
    ("asked", "passes", "fails"),
    [
        ({"$gt": 9}, [10, 9.5, [1, 10]], [9, "10", True, None, []]),
        (1, [1, 1.0, [1]], [True, "1", [[1]]]),
        ({"$gt": 2**53}, [2**53 + 1], [2**53]),
        (1e30, [10**30], [10**30 + 1]),
        ({"$lt": "2026-03-02T09:30Z"}, ["2026-03-02T10:00+01:00", "2026-03-02"], ["2026-03-02T09:00-01:00", "1", 5]),
        ("2026-03-02T09:00:00Z", ["2026-03-02T10:00+01:00", "2026-03-02 09:00"], ["2026-03-02", "2026-02-30"]),
        ({"$contains": "db"}, [["db"], "mongodb"], [["mongodb"], "DB", {"db": 1}]),
        ({"$ne": "db"}, ["disk", None, []], ["db", ["disk", "db"]]),
        ({"$in": []}, [], [1, None, []]),
        ({"$eq": {"$ref": "x"}}, [{"$ref": "x"}], ["x"]),
    ],
)
def test_values_compare_as_what_they_are(asked, passes, fails):
    condition = parse_where({"key": asked})
    assert [value for value in passes + fails if holds(condition, {"key": value})] == passes


def test_metadata_takes_its_keys_and_values_as_they_are_written():
    assert holds(parse_metadata({"tags": "db", "a.b": {"$ref": 1}}), {"tags": ["db", "x"], "a.b": {"$ref": 1}})
    assert not holds(parse_metadata({"a.b": 1}), {"a": {"b": 1}})
    assert not holds(parse_metadata({"a": None}), {})
    assert not holds(parse_metadata({"a": "2026-03-02"}), {"a": "2026-03-02T00:00Z"})


@pytest.mark.parametrize(
    ("where", "code", "field"),
    [
        ({"a": {"$regex": "x"}}, "invalid", "where.a.$regex"),
        ({"a": {"$gt": 1, "b": 2}}, "invalid", "where.a.b"),
        ({"a": {"b": {"$gt": 1}}}, "invalid", "where.a"),
        ({"$gt": 1}, "invalid", "where.$gt"),
        ({"$or": []}, "invalid", "where.$or"),
        ({"$or": [{"a": 1}, {}]}, "invalid", "where.$or[1]"),
        ({"$and": [{"a": {"$gt": True}}]}, "invalid", "where.$and[0].a.$gt"),
        ({"a": {"$gt": [1]}}, "invalid", "where.a.$gt"),
        ({"a": {"$gt": "2026-02-30"}}, "invalid", "where.a.$gt"),
        ({"a": {"$in": "db"}}, "invalid", "where.a.$in"),
        ({"a": {"$exists": "false"}}, "invalid", "where.a.$exists"),
        ({"a": {"$not": 3}}, "invalid", "where.a.$not"),
        ({"$or": [{"a": n} for n in range(100)]}, "limit_exceeded", "where"),
        ({f"key{n}": 1 for n in range(17)}, "limit_exceeded", "where"),
        ({"." * 513: 1}, "limit_exceeded", "where"),
        (reduce(lambda inner, _: {"$not": inner}, range(9), {"a": 1}), "limit_exceeded", "where"),
    ],
)
def test_a_mistake_is_refused_with_its_place(where, code, field):
    with pytest.raises(ProblemError) as refusal:
        parse_where(where)
    assert (refusal.value.status, refusal.value.code, refusal.value.field) == (422, code, field)


def test_every_filter_of_a_request_reaches_eligibility():
    settled_at_admission = {"all_projects", "for_all", "operation", "manifest"}
    assert set(Filters.model_fields) - settled_at_admission <= set(ItemFilters.__struct_fields__)
