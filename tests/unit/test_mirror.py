"""The parts of a mirror that need no database, and the bound on all of a worker's mirrors."""

import numpy as np

from recallq_workers.index import memory
from recallq_workers.index.columns import POSITION_BITS, ROW
from recallq_workers.index.compact_vectors import CompactVectors
from recallq_workers.index.exact_vectors import ExactVectors
from recallq_workers.index.masks import Mask
from recallq_workers.index.memory import Mirrors
from recallq_workers.index.mirror import Items, Mirror
from recallq_workers.index.neighbours import MAX_UNMERGED, neighbours

MEBIBYTE = 2**20


def test_exact_vectors_score_the_items_that_they_were_given_in_whatever_order_they_came():
    rng = np.random.default_rng(0)
    vectors, query = rng.normal(size=(500, 16)).astype(np.float16), rng.normal(size=16).astype(np.float32)
    kept, given = ExactVectors(), set()
    for size in (0, 1, 3, 40, 40, 200):
        ids = rng.choice(500, size, replace=False).astype(np.int32)
        kept.add(ids, vectors[ids])
        given.update(ids.tolist())
        assert kept.count == len(given)
        for asked in (ids[:5], np.arange(1000, dtype=np.int32)):
            found, cosines = kept.cosines(asked, query)
            assert found.tolist() == [item for item in asked if item in given]
            assert kept.lacking(asked).tolist() == [item for item in asked if item not in given]
            assert np.allclose(cosines, vectors[found] @ query, atol=1e-4)


def test_equal_vectors_tie_wherever_they_stand():
    rng = np.random.default_rng(0)
    ids, vector, kept = np.arange(103, dtype=np.int32), rng.normal(size=384).astype(np.float16), ExactVectors()
    kept.add(ids, np.tile(vector, (len(ids), 1)))
    assert len(set(kept.cosines(ids, rng.normal(size=384).astype(np.float32))[1].tolist())) == 1


def test_compact_vectors_offer_the_nearest_eligible_items_and_few_others():
    rng, size, dimension = np.random.default_rng(0), 9000, 200
    # As some models' do, all point much the same way.
    vectors = rng.normal(size=(size + 6, 24)) @ rng.normal(size=(24, dimension)) + 8 * rng.normal(size=dimension)
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float16)
    ids, compact = np.arange(1, size + 1, dtype=np.int32), CompactVectors()
    for piece in np.split(ids, 9):
        compact.make_room(piece[-1], dimension)
        compact.write(piece[piece % 100 > 0], vectors[piece[piece % 100 > 0]])
        compact.upto = int(piece[-1])
    compact.lacking = 1, ids[ids % 100 == 0]
    for every, query in zip((1, 2, 10, 50, 100), vectors[-5:].astype(np.float32), strict=True):
        shown = ids[ids % every == 0]
        embedded = shown[shown % 100 > 0]
        offered = set(compact.candidates(Mask.of(size, shown), size, query, 10).tolist())
        assert set(embedded[np.argsort(vectors[embedded] @ query)[-10:]].tolist()) <= offered <= set(embedded.tolist())
        assert len(offered) < 20


def test_neighbours_are_found_among_old_and_new_items_as_they_stood_at_the_epoch():
    class Growing(Mirror):
        last_item = 0

        def add(self, *rows):
            """Each is a source, a position, and the epochs at which the item came and left."""
            sent = [
                (self.last_item + n, 1, False, *r[2:], r[0] << POSITION_BITS | r[1], 0) for n, r in enumerate(rows, 1)
            ]
            self.last_item += len(rows)
            self.columns.write(np.array(sent, ROW), np.empty(0, np.int32), self.last_item, 1)

        def around(self, item, epoch, hidden=()):
            mask = Mask.of(self.last_item, np.arange(1, self.last_item + 1, dtype=np.int32)).without(hidden)
            return list(neighbours(self, epoch, mask, [item], 2)[item].items())

    mirror, last = Growing(1, 1), MAX_UNMERGED + 4
    mirror.add((7, 0, 1, 2), (7, 1, 1, 99), (7, 2, 1, 99), *((8, n, 1, 99) for n in range(last - 3)))
    assert mirror.around(2, epoch=1) == [(-1, 1), (1, 3)]
    mirror.add((7, 0, 2, 99), (7, 3, 2, 99), (7, 4, 2, 99))
    assert mirror.around(2, epoch=2) == [(-1, last + 1), (1, 3), (2, last + 2)]
    assert mirror.around(2, epoch=2, hidden=[3]) == [(-1, last + 1), (2, last + 2)]
    assert mirror.around(2, epoch=1) == [(-1, 1), (1, 3)]
    assert mirror.around(4, epoch=2) == [(1, 5), (2, 6)]


def use(mirrors, brain, nbytes):
    mirror = mirrors.get(key := (brain, 1, 1))
    mirror.part(Items).put(object(), None, nbytes)
    mirrors.used(key, mirror)
    return mirror


def test_many_brains_share_one_bound_and_those_in_use_stay():
    mirrors = Mirrors(8 * MEBIBYTE)
    busy, first = use(mirrors, 0, 0), use(mirrors, 1, 0)
    for brain in range(2, 1000):
        use(mirrors, brain, 100_000)
        assert use(mirrors, 0, 0) is busy
        assert mirrors.nbytes <= 8 * MEBIBYTE
    assert use(mirrors, 1, 0) is not first
    assert use(mirrors, 0, 9 * MEBIBYTE) is busy
    assert mirrors.nbytes == busy.nbytes < MEBIBYTE


def test_large_brains_do_not_push_out_each_others_compact_vectors():
    mirrors = Mirrors(8 * MEBIBYTE)
    one, other = use(mirrors, 1, 0), use(mirrors, 2, 0)
    assert mirrors.reserve((1, 1, 1), one, 4 * MEBIBYTE)
    compact = one.part(CompactVectors)
    assert not mirrors.reserve((2, 1, 1), other, 4 * MEBIBYTE)
    use(mirrors, 3, 9 * MEBIBYTE)
    assert use(mirrors, 1, 0).part(CompactVectors) is compact
    assert not mirrors.reserve((1, 1, 1), one, 7 * MEBIBYTE)
    assert CompactVectors not in one.parts


def test_idle_compact_vectors_stay_until_their_room_is_wanted(monkeypatch):
    mirrors = Mirrors(8 * MEBIBYTE)
    one, other = use(mirrors, 1, 0), use(mirrors, 2, 0)
    assert mirrors.reserve((1, 1, 1), one, 4 * MEBIBYTE)
    monkeypatch.setattr(memory, "IDLE_SECONDS", -1)
    assert mirrors.reserve((2, 1, 1), other, 4 * MEBIBYTE)
    assert mirrors.get((1, 1, 1)) is one
    use(mirrors, 2, 8 * MEBIBYTE)
    assert mirrors.get((1, 1, 1)) is not one
