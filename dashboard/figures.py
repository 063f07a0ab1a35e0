"""What each of the dashboard's charts shows."""

import math
from collections.abc import Sequence

import numpy as np

from ..alerts.wording import headline
from ..analysis.net_sentiment import Floats
from ..analysis.series import TopicSeries
from ..analysis.topic_summary import TopicSummary, voice_shares
from ..core.post import CLASSES, EMOTIONS, GENRES, LABELS
from ..store.redis.notes import Note
from .chart import Chart, Plot, Styled, labelled
from .drawing import AxisScale, bars, line, steps
from .scope import PageScope
from .view import span_text
from .wording import number, percent

SPARKLINE_BARS, SPARKLINE_NET = 50, 60
SPLITS = ("", "emotion", "genre")


def topic_chart(scope: PageScope, summary: TopicSummary, notes: Sequence[Note]) -> Chart:
    """Rolling sentiment over volume, with incidents and notes between them."""
    words, series = scope.words, summary.series
    chart = Chart(words, series.edges)
    window = words.duration(series.window * summary.step)
    chart.add_sentiment([("net", words("net"), series)], words("rolling_net", window=window))

    _add_volume(chart, scope, summary)
    chart.shade_gaps(series)
    if scope.view.span:
        chart.selected = chart.place(*scope.span, "selected")
    for incident in summary.incidents:
        span = incident.first.since, incident.resolved or scope.now
        link = scope.link(span=span_text(*span))
        chart.marks.append(chart.place(*span, "incident", headline(incident, words.language), link))
    chart.marks += [chart.place(note.time, note.time, "note", note.text) for note in notes]
    return chart


def _add_volume(chart: Chart, scope: PageScope, summary: TopicSummary) -> None:
    """Bars of posts, split by sentiment, emotion or genre, against their expected range."""
    words, series, (_, low, high) = scope.words, summary.series, summary.normal
    split = scope.view.split if scope.view.split in SPLITS else ""
    styles, counts = _parts(series, split)
    names = [words(f"{split}_{style}" if split else style) for style in styles]
    totals = series.posts.sum(1)
    scale = AxisScale.covering(series.volume, np.minimum(high, 2 * totals.max()))
    layers = [("normal", steps(chart.x, scale.y(low), scale.y(high)))]
    layers += chart.stack(scale, styles, counts)
    layers.append(("limit", line(chart.x.repeat(2)[1:-1], scale.y(high).repeat(2))))
    legend = [(f"bar {style}", name) for style, name in zip(styles, names, strict=True)]
    legend.append(("normal", words("normal")))
    title = words("posts_per", step=words.duration(summary.step).removeprefix("1 "))
    choices = [(words(one or "sentiment"), scope.link(split=one), one == split) for one in SPLITS]
    chart.plots.append(Plot(title, labelled(scale, number), layers, legend, choices=choices))

    chart.add_tips("total", words("volume"), [number(n) if n else "" for n in totals])
    for style, name, column in zip(styles, names, counts.T, strict=True):
        # Sentiment's parts are sums of probabilities, which no list of posts would add up to.
        as_share = style in LABELS
        values = column / np.maximum(series.sums.sum(1), 1) if as_share else column
        chart.add_tips(
            style, name, [(percent if as_share else number)(n) if n else "" for n in values]
        )
    ranges = [
        f"{number(a)} – {number(b)}" if b >= 0 else "" for a, b in zip(low, high, strict=True)
    ]
    chart.add_tips("normal", words("normal"), ranges)


def _parts(series: TopicSeries, split: str) -> tuple[Sequence[str], Floats]:
    """The style of each part of a bar, and its posts in each bucket."""
    if not split:
        return CLASSES, np.column_stack([series.estimated, series.posts[:, -1]])
    names, counts = (GENRES, series.genres) if split == "genre" else (EMOTIONS, series.emotions)
    return [*names, "other"], np.column_stack([counts, series.posts.sum(1) - counts.sum(1)])


def comparison_chart(scope: PageScope, all_series: Sequence[TopicSeries], step: int) -> Chart:
    """Each topic's sentiment over their shares of voice. A topic's style is its place here."""
    words = scope.words
    chart = Chart(words, all_series[0].edges)
    lines = [(f"topic-{i}", scope.title(each.topic), each) for i, each in enumerate(all_series)]
    chart.add_sentiment(lines, words("net"))
    window = min(series.window for series in all_series)
    shares, _ = voice_shares(all_series, window)
    scale = AxisScale([0, 0.25, 0.5, 0.75, 1])
    title = words("rolling_voice", window=words.duration(window * step))
    layers = chart.stack(scale, [style for style, *_ in lines], shares)
    chart.plots.append(Plot(title, labelled(scale, percent), layers))
    for (style, *_), column in zip(lines, shares.T, strict=True):
        chart.add_tips(style, words("voice"), [percent(n) if n >= 0 else "" for n in column])
    chart.shade_gaps(max(all_series, key=lambda series: series.states.sum()))
    return chart


def sparklines(series: TopicSeries) -> dict[str, Styled]:
    """A topic's sentiment and its volume, small. Sentiment has one scale for every topic."""
    count = len(series.posts)
    # Counted back from the end, so that the newest bucket is always among them.
    lasts = np.arange(count - 1, -1, -math.ceil(count / SPARKLINE_BARS))[::-1]
    firsts = np.append(0, lasts[:-1] + 1)
    x = 100 * np.append(firsts, count) / count
    net, volume = series.rolling[0][lasts], np.add.reduceat(series.posts.sum(1), firsts)
    sentiment, scale = (
        AxisScale([-SPARKLINE_NET, SPARKLINE_NET]),
        AxisScale([0, max(volume.max(), 1)]),
    )
    return {
        "net": [
            ("zero", "M0,50H100"),
            ("bar positive", bars(x, sentiment.y(net * 0), sentiment.y(net))),
            ("bar negative", bars(x, sentiment.y(net), sentiment.y(net * 0))),
        ],
        "volume": [("bar neutral", bars(x, scale.y(volume * 0), scale.y(volume)))],
    }
