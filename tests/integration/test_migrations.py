from concurrent.futures import ThreadPoolExecutor

import psycopg
from psycopg.types.json import Jsonb

from recallq_shared.migrations import MIGRATIONS, migrate
from recallq_shared.protocol import PROTOCOL


def test_processes_that_start_together_apply_each_migration_once(servers):
    url = servers.create_database()
    with ThreadPoolExecutor(6) as pool:
        applied = [name for names in pool.map(migrate, [url] * 6) for name in names]
    assert sorted(applied) == [path.stem for path in MIGRATIONS]
    assert migrate(url) == []


def test_a_brain_keeps_the_language_and_the_model_that_its_admin_chose_even_if_they_are_the_defaults(servers):
    url, both = servers.create_database(), {"embedding": "default", "language": "english"}
    histories = {
        "never": ("default", "english", [("brain.create", {}), ("brain.change", {"reranker": "default"})]),
        "created": ("default", "english", [("brain.create", {"embedding": "default"})]),
        "changed": ("default", "english", [("brain.create", {}), ("brain.change", {"language": "english"})]),
        "imported": ("default", "english", [("brain.create", both), ("brain.import", {})]),
        "other": ("multilingual", "german", []),
    }
    step = next(path for path in MIGRATIONS if path.stem.endswith("_languages"))
    with psycopg.connect(url, options=f"-c recallq.protocol={PROTOCOL}") as connection:
        for path in MIGRATIONS[: MIGRATIONS.index(step)]:
            connection.execute(path.read_text())
        for name, (model, language, audit) in histories.items():
            connection.execute(
                "WITH b AS (INSERT INTO brains (name, analyser, cutter, language) VALUES (%s, 1, 1, %s) RETURNING id)"
                " INSERT INTO spaces (brain_id, model, dimension) SELECT id, %s, 384 FROM b",
                [name, language, model],
            )
            for action, details in audit:
                row = [action, name, Jsonb(details)]
                connection.execute("INSERT INTO audit (actor, action, brain, details) VALUES ('', %s, %s, %s)", row)
        connection.execute(step.read_text())
        chosen = dict(connection.execute("SELECT name, chosen FROM brains"))
        assert connection.execute("SELECT model FROM spaces WHERE needs_entry").fetchall() == [("multilingual",)]
    assert chosen == {"never": [], "created": ["embedding"], "changed": ["language"], "imported": [], "other": [*both]}
