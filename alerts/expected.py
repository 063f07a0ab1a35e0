"""The range of volume that a chart should call normal, from the detectors' daily pattern."""

import math

import numpy as np
from numpy.typing import NDArray

from .detectors.bucket import DAY
from .detectors.pattern import DailyPattern

HISTORY_SECONDS = 14 * DAY
DEVIATIONS = 2.5
# The spread is learned over this many slots.
MEMORY = 72

Floats = NDArray[np.float64]


def expected_volume(
    counts: Floats, start: float, step: float, hours_before: Floats | None = None
) -> tuple[Floats, Floats, Floats]:
    """The expected, lowest and highest count of each bucket, from earlier buckets alone.

    NaN is a gap in `counts`, and "not known yet" in the results. Where the step is under an hour,
    `hours_before` may give the counts of the hours that lead up to the hour of `start`.
    """
    pattern = DailyPattern.for_width(step)
    size, known = pattern.slot_seconds, ~np.isnan(counts)
    slot_of = ((start % size + step * np.arange(len(counts))) // size).astype(int)
    with np.errstate(invalid="ignore"):
        sums = np.bincount(slot_of, np.where(known, counts, 0)) / np.bincount(slot_of, known)
    earlier = [] if hours_before is None else hours_before.tolist()
    totals = earlier + (sums * size / step).tolist()

    rates, spreads = np.full((2, len(totals)), np.nan)
    # Roots of counts have about the same spread at any level: a half, for Poisson counts.
    variance, learned = 0.25, 1
    for slot, total in enumerate(totals):
        if math.isnan(total):
            continue
        pattern.add((start // size - len(earlier) + slot) * size, total)
        if pattern.warm:
            rates[slot], spreads[slot] = pattern.rate, variance
            error = (math.sqrt(total) - math.sqrt(pattern.rate * size)) ** 2
            learned = min(learned + 1, MEMORY)
            variance += (min(error, 9 * variance + 1) - variance) / learned

    expected = rates[len(earlier) :][slot_of] * step
    # Counting noise stays the same in a narrower bucket, and the rest shrinks with it.
    excess = np.maximum(spreads[len(earlier) :][slot_of] - 0.25, 0) * step / size
    root, reach = np.sqrt(expected), DEVIATIONS * np.sqrt(0.25 + excess)
    return expected, np.maximum(root - reach, 0) ** 2, (root + reach) ** 2
