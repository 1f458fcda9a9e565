"""cut_notes.py BRAIN ARCHIVE: a release stores notes that cutters differ on, cites them, and exports them.

It prints the time at which it had done so, and what it quotes of each version.
"""

import json
import sys
from datetime import UTC, datetime
from pathlib import Path

from recallq import Client

ACCEPTED, REJECTED = "The boiler is serviced in March.", "The cellar key hangs by the door."
FRONT_MATTER = "---\nowner: facilities\n---\n"
OLD = f"{FRONT_MATTER}The boiler is serviced in June.\n"
NEW = f"{FRONT_MATTER}{ACCEPTED}\n\n# Cellar\n\n{REJECTED}\n\n# Roof\n\nThe gutters are cleared in autumn.\n"
PLAIN = "Bins go out on Tuesdays."


def span_of(quote):
    return {"source_id": "house", "bytes": [NEW.index(quote), NEW.index(quote) + len(quote)]}


if __name__ == "__main__":
    with Client(brain=sys.argv[1]) as client:
        client.create_brain()
        for name, text in (("house", OLD), ("house", NEW), ("bins", PLAIN)):
            client.add(text, id=name)
        for subject, quote, decision in (("boiler", ACCEPTED, "accepted"), ("key", REJECTED, "rejected")):
            claim = client.propose(subject, "is", "as noted", [span_of(quote)])
            client.review(claim.id, decision, revision=claim.revision)
        with Path(sys.argv[2]).open("wb") as archive:
            client.export_archive(archive)
        found = client.recall("boiler", mode="history", channels=["lexical"]).context.items
    quoted = {item.source.version: item.text for item in found if item.kind == "fragment"}
    print(json.dumps({"at": datetime.now(UTC).isoformat(), "old": quoted[1], "new": quoted[2]}))
