"""The volume detector on the ten tweet series of the Numenta Anomaly Benchmark, scored as NAB does.

NAB is by Alexander Lavin and Subutai Ahmad. Its standard profile rewards the first alert in a
labelled window, the more the earlier, and charges for a miss and for each alert outside a window.
"""

import json
import math
import time
from bisect import bisect_left
from datetime import UTC, datetime
from itertools import product
from unittest.mock import patch

import numpy as np

from benchmarks.peers import DATA
from moodvane.alerts import tracker
from moodvane.alerts.backtest import backtest_series
from moodvane.alerts.detectors import adaptive_threshold, volume
from moodvane.core.settings.topics import Topic
from moodvane.ingest.series import read_series

FOLDER = DATA / "alerts" / "nab"
PROBATION, FALSE_COST = 750, 0.11
MOST_FALSE_A_SERIES = 5.5
# What the held-out figure may choose from: the detector's settings that matter on these series.
MARGINS, CLIPS, YOUTHS, NEWS = (1.8, 2.0, 2.2, 2.4), (3.0, 4.0), (0.0, 1.0, 2.0), (2.0, 3.0)


def load():
    """Each series with its windows, as pairs of row numbers."""
    for name, windows in json.loads((FOLDER / "windows.json").read_text()).items():
        series = read_series(FOLDER / name)
        seconds = [[datetime.fromisoformat(t).replace(tzinfo=UTC) for t in w] for w in windows]
        yield series, [[bisect_left(series.times, t.timestamp()) for t in w] for w in seconds]


def sigmoid(place):
    return -1.0 if place > 3 else 2 / (1 + math.exp(5 * place)) - 1


def score(rows, windows):
    """NAB's raw score, the windows found, the false alerts, and further alerts within a window."""
    total, found, false, repeats = 0.0, set(), 0, 0
    for row in (row for row in rows if row >= PROBATION):
        start, end = next(((a, b) for a, b in reversed(windows) if a <= row), (None, None))
        if start is None or row > end:
            false += 1
            total += FALSE_COST * (-1 if start is None else sigmoid((row - end) / (end - start)))
        elif start in found:
            repeats += 1
        else:
            found.add(start)
            total += sigmoid(-(end - row + 1) / (end - start + 1)) / sigmoid(-1)
    return total - (len(windows) - len(found)), len(found), false, repeats


def scores(cases, preset="normal"):
    """An array of [series, measure]."""
    results = []
    for series, windows in cases:
        incidents = backtest_series(series, Topic("nab", "*", sensitivity=preset)).incidents
        results.append(score([bisect_left(series.times, i.opened) for i in incidents], windows))
    return np.array(results)


def overall(results, cases):
    raw, found, false, repeats = results.sum(axis=0)
    windows = sum(len(windows) for _, windows in cases)
    return 100 * (raw + windows) / (2 * windows), int(found), int(false), int(repeats)


def held_out(cases):
    """Each series is scored with the settings that did best on the other nine."""
    grid = []
    for margin, clip, youth, news in product(MARGINS, CLIPS, YOUTHS, NEWS):
        with (
            patch.multiple(volume, MARGIN=margin, YOUTH=youth, ALWAYS_NEWS=news),
            patch.multiple(adaptive_threshold, CLIP=clip),
        ):
            grid.append(scores(cases))
    grid, chosen = np.array(grid), []
    for left_out in range(len(cases)):
        rest = np.delete(grid, left_out, axis=1).sum(axis=1)
        allowed = rest[:, 2] <= MOST_FALSE_A_SERIES * (len(cases) - 1)
        chosen.append(grid[np.argmax(np.where(allowed, rest[:, 0], -np.inf)), left_out])
    return np.array(chosen), grid


def main():
    started = time.process_time()
    cases = list(load())
    rows = {preset: scores(cases, preset) for preset in tracker.PRESETS}
    seconds = (time.process_time() - started) / len(cases) / len(rows)
    rows["one series left out"], grid = held_out(cases)
    print(f"{'':20} {'score':>6} {'found':>6} {'false':>6} {'repeats':>8}")
    for name, results in rows.items():
        print("{:20} {:6.1f} {:6} {:6} {:8}".format(name, *overall(results, cases)))
    spread = np.percentile([overall(results, cases)[0] for results in grid], [0, 50, 100])
    print("All {} settings: least {:.1f}, median {:.1f}, most {:.1f}".format(len(grid), *spread))
    print(f"CPU seconds to backtest a series: {seconds:.2f}")


if __name__ == "__main__":
    main()
