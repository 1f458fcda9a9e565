import random

import numpy as np

from recallq_workers.index.masks import Mask


def ids(numbers):
    return np.array(list(numbers), np.int32)


def lengths(numbers):
    return np.array(list(numbers), np.uint16)


def test_a_mask_of_any_density_behaves_as_a_dictionary_of_lengths():
    rng = random.Random(2)
    for size in (0, 1, 10, 31, 40, 900):
        last_item = 1000
        model = {item: rng.randint(1, 99) for item in rng.sample(range(1, 1001), size)}
        mask = Mask.of(last_item, ids(model), lengths(model.values()))
        for _ in range(20):
            asked = sorted(rng.sample(range(1, 1300), rng.choice([0, 3, 600])))
            inside = [item for item in asked if item in model]
            assert (mask.ids.tolist(), mask.count) == (sorted(model), len(model))
            assert mask.total_length == sum(model.values())
            assert mask.lengths(ids(asked)).tolist() == [model.get(item, 0) for item in asked]
            assert mask.keep(asked) == ids(asked)[mask.among(ids(asked))].tolist() == inside
            assert mask.only(ids(asked)).ids.tolist() == inside
            assert mask.without(asked).ids.tolist() == sorted(model.keys() - asked)

            last_item, removed = rng.randint(950, 1200), rng.sample(range(1, 1300), 20)
            added = {item: rng.randint(1, 99) for item in removed[:3] if item <= last_item}
            mask = mask.changed(last_item, ids(removed), ids(added), lengths(added.values()))
            model = {item: n for item, n in model.items() if item <= last_item and item not in removed} | added


def test_a_few_items_of_a_large_brain_take_little_memory():
    assert Mask.of(10**8, ids([5, 10**8]), lengths([1, 1])).nbytes < 100
