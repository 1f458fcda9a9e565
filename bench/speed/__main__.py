"""Measure recallq's speed, print the table, and draw it."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from bench.speed import floor, neighbours, peer, plot, scale
from bench.speed.texts import REAL, Texts

PARTS = ("floor", "peer", "scale", "neighbours")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.speed", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets: locomo, musique, hotpotqa, 2wiki, scifact")
    parser.add_argument("--work", type=Path, required=True, help="keeps the large brains between runs, and the figures")
    parser.add_argument("--hindsight", type=Path, help="the `hindsight-api` program, in an environment of its own")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000], help="for `scale`")
    parser.add_argument("--brains", type=int, default=1000, help="for `neighbours`")
    parser.add_argument("--real", type=int, default=REAL, help="how many texts are real, and are embedded")
    options = parser.parse_args()
    if "peer" in options.only and not options.hindsight:
        parser.error("the part `peer` needs --hindsight")
    if len(options.sizes) < 2:
        parser.error("--sizes needs at least two")
    options.work.mkdir(parents=True, exist_ok=True)
    texts = Texts(options.data, options.work.resolve(), options.real)
    parts = {
        "floor": lambda: floor.measure(options.data),
        "peer": lambda: peer.measure(options.data, options.work.resolve(), options.hindsight.absolute()),
        "scale": lambda: scale.measure(texts, sorted(options.sizes)),
        "neighbours": lambda: neighbours.measure(texts, options.brains),
    }
    print("| Measure | recallq | Against | Ratio | Note |\n|---|--:|--:|--:|---|")
    for name in options.only:
        figures = []
        for figure in parts[name]():
            print(figure.row(), flush=True)
            figures.append(asdict(figure))
        (options.work / f"{name}.json").write_text(json.dumps(figures, indent=1))
    print(f"\nDrawn in {plot.draw(options.work)}")


if __name__ == "__main__":
    main()
