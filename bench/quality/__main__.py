"""Measure ranking in memory, with the weights as they are: `python -m bench.quality FOLDER...`."""

import argparse
import statistics
from pathlib import Path

from bench.quality import workplace
from bench.quality.data import Embeddings, load
from bench.quality.measuring import ablations, figures
from recallq_shared.models import BUILT_IN, DEFAULT_MODEL


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="data sets; the built-in workplace sample if none")
    parser.add_argument("--ablate", action="store_true", help="also take each channel and signal away in turn")
    parser.add_argument("--lower-case", action="store_true", help="remove every capital from sources and questions")
    parser.add_argument("--embedding", choices=BUILT_IN, default=DEFAULT_MODEL)
    arguments = parser.parse_args()
    embed = Embeddings(model=BUILT_IN[arguments.embedding])
    for folder in arguments.folders or [None]:
        data = load(folder, embed, lower_case=arguments.lower_case) if folder else workplace.data_set(embed)
        for measure in (figures, ablations) if arguments.ablate else (figures,):
            for name, values in measure(data):
                if values:
                    print(f"{data.name:16} {name:28} {statistics.fmean(values):.3f}", flush=True)


if __name__ == "__main__":
    main()
