import random

import numpy as np

from recallq_workers.index.masks import Mask


def ids(numbers):
    return np.array(list(numbers), np.int32)


def test_a_mask_of_any_density_behaves_as_a_set():
    rng = random.Random(2)
    for size in (0, 1, 10, 31, 40, 900, 995):
        last_item, model = 1000, set(rng.sample(range(1, 1001), size))
        mask = Mask.of(last_item, ids(model))
        for _ in range(20):
            asked = sorted(rng.sample(range(1, 1300), rng.choice([0, 3, 600])))
            inside = [item for item in asked if item in model]
            assert (mask.ids.tolist(), mask.count) == (sorted(model), len(model))
            assert mask.flags.tolist() == [item in model for item in range(last_item + 2)]
            assert mask.has(ids(asked)).tolist() == [item in model for item in asked]
            assert mask.keep(asked) == ids(asked)[mask.among(ids(asked))].tolist() == inside
            assert mask.count_among(ids(asked)) == len(inside)
            pieces = [piece for piece in np.split(mask.ids, [1, 3, 50]) if len(piece)]
            if pieces:
                passing = mask.where([(piece, np.isin(piece, asked)) for piece in pieces])
                assert (passing.ids.tolist(), passing.last_item) == (inside, last_item)
            assert mask.without(asked).ids.tolist() == sorted(model.difference(asked))

            last_item, removed = rng.randint(950, 1200), rng.sample(range(1, 1300), rng.choice([0, 20]))
            added = {item for item in removed[:3] if item <= last_item}
            mask = mask.changed(last_item, ids(removed), ids(added))
            model = {item for item in model if item <= last_item and item not in removed} | added


def test_a_few_items_of_a_large_brain_take_little_memory():
    assert Mask.of(10**8, ids([5, 10**8])).nbytes < 2000
