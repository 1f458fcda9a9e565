"""A naive model of `where`, written from docs/recall.md, and random filters and metadata to try it on."""

import operator
import re
from datetime import UTC, datetime

TIMES = [
    "2026-03-02",
    "2026-03-02T00:00:00Z",
    "2026-03-02T10:00+01:00",
    "2026-03-02 09:00:00.5",
    "1969-12-31T23:00-05:00",
]
NUMBERS = [-1, 0, 1, 1.0, 2.5, 9, 10, 2**53, 2**53 + 1]
TEXTS = ["", "1", "10", "9", "db", "DB", "disk", "é", "100%", "2026-03"]
SCALARS = [*TIMES, *NUMBERS, *TEXTS, True, False, None]
KEYS = ["a", "b", "a.b", "a.0", "a.b.a", "it's"]
ORDERS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def random_value(rng, depth=0):
    shape = rng.random()
    if shape < 0.6 or depth == 2:
        return rng.choice(SCALARS)
    if shape < 0.8:
        return [random_value(rng, depth + 1) for _ in range(rng.randrange(4))]
    return {key: random_value(rng, depth + 1) for key in rng.sample(["a", "b"], rng.randrange(3))}


def random_metadata(rng):
    return {key: random_value(rng) for key in ("a", "b", "a.b", "it's") if rng.random() < 0.7}


def random_operators(rng):
    operands = {
        **dict.fromkeys(["$eq", "$ne", "$contains"], lambda: random_value(rng, 1)),
        **dict.fromkeys(["$in", "$nin"], lambda: rng.sample(SCALARS, rng.randrange(8))),
        **dict.fromkeys(ORDERS, lambda: rng.choice([*TIMES, *NUMBERS, *TEXTS])),
        "$exists": lambda: rng.random() < 0.5,
        "$not": lambda: random_operators(rng),
    }
    return {name: operands[name]() for name in rng.sample(list(operands), rng.choice([1, 1, 1, 2]))}


def random_where(rng, depth=0):
    shape = rng.random()
    if shape < 0.6 or depth == 2:
        return {rng.choice(KEYS): random_operators(rng) if rng.random() < 0.85 else random_value(rng, 1)}
    if shape < 0.7:
        return {"$not": random_where(rng, depth + 1)}
    return {rng.choice(["$and", "$or", "$or"]): [random_where(rng, depth + 1) for _ in range(rng.randint(1, 3))]}


def matches(where, metadata):
    def holds(key, asked):
        if key == "$not":
            return not matches(asked, metadata)
        if key in ("$and", "$or"):
            return (all if key == "$and" else any)(matches(part, metadata) for part in asked)
        has_operators = isinstance(asked, dict) and any(name.startswith("$") for name in asked)
        return passes(found_at(metadata, key.split(".")), asked if has_operators else {"$eq": asked})

    return all(holds(key, asked) for key, asked in where.items())


def found_at(value, steps):
    if not steps:
        return [value]
    found = []
    if isinstance(value, dict):
        for taken in range(1, len(steps) + 1):
            if (key := ".".join(steps[:taken])) in value:
                found += found_at(value[key], steps[taken:])
    if isinstance(value, list):
        found += [each for member in value if isinstance(member, dict) for each in found_at(member, steps)]
        if steps[0].isdigit() and int(steps[0]) < len(value):
            found += found_at(value[int(steps[0])], steps[1:])
    return found


def passes(found, operators):
    members = [member for value in found if isinstance(value, list) for member in value]

    def equals(asked):
        if instant(asked):
            return any(instant(value) == instant(asked) for value in found + members)
        return any(same(value, asked) for value in found + members) or (asked is None and not found)

    def holds(name, asked):
        if name in ORDERS:
            read = instant if instant(asked) else text if isinstance(asked, str) else number
            return any(read(value) is not None and ORDERS[name](read(value), read(asked)) for value in found + members)
        return {
            "$eq": lambda: equals(asked),
            "$ne": lambda: not equals(asked),
            "$in": lambda: any(map(equals, asked)),
            "$nin": lambda: not any(map(equals, asked)),
            "$exists": lambda: bool(found) == asked,
            "$not": lambda: not passes(found, asked),
            "$contains": lambda: (
                any(same(member, asked) for member in members)
                or any(isinstance(value, str) and isinstance(asked, str) and asked in value for value in found)
            ),
        }[name]()

    return all(holds(name, asked) for name, asked in operators.items())


def same(one, other):
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same, one, other))
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same(one[key], other[key]) for key in one)
    return one == other and isinstance(one, bool) == isinstance(other, bool)


def instant(value):
    if isinstance(value, str) and re.match(r"\d{4}-\d\d-\d\d", value):
        moment = datetime.fromisoformat(value)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None


def text(value):
    return value if isinstance(value, str) else None


def number(value):
    return value if type(value) in (int, float) else None
