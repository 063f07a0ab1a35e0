"""A chart: plots stacked on one time axis. templates/chart.html turns it into markup."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..analysis.buckets import Times, boundaries, step_for
from ..analysis.net_sentiment import Floats
from ..analysis.series import OK, STATES, TopicSeries, runs
from .drawing import AxisScale, band, bars, line
from .view import span_text
from .wording import Wording, signed

TICKS = 10

# A style's name, and a path or a legend's text.
Styled = list[tuple[str, str]]


@dataclass(frozen=True)
class Plot:
    title: str
    ticks: list[tuple[float, str]]
    layers: Styled
    legend: Styled = field(default_factory=list)
    empty: str = ""
    # Other ways to draw it: a text, a link, and whether it is this one.
    choices: list[tuple[str, str, bool]] = field(default_factory=list)


@dataclass(frozen=True)
class Stretch:
    """Something on the time axis, placed in per cent."""

    left: float
    width: float
    style: str
    text: str = ""
    link: str = ""


class Chart:
    def __init__(self, words: Wording, edges: Times) -> None:
        self.words, self.edges = words, edges
        self.x = np.interp(edges, edges[[0, -1]], [0, 100])
        self.middles = (self.x[:-1] + self.x[1:]) / 2
        self.plots: list[Plot] = []
        self.shades: list[Stretch] = []
        self.marks: list[Stretch] = []
        self.selected: Stretch | None = None
        # For each bucket, the rows of its tooltip: a style, a name and a value.
        self.tips: list[list[tuple[str, str, str]]] = [[] for _ in self.middles]

    def place(
        self, start: float, end: float, style: str, text: str = "", link: str = ""
    ) -> Stretch:
        left, right = np.interp([start, end], self.edges, self.x)
        return Stretch(round(left, 2), round(right - left, 2), style, text, link)

    def ticks(self) -> list[Stretch]:
        start, end = self.edges[[0, -1]].tolist()
        step = step_for(end - start, TICKS)
        times = [at for at in boundaries(start, end, step, self.words.zone) if start <= at < end]
        return [self.place(at, at, "tick", self.words.tick(at, step)) for at in times]

    def columns(self) -> list[Stretch]:
        """One for each bucket, with its span as the address would hold it."""
        pairs = zip(self.edges[:-1].tolist(), self.edges[1:].tolist(), strict=True)
        return [
            self.place(a, b, "column", self.words.span(a, b), span_text(a, b)) for a, b in pairs
        ]

    def add_tips(self, style: str, name: str, values: Sequence[str]) -> None:
        for rows, value in zip(self.tips, values, strict=True):
            if value:
                rows.append((style, name, value))

    def add_sentiment(self, lines: Sequence[tuple[str, str, TopicSeries]], title: str) -> None:
        """A line and its band for each style, name and series."""
        ranges = [np.clip([n - m, n + m], -100, 100) for n, m in (s.rolling for *_, s in lines)]
        scale = AxisScale.covering(*ranges, least=40)
        layers: Styled = []
        for (style, name, series), (low, high) in zip(lines, ranges, strict=True):
            net, margin = series.rolling
            layers.insert(0, (f"band {style}", band(self.middles, scale.y(low), scale.y(high))))
            layers.append((f"line {style}", line(self.middles, scale.y(net))))
            tips = [
                self.words("too_few") if np.isnan(n) else f"{signed(n)} ± {max(m, 1):.0f}"
                for n, m in zip(net, margin, strict=True)
            ]
            self.add_tips(style, name, np.where(np.isnan(series.volume), "", tips).tolist())
        legend = [(f"line {style}", name) for style, name, _ in lines]
        legend.append(("band net", self.words("interval")))
        empty = "" if any(path for _, path in layers) else self.words("too_few")
        self.plots.append(Plot(title, labelled(scale, signed), layers, legend, empty))

    def stack(self, scale: AxisScale, styles: Sequence[str], counts: Floats) -> Styled:
        tops = np.nan_to_num(counts).cumsum(1)
        bottoms = np.column_stack([np.zeros(len(tops)), tops[:, :-1]])
        return [
            (f"bar {style}", bars(self.x, scale.y(bottom), scale.y(top)))
            for style, bottom, top in zip(styles, bottoms.T, tops.T, strict=True)
        ]

    def shade_gaps(self, series: TopicSeries) -> None:
        for state, name in enumerate(STATES):
            if state != OK:
                text, found = self.words(f"state_{name}"), series.states == state
                for start, end in runs(found):
                    self.shades.append(self.place(self.edges[start], self.edges[end], name, text))
                self.add_tips("", "", np.where(found, text, "").tolist())


def labelled(scale: AxisScale, label: Callable[[float], str]) -> list[tuple[float, str]]:
    return list(zip(scale.y(np.array(scale.ticks)).round(1), map(label, scale.ticks), strict=True))
