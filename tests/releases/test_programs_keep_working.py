"""A program that was written against a release works with today's code."""

import pytest

from tests.releases.test_stored_data_opens import assert_answers

pytestmark = pytest.mark.timeout(900)

HARMLESS = {}
"""Differences that no program written against a release can meet, by the end of their line, each with the reason."""


def breaks(released, today):
    """Every way in which `today` takes less or gives other than `released` did."""
    found = [f"{key}: is gone" for key in released["accepts"] if key not in today["accepts"]]
    found += [
        f"{key}: is gone"
        for key, was in released["gives"].items()
        if not (key in today["gives"] or was.get("imported"))
    ]
    for key, now in today["accepts"].items():
        if key in released["accepts"]:
            found += [f"{key}: {change}" for change in _takes_less(released["accepts"][key], now)]
        elif now.get("required") and key.rpartition(" > ")[0] in released["accepts"]:
            found.append(f"{key}: is new and required")
    for key in released["gives"].keys() & today["gives"].keys():
        found += [f"{key}: {change}" for change in _gives_other(released["gives"][key], today["gives"][key])]
    return sorted(line for line in found if not line.endswith(tuple(HARMLESS)))


def _takes_less(was, now):
    if now.get("required") and not was.get("required"):
        yield "is now required"
    for name in ("default", "position"):
        if name in was and was[name] != now.get(name):
            yield f"its {name} was {was[name]} and is {now.get(name)}"
    for name in ("types", "values"):
        if now.get(name):
            yield from (f"no longer takes {lost}" for lost in was.get(name, ["any value"]) if lost not in now[name])
    for limit, bound in now.items():
        stricter = {"min": max, "max": min}.get(limit[:3])
        if stricter and (limit not in was or stricter(bound, was[limit]) != was[limit]):
            yield f"has a tighter {limit}"


def _gives_other(was, now):
    if was.get("required") and not now.get("required"):
        yield "may now be left out"
    for name in ("types", "values"):
        if was.get(name):
            # A released client validates replies, and refuses a value that it does not know.
            yield from (f"may now be {new}" for new in now.get(name, ["anything"]) if new not in was[name])


def test_no_route_field_default_name_flag_setting_or_tool_of_a_release_is_lost_or_changed(upgrade):
    assert upgrade.surface["code"].startswith(str(upgrade.released.root))
    assert breaks(upgrade.surface, upgrade.today.run("surface.py", upgrade.service)) == []


@pytest.mark.parametrize(
    ("table", "key", "change"),
    [
        ("accepts", "POST /v1/brains/{brain}/recalls > application/json > limit", {"default": 5}),
        ("accepts", "POST /v1/brains/{brain}/recalls > application/json > limit", {"maximum": 20}),
        ("accepts", "POST /v1/brains/{brain}/recalls > application/json > mode", {"values": ["history"]}),
        ("accepts", "POST /v1/tokens > application/json > owner", {"required": True}),
        ("accepts", "recallq add > --sync", None),
        ("accepts", "recallq.Client.add() > text", {"position": 2}),
        ("accepts", "recallq.AsyncClient.recall() > context_bytes", None),
        ("accepts", "settings > graph_budget_seconds", {"default": 5}),
        ("accepts", "MCP recall_iterative > k", {"default": 7}),
        ("gives", "GET /v1/brains/{brain} > 200 > application/json > epoch", {"types": ["integer", "null"]}),
        ("gives", "recallq.wire.sources.Written", None),
    ],
)
def test_a_break_would_be_noticed(upgrade, table, key, change):
    entries = dict(upgrade.surface[table])
    entry = entries.pop(key, {})
    changed = upgrade.surface | {table: entries | ({key: entry | change} if change else {})}
    assert {line.partition(": ")[0] for line in breaks(upgrade.surface, changed)} == {key}


def test_the_released_client_writes_and_reads_through_todays_service(upgrade):
    upgrade.released.run("program.py", upgrade.service, "store", "new", upgrade.folder / "new.recallq")
    held = upgrade.released.run("program.py", upgrade.service, "read", "new")
    assert_answers(held)
    assert [(v["id"], v["version"], v["text"]) for v in held["versions"]][:3] == [
        (v["id"], v["version"], v["text"]) for v in upgrade.held["versions"]
    ][:3]
