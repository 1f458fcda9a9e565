"""Whether each weight of a table pays on sets that are left out: `python -m bench.fit.trial TABLE [WEIGHT...]`.

It uses the features that the last `python -m bench.fit` kept, so a trial takes seconds. It prints how much the loss
on a left-out set rises without the weight: on average, and on how many sets. Below 0, the weight does harm.
"""

import argparse
import pickle
from collections.abc import Iterable

import numpy as np

from bench.fit.fitting import Exported, kept_file
from bench.fit.solver import Key, Numbers
from bench.quality.data import CACHE


def left_out_losses(found: Exported, without: Iterable[Key] = ()) -> Numbers:
    """For each family of sets, the mean loss of its choices under the weights that the others give."""
    problem, losses = found.problem(without), []
    for family in dict.fromkeys(family for family, _ in found.groups):
        solution = np.array(list(problem.solve(lambda group, family=family: family not in group).values()))
        own = [choices for group, choices in found.groups.items() if family in group]
        losses.append(sum(each.slope(solution).loss for each in own) / sum(each.weights.sum() for each in own))
    return np.array(losses)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", help="RELEVANCE has the weights of EXCHANGE, LATER and PATH too")
    parser.add_argument("weights", nargs="*", help="all that are not fixed, if none is named")
    arguments = parser.parse_args()
    found: Exported = pickle.loads(kept_file(CACHE, arguments.table).read_bytes())
    before = left_out_losses(found)
    for key in found.columns.keys:
        if key[1] in arguments.weights or not (arguments.weights or key in found.columns.fixed):
            rises = left_out_losses(found, [key]) - before
            print(f"{'.'.join(key):32} {rises.mean():+.4f}  on {(rises > 0).sum()} of {len(rises)}", flush=True)


if __name__ == "__main__":
    main()
