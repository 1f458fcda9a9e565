"""What a release erased or revoked, which kept no log of it, stays so in a restore of its earlier backup."""

import psycopg
import pytest

from recallq_deploy import backups
from recallq_shared import migrations
from tests.memory import erase
from tests.releases.conftest import ROOT, Code, database_url
from tests.service import ok
from tests.stack import temporary_folder

FIRST_WITH_BACKUPS = "a245c15"


@pytest.mark.timeout(900)
def test_a_released_backup_is_restored_without_what_its_home_has_lost_and_with_a_new_admin_token():
    with temporary_folder() as folder:
        released, old, new = Code.of_commit(FIRST_WITH_BACKUPS, folder / "code"), folder / "old", folder / "new"
        with released.up(old) as service:
            brain, doomed = service.new_brain(), service.new_brain()
            brain.add({"id": "diary", "text": "Ana keeps bees.", "scope": {"user_id": "ana"}})
            brain.append("chat", {"id": "m1", "text": "Hello"}, {"id": "m2", "text": "The code is 4711"})
            reader, old_admin = brain.as_token(), service.headers["Authorization"]
            released.command("backup", folder / "backup", "--home", old)
            ok(erase(brain, "users", "ana"))
            ok(erase(brain, "messages", "m2", source_id="chat"))
            ok(service.delete(doomed.path))
            ok(service.delete(f"/v1/tokens/{reader.token_id}"))

            [replayed] = backups.restore(folder / "backup", new, [old]).values()

            assert +replayed == {"tokens": 1, "brains": 1, "sources": 1, "messages": 1}
            with psycopg.connect(database_url(old)) as untouched:
                assert migrations.pending(untouched)
        with Code(ROOT).up(new) as service:
            assert [source["id"] for source in ok(service.get(f"{brain.path}/sources"))["items"]] == ["chat"]
            assert "4711" not in service.get(f"{brain.path}/sources/chat").text
            for ended in (old_admin, reader.service.headers["Authorization"]):
                assert service.get("/v1/me", headers={"Authorization": ended}).status_code == 401
