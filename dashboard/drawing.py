"""Scales and SVG paths, in a box that runs from 0 to 100 each way.

Charts are drawn here, not in the browser, so that the report holds the very same ones without
a script, and so that their axes follow the chosen time zone and language.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..analysis.net_sentiment import Floats
from ..analysis.series import runs


@dataclass(frozen=True)
class AxisScale:
    ticks: list[float]

    @classmethod
    def covering(cls, *values: Floats, least: float = 4) -> "AxisScale":
        """Round ticks that take in zero and every finite value, and span at least `least`."""
        finite = np.concatenate([[0], *(each[np.isfinite(each)] for each in values)])
        low, high = float(finite.min()), float(finite.max())
        extent = max(high - low, least)
        unit = 10 ** math.floor(math.log10(extent / 4))
        sizes = (1, 2, 2.5, 5, 10) if unit >= 10 else (1, 2, 5, 10)
        step = next(unit * size for size in sizes if extent <= 6 * unit * size)
        first = math.floor(low / step)
        last = max(math.ceil(high / step), first + math.ceil(least / step))
        return cls([index * step for index in range(first, last + 1)])

    def y(self, values: Floats) -> Floats:
        low, high = self.ticks[0], self.ticks[-1]
        return np.interp(values, [low, high], [100, 0])


def _points(x: Floats, y: Floats) -> str:
    return " ".join(f"{a:.2f},{b:.1f}" for a, b in zip(x.tolist(), y.tolist(), strict=True))


def line(x: Floats, y: Floats) -> str:
    """Broken wherever `y` is NaN. A point on its own shows as a dot."""
    return "".join(f"M{_points(x[a:b], y[a:b])}h0" for a, b in runs(np.isfinite(y)))


def band(x: Floats, low: Floats, high: Floats) -> str:
    return "".join(
        f"M{_points(x[a:b], high[a:b])} {_points(x[a:b][::-1], low[a:b][::-1])}Z"
        for a, b in runs(np.isfinite(low + high))
    )


def steps(edges: Floats, low: Floats, high: Floats) -> str:
    """A band that is level across each bucket."""
    return band(edges.repeat(2)[1:-1], low.repeat(2), high.repeat(2))


def bars(edges: Floats, bottom: Floats, top: Floats) -> str:
    margin = 0.1 * np.diff(edges)
    boxes = np.column_stack([edges[:-1] + margin, edges[1:] - margin, bottom, top])[top < bottom]
    return "".join(f"M{a:.2f},{low:.1f}H{b:.2f}V{high:.1f}H{a:.2f}Z" for a, b, low, high in boxes)
