"""Net sentiment: the share of positive posts less the share of negative ones, from -100 to 100."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# With fewer scored posts than this there is no verdict.
MIN_POSTS = 20


@dataclass(frozen=True)
class NetSentiment:
    net: float
    margin: float  # of a 95% interval
    shares: tuple[float, ...]  # negative, neutral, positive


def net_sentiment(posts: Floats, folded: Floats) -> tuple[Floats, Floats]:
    """The net and its 95% margin, NaN where posts are too few. The last axis holds the classes.

    A thousand copies of one text are one opinion, so the margin rests on the folded counts.
    """
    scored = posts[..., :3].sum(-1)
    shares = posts[..., :3] / np.where(scored >= MIN_POSTS, scored, np.nan)[..., None]
    opinions = np.maximum(folded[..., :3].sum(-1), 1)
    # One more of each class, so that a unanimous handful doesn't look certain.
    negative, positive = ((shares[..., i] * opinions + 1) / (opinions + 3) for i in (0, 2))
    variance = (negative + positive - (positive - negative) ** 2) / opinions
    return 100 * (shares[..., 2] - shares[..., 0]), 196 * np.sqrt(variance)


def total_sentiment(posts: Floats, folded: Floats) -> NetSentiment | None:
    """The net sentiment of these buckets together, or None where posts are too few."""
    totals = posts.sum(0)
    net, margin = net_sentiment(totals, folded.sum(0))
    if np.isnan(net):
        return None
    return NetSentiment(float(net), float(margin), tuple(totals[:3] / totals[:3].sum()))


def trailing_sums(counts: Floats, window: int) -> Floats:
    """Each bucket added to the `window - 1` before it."""
    sums = counts.cumsum(0)
    sums[window:] -= sums[:-window].copy()
    return sums
