"""The parts of a mirror that need no database, and the bound on all of a worker's mirrors."""

import numpy as np
import pytest

from recallq_workers.index import memory
from recallq_workers.index.columns import POSITION_BITS, ROW
from recallq_workers.index.compact_vectors import CompactVectors, _greatest, _packed, _summed
from recallq_workers.index.exact_vectors import ExactVectors, HalfVectors
from recallq_workers.index.masks import Mask
from recallq_workers.index.memory import Mirrors
from recallq_workers.index.mirror import Items, Mirror
from recallq_workers.index.neighbours import MAX_UNMERGED, neighbours
from recallq_workers.index.postings import _Term, _Terms
from recallq_workers.ranking.bm25 import holds
from recallq_workers.ranking.corpus import Postings

MEBIBYTE = 2**20


@pytest.mark.parametrize("kind", [ExactVectors, HalfVectors])
def test_exact_vectors_score_the_items_that_they_were_given_in_whatever_order_they_came(kind):
    rng = np.random.default_rng(0)
    vectors, query = rng.normal(size=(500, 16)).astype(np.float16), rng.normal(size=16).astype(np.float32)
    kept, given = kind(), set()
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


def test_equal_vectors_tie_wherever_they_stand_and_however_they_are_kept():
    rng, ids, cosines = np.random.default_rng(0), np.arange(103, dtype=np.int32), set()
    vector, query = rng.normal(size=384).astype(np.float16), rng.normal(size=384).astype(np.float32)
    for kept in (ExactVectors(), HalfVectors()):
        kept.add(ids, np.tile(vector, (len(ids), 1)))
        cosines.update(kept.cosines(ids, query)[1].tolist(), kept.cosines(ids[:5], query)[1].tolist())
    assert len(cosines) == 1


@pytest.mark.parametrize("voters", [1, 2, 3, 7, 96])
def test_votes_in_planes_elect_the_items_that_plain_sums_do(voters):
    rng = np.random.default_rng(voters)
    votes, eligible = rng.random((voters, 1000)) < 0.5, rng.random(1000) < 0.8
    digits = (np.arange(voters) < voters // 3).astype(int)
    sums = 2**digits @ votes
    counted = _summed(zip(_packed(votes), digits.tolist(), strict=True))
    for wanted in (1, 50, 2000):
        elected = _greatest(counted, _packed(eligible), wanted)
        assert elected.tolist() == (eligible & (sums >= sums[elected].min())).nonzero()[0].tolist()
        assert (sums[elected] > sums[elected].min()).sum() <= wanted
        assert len(elected) >= min(wanted, eligible.sum())


def test_a_long_list_of_postings_gives_only_what_the_mask_has_whenever_it_is_masked():
    ids = np.arange(1, 20_001, dtype=np.int32)
    holders, statistics = ids[::2], Mask.of(len(ids), ids[10:])
    kept, whole = _Terms(), Postings(len(holders), holders, (holders % 7 + 1).astype(np.uint8))
    term = kept.keep("kayak", _Term(len(ids), whole))
    for shown in (ids[10::3], ids[11::2], np.append(ids[11::2], np.int32(13)), ids[10:99]):
        expected, visible = np.intersect1d(shown, holders), Mask.of(len(ids), shown)
        for postings in (kept.through("kayak", term, statistics, visible) for _ in range(2)):
            assert (postings.frequency, postings.is_empty()) == (len(holders) - 5, not len(expected))
            assert shown[holds(postings, shown)].tolist() == postings.items.tolist() == expected.tolist()
            assert postings.counts.tolist() == (expected % 7 + 1).tolist()
            assert kept.nbytes > 5 * (len(holders) + len(expected))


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
