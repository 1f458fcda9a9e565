"""The picture in the docs: latency beside the peer, latency by size, and CPU time by stage."""

import json
import re
from pathlib import Path

from matplotlib.figure import Figure as Canvas

from bench.speed.figures import Figure

OURS, OTHER = "#4f46e5", "#b4b4c0"


def draw(work: Path) -> Path:
    """From the figures of the parts that have been run."""
    figures = [Figure(**fields) for file in sorted(work.glob("*.json")) for fields in json.loads(file.read_text())]

    def named(pattern: str) -> dict[str, Figure]:
        return {" ".join(found.groups()): f for f in figures if (found := re.match(pattern, f.measure))}

    panels = [
        ("Uncached recall (ms)", named(r"(\w+): uncached (p\d+), against Hindsight"), "Hindsight"),
        ("p50 by fragments in the brain (ms)", named(r"uncached p50 at ([\d,]+)"), "the smallest"),
        ("CPU time of a recall (ms)", named(r"CPU of a recall, (?!in all|rerank)(.+)"), "floor"),
    ]
    panels = [panel for panel in panels if panel[1]]
    canvas = Canvas(figsize=(12, 3.6), layout="constrained")
    for number, panel in enumerate(panels, start=1):
        _pairs(canvas.add_subplot(1, len(panels), number), *panel)
    canvas.savefig(work / "speed.png", dpi=100)
    return work / "speed.png"


def _pairs(axes, title: str, figures: dict[str, Figure], other: str) -> None:
    sides = [("recallq", OURS, -0.2, "ours"), (other, OTHER, 0.2, "against")]
    for label, colour, shift, field in sides:
        values = [getattr(figure, field) for figure in figures.values()]
        bars = axes.barh([row + shift for row in range(len(values))], values, 0.38, color=colour, label=label)
        axes.bar_label(bars, fmt="%.1f", padding=2, fontsize=7)
    axes.set_yticks(range(len(figures)), figures, fontsize=9)
    axes.set_title(title, loc="left", fontsize=11)
    axes.invert_yaxis()
    axes.margins(x=0.15)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, fontsize=8, ncols=2, loc="upper center", bbox_to_anchor=(0.5, -0.08))
