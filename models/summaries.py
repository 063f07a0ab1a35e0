"""What the network reads of a context: its posts' pooled scores and its tf-idf keywords."""

import numba
import numpy as np
from numpy.typing import NDArray

from ..core.history import CERTAIN, KINDS, LINKS
from .probabilities import Floats
from .runs import Ints

KEYWORDS = 100
# Of each context: whether it has posts, how many, how fresh, then four poolings of three scores.
_POOLED = 3 + 4 * 3
# Then the parent's and the root's scores.
SUMMARY_WIDTH = len(KINDS) * _POOLED + 2 * 3
FRESH_SECONDS = 1800.0

_BOUNDS = np.array([(columns.start, columns.stop) for columns in KINDS.values()])


def summarise(
    pool: NDArray[np.void], members: Ints, times: NDArray[np.float64], idf: Floats, tag: int
) -> tuple[Floats, NDArray[np.int32]]:
    """Summaries [posts, SUMMARY_WIDTH] and keywords [posts, 3, KEYWORDS], padded with 0."""
    scores = pool["scores"] / np.float32(CERTAIN)
    # Another model's word ids mean nothing here, though its scores still do.
    words = pool["words"] * (pool["model"] == tag)[:, None]
    summaries = np.zeros((len(members), SUMMARY_WIDTH), np.float32)
    keywords = np.zeros((len(members), len(KINDS), KEYWORDS), np.int32)
    _pool_scores(members, scores, pool["time"].copy(), times.copy(), summaries)
    _pick_keywords(members, words, idf, keywords)
    summaries[:, -6:] = scores[members[:, LINKS]].reshape(-1, 6)
    return summaries, keywords


@numba.njit(cache=True)
def _pool_scores(
    members: Ints,
    scores: Floats,
    posted: NDArray[np.float64],
    now: NDArray[np.float64],
    out: Floats,
) -> None:
    for post in range(len(members)):
        for kind in range(len(_BOUNDS)):
            at = kind * _POOLED
            count, freshness = 0, 0.0
            for slot in range(_BOUNDS[kind, 0], _BOUNDS[kind, 1]):
                row = members[post, slot]
                if row == 0:
                    continue
                weight = FRESH_SECONDS / (FRESH_SECONDS + now[post] - posted[row])
                for label in range(3):
                    score, mean = scores[row, label], at + 3 + 4 * label
                    out[post, mean] += score
                    out[post, mean + 1] += score * weight
                    out[post, mean + 2] = max(out[post, mean + 2], score)
                    out[post, mean + 3] = min(out[post, mean + 3], score) if count else score
                count += 1
                freshness += weight
            if count:
                out[post, at] = 1
                out[post, at + 1] = np.log(count)
                out[post, at + 2] = freshness / count
                for label in range(3):
                    out[post, at + 3 + 4 * label] /= count
                    out[post, at + 4 + 4 * label] /= freshness


@numba.njit(cache=True)
def _pick_keywords(
    members: Ints, words: NDArray[np.uint16], idf: Floats, out: NDArray[np.int32]
) -> None:
    """A context's posts make one document. Ties go to the word met first."""
    levels = 256
    weights = np.zeros(len(idf), np.float32)
    seen = np.empty(members.shape[1] * words.shape[1] + 1, np.int32)
    tally = np.empty(levels, np.int32)
    for post in range(len(members)):
        for kind in range(len(_BOUNDS)):
            count = 0
            for slot in range(_BOUNDS[kind, 0], _BOUNDS[kind, 1]):
                row = members[post, slot]
                for place in range(words.shape[1] if row else 0):
                    word = words[row, place]
                    seen[count] = word
                    count += (weights[word] == 0) & (word != 0)
                    weights[word] += idf[word]
            # Counting weights in steps of an eighth finds the cut-off without a sort.
            cutoff, room = -1, 0
            if count > KEYWORDS:
                tally[:] = 0
                for index in range(count):
                    tally[min(int(weights[seen[index]] * 8), levels - 1)] += 1
                cutoff, room = levels - 1, KEYWORDS
                while tally[cutoff] < room:
                    room -= tally[cutoff]
                    cutoff -= 1
            taken = 0
            for index in range(count):
                word = seen[index]
                level = min(int(weights[word] * 8), levels - 1)
                weights[word] = 0
                if level > cutoff or (level == cutoff and room > 0):
                    room -= level == cutoff
                    out[post, kind, taken] = word
                    taken += 1
