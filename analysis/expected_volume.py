"""The range of volume that a chart should call normal, from the detectors' daily pattern."""

import math

import numpy as np
from numpy.typing import NDArray

from ..core.durations import DAY
from .daily_pattern import DailyPattern

HISTORY_SECONDS = 14 * DAY
DEVIATIONS = 2.5
# The spread is learned over this many slots.
MEMORY = 72
# The variance of the root of a Poisson count.
NOISE = 0.25

Floats = NDArray[np.float64]


def expected_volume(
    counts: Floats, start: float, step: float, hours_before: Floats | None = None
) -> tuple[Floats, Floats, Floats]:
    """The expected, lowest and highest count of each bucket, from earlier buckets alone.

    NaN is a gap in `counts`, and "not known yet" in the results. Where the step is under an hour,
    `hours_before` may give the counts of the hours that lead up to the hour of `start`.
    """
    pattern = DailyPattern.for_width(step)
    size = pattern.slot_seconds
    slot_of = ((start % size + step * np.arange(len(counts))) // size).astype(int)
    earlier = [] if hours_before is None else hours_before.tolist()
    totals = earlier + (_means(slot_of, counts) * size / step).tolist()

    rates = np.full(len(totals), np.nan)
    for slot, total in enumerate(totals):
        if not math.isnan(total):
            pattern.add((start // size - len(earlier) + slot) * size, total)
            rates[slot] = pattern.rate if pattern.warm else np.nan
    expected = rates[len(earlier) :][slot_of] * step

    # Roots of counts have about the same spread at any level. An hour's excess over counting noise
    # is shared among its buckets.
    hourly = (np.sqrt(earlier) - np.sqrt(rates[: len(earlier)] * size)) ** 2
    errors = _means(slot_of, (np.sqrt(counts) - np.sqrt(expected)) ** 2)
    variances = _running(np.append(NOISE + (hourly - NOISE) * step / size, errors))
    root, reach = np.sqrt(expected), DEVIATIONS * np.sqrt(variances[len(earlier) :][slot_of])
    return expected, np.maximum(root - reach, 0) ** 2, (root + reach) ** 2


def _means(slot_of: NDArray[np.int64], values: Floats) -> Floats:
    known = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return np.bincount(slot_of, np.where(known, values, 0)) / np.bincount(slot_of, known)


def _running(errors: Floats) -> Floats:
    """The mean of the errors before each, in which no spike counts for much."""
    variance, learned, before = NOISE, 1, []
    for error in errors.tolist():
        before.append(variance)
        if not math.isnan(error):
            learned = min(learned + 1, MEMORY)
            variance += (min(error, 9 * variance + 1) - variance) / learned
    return np.maximum(before, NOISE)
