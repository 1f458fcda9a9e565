"""Today's cutter reaches what a release stored, in a home and in an archive, and nothing that rests on it is lost."""

import pytest

from recallq_shared.text import ANALYSER_VERSION, CUTTER_VERSION
from tests.memory import erase, items, purged
from tests.releases.cut_notes import ACCEPTED, NEW, OLD, PLAIN, REJECTED
from tests.service import Brain, cited, ok
from tests.stack import wait_for

pytestmark = pytest.mark.timeout(900)


@pytest.fixture(params=["imported-notes", "notes"])
def notes(request, upgrade, database):
    """The import comes first: after the test has erased a note from `notes`, an import would leave it out."""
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
    assert quoted(notes, "boiler", mode="history") == sorted([upgrade.notes["old"], ACCEPTED])
    assert quoted(notes, "boiler", knowledge_at=upgrade.notes["at"]) == [upgrade.notes["new"]]
    assert notes.recall("when is the heating maintained?", channels=["semantic"])["coverage"]["not_indexed"] == 0
    assert [version["version"] for version in ok(notes.get("versions/house"))["items"]] == [2, 1]

    assert len(items(notes.recall("boiler", mode="strict_accepted"), "claim")) == 1
    assert REJECTED not in str(notes.recall("cellar key", mode="investigation")["context"])

    own = "brain_id = (SELECT id FROM brains WHERE name = %s)"
    assert database.execute(
        f"SELECT count(*) FROM items WHERE {own} AND text = %s", [notes.name, PLAIN]
    ).fetchone() == (1,)
    gutters = f"SELECT count(DISTINCT digest) FROM items WHERE {own} AND text LIKE 'The gutters%%'"
    assert database.execute(gutters, [notes.name]).fetchone() == (1,), "text that is cut as before keeps its vector"

    ok(erase(notes, "sources", "house"))
    purged(notes)
    assert cited(notes.recall("boiler bins", mode="history", channels=["lexical"])) == ["bins"]
    assert database.execute(f"SELECT text FROM items WHERE {own}", [notes.name]).fetchall() == [(PLAIN,)]
