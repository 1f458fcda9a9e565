"""Today's cutter reaches what a release stored, in a home and in an archive, and nothing that rests on it is lost."""

import psycopg
import pytest

from recallq_deploy.home import Home
from recallq_deploy.postgres import Postgres
from recallq_shared.text import ANALYSER_VERSION, CUTTER_VERSION
from tests.memory import erase, items, purged
from tests.releases.cut_notes import ACCEPTED, FRONT_MATTER, NEW, OLD, PLAIN, REJECTED
from tests.service import Brain, cited, ok
from tests.stack import wait_for

pytestmark = pytest.mark.timeout(900)


@pytest.fixture
def database(upgrade):
    with psycopg.connect(Postgres(Home(upgrade.folder / "home").data).url(), autocommit=True) as connection:
        yield connection


@pytest.fixture(params=["notes", "imported-notes"])
def notes(request, upgrade, database):
    brain = Brain(upgrade.service, request.param)
    if brain.name != "notes":
        archive = (upgrade.folder / "notes.recallq").read_bytes()
        assert upgrade.service.result(upgrade.service.post(f"{brain.path}/import", content=archive))["embedded"] == 0
    current = "SELECT FROM brains WHERE name = %s AND (analyser, cutter) = (%s, %s)"
    wait_for(lambda: database.execute(current, [brain.name, ANALYSER_VERSION, CUTTER_VERSION]).rowcount, interval=0.2)
    return brain


def quoted(brain, query, **options):
    found = items(brain.recall(query, channels=["lexical"], **options), "fragment")
    for item in found:
        start, end = item["source"]["bytes"]
        assert (OLD, NEW)[item["source"]["version"] - 1][start:end] == item["text"]
    return sorted(item["text"] for item in found)


def test_old_fragments_are_cut_again_and_claims_history_and_erasure_hold(upgrade, notes, database):
    assert quoted(notes, "boiler") == [ACCEPTED]
    assert quoted(notes, "boiler", mode="history") == [OLD.strip(), ACCEPTED]
    assert quoted(notes, "boiler", knowledge_at=upgrade.notes_stored_at) == [FRONT_MATTER + ACCEPTED]
    assert notes.recall("when is the heating maintained?", channels=["semantic"])["coverage"]["not_indexed"] == 0
    assert [version["version"] for version in ok(notes.get("versions/house"))["items"]] == [2, 1]

    assert len(items(notes.recall("boiler", mode="strict_accepted"), "claim")) == 1
    assert REJECTED not in str(notes.recall("cellar key", mode="investigation")["context"])

    own = "brain_id = (SELECT id FROM brains WHERE name = %s)"
    assert database.execute(
        f"SELECT count(*) FROM items WHERE {own} AND text = %s", [notes.name, PLAIN]
    ).fetchone() == (1,)
    gutters = f"SELECT count(*), count(DISTINCT digest) FROM items WHERE {own} AND text LIKE 'The gutters%%'"
    assert database.execute(gutters, [notes.name]).fetchone() == (2, 1), "the new item has the old one's vector"

    ok(erase(notes, "sources", "house"))
    purged(notes)
    assert cited(notes.recall("boiler bins", mode="history", channels=["lexical"])) == ["bins"]
    assert database.execute(f"SELECT text FROM items WHERE {own}", [notes.name]).fetchall() == [(PLAIN,)]
