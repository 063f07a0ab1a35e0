"""The incidents that a series of counts would have given."""

from typing import NamedTuple

from ..core.incident import Incident
from ..core.settings.topics import Sensitivity, Topic
from ..ingest.series import CountSeries
from .detectors.bucket import Bucket
from .topic_detectors import TopicDetectors
from .tracker import PRESETS, Tracker


class Backtest(NamedTuple):
    # At each topic's own sensitivity, oldest first.
    incidents: list[Incident]
    # How many there would have been with every topic at each sensitivity.
    counts: dict[Sensitivity, int]


def backtest_series(series: CountSeries, topic: Topic) -> Backtest:
    """Runs the detectors over a series. Each row is a bucket that ends at its time."""
    rows = zip(series.times, series.values, strict=True)
    buckets = (Bucket(time, value, value) for time, value in rows if value)
    findings, end = TopicDetectors.for_width(series.width).feed(buckets, topic), series.times[-1]
    found = {
        preset: Tracker.for_width(topic.name, series.width).follow(findings, preset, end)
        for preset in PRESETS
    }
    return Backtest(found[topic.sensitivity], {preset: len(found[preset]) for preset in found})
