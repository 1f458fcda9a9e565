"""Measure how changed facts are ranked: `python -m bench.changes [FOLDER... --category NAME]`."""

import argparse
import statistics
from pathlib import Path

from bench.changes.cases import cases
from bench.changes.measuring import figures, in_a_data_set
from bench.quality.data import Embeddings, load


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="data sets of chats, besides the built-in cases")
    parser.add_argument("--category", default="knowledge-update", help="that of their questions about a changed fact")
    arguments = parser.parse_args()
    embed = Embeddings()
    built_in = list(cases(embed))
    parts = {
        "fitted half": figures([case for case in built_in if not case.held_out]),
        "held-out half": figures([case for case in built_in if case.held_out]),
    } | {folder.name: in_a_data_set(load(folder, embed), arguments.category) for folder in arguments.folders}
    for part, measured in parts.items():
        for name, values in measured:
            if values:
                print(f"{part:16} {name:40} {statistics.fmean(values):.3f} of {len(values)}", flush=True)


if __name__ == "__main__":
    main()
