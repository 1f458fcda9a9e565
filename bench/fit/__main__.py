"""Fit the ranking's weights on labelled data sets, and write them: `python -m bench.fit FOLDER...`."""

import argparse
import gc
from pathlib import Path

from bench.budget.cases import brains_of
from bench.fit import report, tables
from bench.fit.fitting import Fit
from bench.fit.written import written_set
from bench.quality.data import CACHE, Embeddings, load


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="data sets, as docs/ranking.md describes them")
    parser.add_argument("--blind", nargs="+", type=Path, default=[], help="sets that are measured, and never fitted on")
    parser.add_argument("--output", type=Path, default=tables.FILE, help="where to write; weights.py itself by default")
    parser.add_argument("--no-written", action="store_true", help="leave out the chats of bench/fit/chats")
    arguments = parser.parse_args()
    # The indexes are millions of small objects that live to the end, and each collection would walk them all.
    gc.disable()
    embed = Embeddings()
    written = [] if arguments.no_written else [written_set(CACHE)]
    sets = {folder: load(folder, embed) for folder in (*written, *arguments.folders, *arguments.blind)}
    fit = Fit([data for folder, data in sets.items() if folder not in arguments.blind], CACHE)
    fit.run()
    arguments.output.write_text(tables.rewritten(tables.FILE.read_text()))
    brains = {corpus: each for folder, data in sets.items() for corpus, each in brains_of(folder, data.queries).items()}
    for line in report.lines(fit, [sets[folder] for folder in arguments.blind], brains):
        print(line, flush=True)


if __name__ == "__main__":
    main()
