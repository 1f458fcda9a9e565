"""A program that was written against a release works with today's code."""

import re
from dataclasses import replace

import pytest

from tests.releases.promised import Promise, names_of
from tests.releases.test_stored_data_opens import assert_answers
from tests.service import Brain, problem

pytestmark = pytest.mark.timeout(900)


@pytest.fixture
def promise(upgrade):
    return Promise.between(upgrade.released.root, upgrade.today.root)


def breaks(released, today, promise):
    """Every way in which `today` takes less or gives other than `released` did, in what the promise holds."""
    found = set()
    for table, compare in (("accepts", _takes_less), ("gives", _gives_other)):
        gone = released[table].keys() - today[table].keys()
        for key in filter(promise.holds, released[table]):
            if key not in gone:
                found |= {f"{key}: {change}" for change in compare(released[table][key], today[table][key])}
            elif not (released[table][key].get("imported") or _parents(key) & gone):
                found.add(f"{key}: is gone")
    for key, now in today["accepts"].items():
        is_new = key not in released["accepts"] and key.rpartition(" > ")[0] in released["accepts"]
        if is_new and now.get("required") and promise.holds(key, is_new=True):
            found.add(f"{key}: is new and required")
    return sorted(each for each in found if not promise.excuses(each))


def _parents(key):
    return {key[: step.start()] for step in re.finditer(r"[ .(]", key)}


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


def test_nothing_that_a_releases_docs_show_is_lost_or_changed_unless_the_changelog_names_it(upgrade, promise):
    assert upgrade.surface["code"].startswith(str(upgrade.released.root))
    found = breaks(upgrade.surface, upgrade.today.run("surface.py", upgrade.service), promise)
    assert not found, "Name each under Breaking changes in CHANGELOG.md, and add it to MEANT:\n" + "\n".join(found)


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
        ("gives", "recallq.RecallqError", None),
    ],
)
def test_a_break_is_noticed_until_it_is_meant_and_the_changelog_names_it(upgrade, promise, table, key, change):
    entries = dict(upgrade.surface[table])
    entry = entries.pop(key, {})
    changed = upgrade.surface | {table: entries | ({key: entry | change} if change else {})}
    excused = replace(promise, let_go={names_of(key)[-1]}, meant=(f"{key}: *",))
    for lacking in (replace(excused, let_go=set()), replace(excused, meant=promise.meant)):
        assert {line.partition(": ")[0] for line in breaks(upgrade.surface, changed, lacking)} == {key}
    assert breaks(upgrade.surface, changed, excused) == []


def test_what_no_user_doc_shows_is_not_held(upgrade, promise):
    assert "recallq.wire.sources.Written" in upgrade.surface["gives"]
    assert not promise.holds("recallq.wire.sources.Written")


def test_the_released_client_writes_and_reads_through_todays_service(upgrade):
    upgrade.released.run("program.py", upgrade.service, "store", "new", upgrade.folder / "new.recallq", "--upgraded")
    held = upgrade.released.run("program.py", upgrade.service, "read", "new", "--upgraded")
    assert_answers(held)
    assert [(v["id"], v["version"], v["text"]) for v in held["versions"]][:3] == [
        (v["id"], v["version"], v["text"]) for v in upgrade.held["versions"]
    ][:3]


def test_released_processes_serve_and_store_nothing_once_the_database_is_migrated(upgrade):
    statuses = upgrade.after_migration["statuses"]
    assert statuses == dict.fromkeys(statuses, 503)
    assert upgrade.after_migration["untouched jobs"] >= {"ingest", "files", "purge"}


def test_a_released_continuation_is_refused_with_the_reason(upgrade):
    refused = Brain(upgrade.service, "old").post(
        "followups", {"continuation": upgrade.continuation, "followups": ["a"]}
    )
    assert problem(refused) == (410, "continuation_expired", "continuation")
    assert "upgraded" in refused.json()["detail"]
