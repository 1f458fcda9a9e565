from concurrent.futures import ThreadPoolExecutor

from recallq_shared.migrations import MIGRATIONS, migrate


def test_processes_that_start_together_apply_each_migration_once(servers):
    url = servers.create_database()
    with ThreadPoolExecutor(6) as pool:
        applied = [name for names in pool.map(migrate, [url] * 6) for name in names]
    assert sorted(applied) == [path.stem for path in MIGRATIONS]
    assert migrate(url) == []
