"""The detectors and the Tracker for each of a workspace's topics."""

import math
from collections.abc import Mapping

import msgspec
from msgspec import Struct

from ..core.durations import DAY, MINUTE
from ..core.incident import Finding, Incident
from ..store.redis.topics import TrackedTopic
from ..store.store import Store
from . import feed
from .detectors.bucket import Bucket
from .expected import HISTORY_SECONDS
from .topic_detectors import TopicDetectors
from .tracker import Tracker

_decode_watch = msgspec.msgpack.Decoder(TopicDetectors).decode


class TopicState(Struct):
    # A topic gets a new series when its query changes, and then has to be learned anew.
    series: int
    watch: TopicDetectors
    tracker: Tracker


class DetectorState(Struct):
    """Each method returns the incidents that it may have changed."""

    by_name: dict[str, TopicState] = {}

    def follow_changes(self, store: Store, settled: float) -> list[Incident]:
        """A new topic learns from its past, once that is filled in, but is not judged on it."""
        topics = store.topics.current()
        wanted = {one.name: one for one in topics.tracked() if topics.series[one.series].filled}
        changed = []
        for name, watched in list(self.by_name.items()):
            if name not in wanted or wanted[name].series != watched.series:
                changed += self.by_name.pop(name).tracker.follow([], "normal", math.inf)
        if new := [one for one in wanted.values() if one.name not in self.by_name]:
            numbers = [one.series for one in new]
            past = feed.minute_buckets(store, settled - HISTORY_SECONDS, settled, numbers)
            for one in new:
                watch = TopicDetectors.for_width(MINUTE)
                watch.feed(past[one.series], one.topic)
                self.by_name[one.name] = TopicState(one.series, watch, Tracker(one.name))
        return changed

    def learn(
        self, store: Store, buckets: Mapping[int, list[Bucket]], start: float, end: float
    ) -> list[Incident]:
        """Judges settled minutes, and learns from them."""
        changed = []
        for one, findings in self._find(store, buckets, start, end, settled=True):
            changed += self.by_name[one.name].tracker.follow(findings, one.topic.sensitivity, end)
        return changed

    def preview(
        self, store: Store, start: float, end: float, reached: float, now: float
    ) -> list[Incident]:
        """Judges minutes that may yet change, the last of which may not be over."""
        buckets, changed = feed.minute_buckets(store, start, end), []
        for one, findings in self._find(store, buckets, start, end, settled=False):
            for finding in findings:
                finding.time = min(finding.time, now)
            tracker = self.by_name[one.name].tracker
            changed += tracker.follow(findings, one.topic.sensitivity, reached)
        return changed

    def _find(
        self,
        store: Store,
        buckets: Mapping[int, list[Bucket]],
        start: float,
        end: float,
        settled: bool,
    ) -> list[tuple[TrackedTopic, list[Finding]]]:
        topics = [one for one in store.topics.all() if one.name in self.by_name]
        words = feed.word_findings(store, topics, start, end)
        date_only, found = store.status().date_only, []
        for one in topics:
            watched = self.by_name[one.name]
            watch, own = watched.watch, buckets[watched.series]
            if own and not settled:
                # This copies several times as fast as copy.deepcopy.
                watch = _decode_watch(msgspec.msgpack.encode(watch))
            if own and date_only and one.topic.alert_posts_per_hour:
                own = feed.without_date_only(store, one.name, own, start, end)
            findings = watch.feed(own, one.topic) + words.get(one.name, [])
            found.append((one, sorted(findings, key=lambda finding: finding.time)))
        return found


def judge_days(store: Store, start: float, end: float) -> list[Incident]:
    """For an archive that has dates and no times."""
    incidents = []
    for one in store.topics.all():
        # A day's posts can't be held to a limit for an hour.
        topic = msgspec.structs.replace(one.topic, alert_posts_per_hour=None)
        findings = TopicDetectors.for_width(DAY).feed(
            feed.day_buckets(store, one.name, start, end), topic
        )
        incidents += Tracker.for_width(one.name, DAY).follow(findings, topic.sensitivity, end)
    return incidents
