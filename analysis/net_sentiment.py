"""Net sentiment: the share of positive posts less the share of negative ones, from -100 to 100.

Shares add up the model's probabilities. Counting each post's likeliest label would exaggerate
whichever class is commonest.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..core.settings.topics import Measure

Floats = NDArray[np.float64]

# With fewer scored posts than this there is no verdict.
MIN_POSTS = 20
# How far the model alone may put a topic's net from people's labels, in points, 95 times in 100.
# benchmarks/topic_figures.py measures it.
TOWARD_ERROR, MOOD_ERROR = 26.0, 46.0
MODEL_ERROR: dict[Measure, float] = {"toward": TOWARD_ERROR, "mood": MOOD_ERROR}
# The points of a 95% interval, for each unit of standard deviation on a scale of -1 to 1.
POINTS = 196


@dataclass(frozen=True)
class NetSentiment:
    net: float
    # Half of a 95% interval: for chance alone, and with the model's error too.
    margin: float
    error: float
    shares: tuple[float, ...]  # negative, neutral, positive


def shares_of(sums: Floats) -> Floats:
    """The shares of negative, neutral and positive, on the last axis. NaN where posts are few."""
    scored = sums.sum(-1, keepdims=True)
    return np.asarray(sums / np.where(scored.round() >= MIN_POSTS, scored, np.nan))


def net_sentiment(sums: Floats, opinions: Floats) -> tuple[Floats, Floats]:
    """The net and its 95% margin of chance, NaN where posts are too few.

    A thousand copies of one text are one opinion, so the margin rests on the folded count.
    """
    shares, opinions = shares_of(sums), np.maximum(opinions, 1)
    # One more of each class, so that a unanimous handful doesn't look certain.
    negative, positive = ((shares[..., i] * opinions + 1) / (opinions + 3) for i in (0, 2))
    variance = (negative + positive - (positive - negative) ** 2) / opinions
    return 100 * (shares[..., 2] - shares[..., 0]), POINTS * np.sqrt(variance)


def total_sentiment(sums: Floats, opinions: Floats, model_error: float = 0) -> NetSentiment | None:
    """The net sentiment of these buckets together, or None where posts are too few."""
    totals = sums.sum(0)
    net, margin = map(float, net_sentiment(totals, opinions.sum(0)))
    if np.isnan(net):
        return None
    return NetSentiment(net, margin, float(np.hypot(margin, model_error)), tuple(shares_of(totals)))


def trailing_sums(counts: Floats, window: int) -> Floats:
    """Each bucket added to the `window - 1` before it."""
    sums = counts.cumsum(0)
    sums[window:] -= sums[:-window].copy()
    return sums
