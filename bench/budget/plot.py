"""The picture in the docs: evidence against budget, for each data set."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

STYLES = {
    "BM25 and vectors, fused": {"color": "#8a8a98", "linestyle": "--"},
    "recallq, JSON, no excerpts": {"color": "#b9b5f5"},
    "recallq, text, no excerpts": {"color": "#4f46e5"},
    "recallq, JSON": {"color": "#8fd9d0"},
    "recallq, text": {"color": "#0d9488"},
}


def draw(curves: Mapping[str, Mapping[str, Sequence[float]]], sizes: Sequence[int], file: Path) -> None:
    figure = Figure(figsize=(3 * len(curves), 3.4), layout="constrained")
    [panels] = figure.subplots(1, len(curves), sharey=True, squeeze=False)
    lines = {}
    for axes, (name, by_packer) in zip(panels, curves.items(), strict=True):
        for packer, values in by_packer.items():
            [lines[packer]] = axes.plot(range(len(sizes)), values, marker="o", markersize=4, **STYLES[packer])
        axes.set_xticks(range(len(sizes)), [str(size // 1024) for size in sizes])
        axes.set(xlabel="Budget (KiB)", ylim=(0, 1.02))
        axes.set_title(name, loc="left", fontsize=11)
        axes.grid(axis="y", color="#ececf1")
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("Share of the evidence")
    figure.legend(lines.values(), lines.keys(), loc="outside lower center", ncols=len(lines), frameon=False)
    figure.savefig(file, dpi=110)
