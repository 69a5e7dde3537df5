"""Computes the axes and points of the charts that templates/parts.html draws as SVG."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from predictor.evaluation.backtest import ALL_FAULTS, BY_DENSITY, EARLIER_FIXES, SIZE
from predictor.evaluation.effort_aware import COMMIT_DENSITY, FIX_DENSITY, HOTSPOTS, SMALLEST
from predictor.evaluation.intervals import Interval

_MOST_TICKS = 6
# A ranking has one style of charts.css in every chart. Style 1 is for faultrank's own ranking or plan.
_STYLES = {
    HOTSPOTS: 2,
    SIZE: 3,
    EARLIER_FIXES: 4,
    FIX_DENSITY: 4,
    SMALLEST: 5,
    BY_DENSITY: 6,
    COMMIT_DENSITY: 7,
    ALL_FAULTS: 8,
}


@dataclass(frozen=True)
class Axis:
    """One axis of a chart: its label, its range and the format of its numbers."""

    label: str
    low: float = 0
    high: float = 1
    form: str = "{:g}"

    @staticmethod
    def around(label: str, values: Iterable[float], form: str = "{:g}") -> "Axis":
        """Returns the smallest axis with round ends that holds these values."""
        finite = [value for value in values if math.isfinite(value)]
        low, high = min(finite, default=0), max(finite, default=1)
        step = _step(high - low or 1)
        first = math.floor(low / step)
        return Axis(label, first * step, max(math.ceil(high / step), first + 1) * step, form)

    def share(self, value: float) -> float:
        """Returns how far along the axis a value lies, from 0 to 1. A value outside the range is put at the end."""
        return min(max((value - self.low) / (self.high - self.low), 0), 1)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """The position (from 0 to 1) and the text of each tick mark."""
        step = _step(self.high - self.low)
        counts = range(math.ceil(round(self.low / step, 6)), math.floor(round(self.high / step, 6)) + 1)
        return [(self.share(count * step), self.form.format(round(count * step, 10))) for count in counts]


def _step(span: float) -> float:
    unit = 10.0 ** math.floor(math.log10(span / _MOST_TICKS))
    return next(unit * factor for factor in (1, 2, 5, 10) if round(span / (unit * factor), 6) <= _MOST_TICKS)


class Series(NamedTuple):
    """One named line or set of dots in a chart."""

    name: str
    x: Iterable[float]
    y: Iterable[float]
    style: int | None = None  # its colour and dashes; by default, its position in the chart decides


@dataclass(frozen=True)
class Chart:
    """A chart of lines or dots, with one straight reference line, `guide`."""

    x: Axis
    y: Axis
    series: Sequence[Series]
    guide: Series
    dots: bool = False

    width = 460
    height = 280

    def points(self, series: Series) -> list[str]:
        """Returns a series as "x,y" pixel positions, without repeats: a long table has many rows on one pixel."""
        pairs = ((x, y) for x, y in zip(series.x, series.y, strict=True) if not math.isnan(x + y))
        pixels = (f"{self.x.share(x) * self.width:.1f},{(1 - self.y.share(y)) * self.height:.1f}" for x, y in pairs)
        return list(dict.fromkeys(pixels))


def effort_chart(curves: pd.DataFrame, label: str) -> Chart:
    """Returns a chart of faults found against effort.

    `curves` has the columns `ranking`, `effort` and `found`. `label` names the effort axis.
    """
    return Chart(
        Axis(label, form="{:.0%}"),
        Axis("Share of the later faults found", form="{:.0%}"),
        [
            Series(str(name), own["effort"], own["found"], _STYLES.get(str(name), 1))
            for name, own in curves.groupby("ranking", sort=False)
        ],
        guide=Series("random order", [0, 1], [0, 1]),
    )


@dataclass(frozen=True)
class Intervals:
    """A chart of named values with their ranges, one below the other, and one reference value, `guide`."""

    label: str
    rows: Sequence[tuple[str, Interval]]
    guide: float
    form: str = "{:.3f}"

    @property
    def axis(self) -> Axis:
        """The axis that holds all the ranges and the reference value."""
        return Axis.around(self.label, [self.guide, *(end for _, interval in self.rows for end in interval)])
