"""Corrects a topic's shares by a random sample of its posts that an analyst has labelled.

This is prediction-powered inference with power tuning (Angelopoulos, Duchi and Zrnic, "PPI++",
2023): the sample's mean label, plus a weight times how far the model's mean over all posts lies
from its mean over the sample. The result is then weighed against the model's own figure, by the
error of each, so that a few checks move it only a little.

Draws may have been made from different periods. So buckets are put in strata by the draws that
could have reached them, and a bucket that none could reach is left as the model has it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..core.post import LABELS
from ..store.checks import Check
from .buckets import Times
from .net_sentiment import POINTS, Floats

# A draw speaks for a bucket if it was made from this much of the bucket's time.
LEAST_OVERLAP = 0.9
# What is assumed until checks say otherwise, and for how many checks that counts: that the weight
# is 1, and that a post's label and its score vary this much, on a scale of -1 to 1.
PRIOR_CHECKS, PRIOR_RESIDUAL, PRIOR_SCORE = 4, 0.5, 0.3
MOST_WEIGHT = 1.5
_NET = np.array([-1.0, 0.0, 1.0])


@dataclass(frozen=True)
class Adjustment:
    """What checks say of one period."""

    edges: Times
    # Up to each edge: all scored posts, and those that the sample speaks for.
    posts: Floats
    covered: Floats
    # For the latter: what to add to each share, and the error that is left, in points.
    shift: Floats
    error: float
    # When each checked post was written.
    times: Floats

    def shifted(self, edges: Times, sums: Floats) -> Floats:
        """The sums of these buckets, corrected. Each keeps its total."""
        scored = sums.sum(1, keepdims=True)
        moved = np.maximum(sums + scored * self._parts(edges)[0][:, None] * self.shift, 0)
        return np.asarray(moved * scored / np.maximum(moved.sum(1, keepdims=True), 1e-9))

    def errors(self, edges: Times, model_error: Floats) -> Floats:
        """The model's error in each bucket.

        One hour may be misread in its own way, so a part of the period earns only as much of the
        narrowing as it has of the posts.
        """
        covered, of_period = self._parts(edges)
        earned = np.sqrt(of_period * self.error**2 + (1 - of_period) * model_error**2)
        return np.asarray(covered * earned + (1 - covered) * model_error)

    def _parts(self, edges: Times) -> tuple[Floats, Floats]:
        """The part of each bucket that is covered, and its part of all that is covered."""
        posts, covered = (
            np.diff(np.interp(edges, self.edges, n)) for n in (self.posts, self.covered)
        )
        return covered / np.maximum(posts, 1e-9), covered / self.covered[-1]


def adjustment_for(
    checks: Sequence[Check],
    edges: Times,
    extent: tuple[float, float],
    shown: Floats,
    modelled: Floats,
    model_error: float,
) -> Adjustment | None:
    """The correction for these buckets, or None where no check speaks for any.

    `checks` have labels, and pass the filters. `extent` is from the first post to the newest.
    `shown` and `modelled` are each bucket's sums, with and without the analyst's corrections.
    """
    checks, stratum_of, strata = _stratified(checks, edges, edges.clip(*extent))
    posts = shown.sum(1)
    sizes = np.bincount(stratum_of, posts).astype(np.float64)
    drawn = np.bincount(strata, minlength=len(sizes)) * (sizes > 0)
    if not drawn.any():
        return None
    labels = np.array([[check.label == label for label in LABELS] for check in checks], float)
    scores = np.array([check.post.modelled for check in checks])
    weight, residual = _tuned(labels @ _NET, scores @ _NET)
    prior = (model_error / POINTS) ** 2
    used, variance = _best_strata(sizes, drawn, residual, prior)

    covered, kept = np.isin(stratum_of, used), np.isin(strata, used)
    total = posts[covered].sum()
    stands_for = sizes[strata[kept]] / drawn[strata[kept]] / total
    estimate = (
        stands_for @ (labels - weight * scores)[kept] + weight * modelled[covered].sum(0) / total
    )
    gap = estimate - shown[covered].sum(0) / total
    gap[1] = -gap[0] - gap[2]
    # A gap that the two errors can't explain shows that the model's is larger on this topic.
    trust = 1 - variance / max(prior + variance, (gap @ _NET) ** 2)
    return Adjustment(
        edges,
        np.append(0, posts.cumsum()),
        np.append(0, (posts * covered).cumsum()),
        trust * gap,
        float(POINTS * np.sqrt(trust * variance)),
        np.array([check.post.time for check in checks])[kept],
    )


def _stratified(
    checks: Sequence[Check], edges: Times, filled: Floats
) -> tuple[list[Check], NDArray[np.intp], NDArray[np.intp]]:
    """The checks that speak for their own bucket, each bucket's stratum, and each check's."""
    spans = np.array([(check.frame.start, check.frame.end) for check in checks]).reshape(-1, 2)
    frames, frame_of = np.unique(spans, axis=0, return_inverse=True)
    overlap = np.minimum(frames[:, 1:], filled[1:]) - np.maximum(frames[:, :1], filled[:-1])
    reaches = overlap >= LEAST_OVERLAP * np.diff(filled)
    buckets = edges.searchsorted([check.post.time for check in checks], "right") - 1
    speaks = (buckets >= 0) & (buckets < len(edges) - 1)
    speaks[speaks] = reaches[frame_of[speaks], buckets[speaks]]
    stratum_of = np.unique(reaches, axis=1, return_inverse=True)[1]
    speaking = [check for check, yes in zip(checks, speaks, strict=True) if yes]
    return speaking, stratum_of, stratum_of[buckets[speaks]]


def _tuned(labels: Floats, scores: Floats) -> tuple[float, float]:
    """The weight on the model that leaves the least variance, and that variance for one post."""
    labels, scores, assumed = (
        labels - labels.mean(),
        scores - scores.mean(),
        PRIOR_CHECKS * PRIOR_SCORE,
    )
    weight = float(
        np.clip((labels @ scores + assumed) / (scores @ scores + assumed), 0, MOST_WEIGHT)
    )
    squares = np.square(labels - weight * scores).sum() + PRIOR_CHECKS * PRIOR_RESIDUAL
    return weight, float(squares / (len(labels) - 1 + PRIOR_CHECKS))


def _best_strata(
    sizes: Floats, drawn: NDArray[np.intp], residual: float, prior: float
) -> tuple[NDArray[np.intp], float]:
    """The strata that give the least error, and the variance of their estimate.

    One check that stood for a month would drown a hundred that stand for a day.
    """
    order = np.flatnonzero(drawn)
    order = order[np.argsort(sizes[order] / drawn[order], kind="stable")]
    size, count = sizes[order], drawn[order]
    # Once all of a stratum is checked, nothing in it is uncertain.
    variances = (
        residual * (size * np.maximum(size - count, 0) / count).cumsum() / size.cumsum() ** 2
    )
    narrowing = np.sqrt(prior) - np.sqrt(prior * variances / (prior + variances))
    best = int(np.argmax(size.cumsum() * narrowing))
    return order[: best + 1], float(variances[best])
