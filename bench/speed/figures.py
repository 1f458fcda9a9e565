"""What was measured: each figure is one quantity against another from the same run."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    measure: str
    ours: float
    against: float
    unit: str
    ratio: float
    note: str = ""

    def row(self) -> str:
        cells = (
            self.measure,
            *(
                f"{value:,.3g} {self.unit}" if value < 1000 else f"{value:,.0f} {self.unit}"
                for value in (self.ours, self.against)
            ),
        )
        return f"| {' | '.join(cells)} | {self.ratio:.2f} | {self.note} |"


def over(measure: str, ours: float, against: float, unit: str, note: str = "") -> Figure:
    return Figure(measure, ours, against, unit, ours / against, note)


def faster(measure: str, ours: float, against: float, unit: str, note: str = "") -> Figure:
    """For times: how many times faster."""
    return Figure(measure, ours, against, unit, against / ours, note)
