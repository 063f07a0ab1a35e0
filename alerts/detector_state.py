"""The detectors and the Tracker for each of a workspace's topics."""

import math
from collections.abc import Mapping

import msgspec
from msgspec import Struct, field

from ..analysis.expected_volume import HISTORY_SECONDS
from ..core.durations import DAY, MINUTE
from ..core.incident import Finding, Incident
from ..core.settings.topics import Measure
from ..store.redis.topics import TrackedTopic
from ..store.store import Store
from . import feed
from .detectors.bucket import Bucket
from .topic_detectors import TopicDetectors
from .tracker import Tracker

_decode_detectors = msgspec.msgpack.Decoder(TopicDetectors).decode


class TopicState(Struct):
    # A topic gets a new series when its query changes, and then has to be learned anew.
    series: int
    detectors: TopicDetectors = field(name="watch")  # its name in stored states
    tracker: Tracker
    # What the detectors learned from. Under another, they learn again, and incidents stay open.
    measure: Measure | None = None


class DetectorState(Struct):
    """Every topic's detectors. Each method returns the incidents that it may have changed."""

    by_name: dict[str, TopicState] = {}

    def follow_changes(self, store: Store, settled: float) -> list[Incident]:
        """Follows the topic list. A new topic learns from its past, but is not judged on it."""
        topics = store.topics.current()
        wanted = {one.name: one for one in topics.tracked() if topics.series[one.series].filled}
        changed = []
        for name, state in list(self.by_name.items()):
            if name not in wanted or wanted[name].series != state.series:
                changed += self.by_name.pop(name).tracker.follow([], "normal", math.inf)
        if new := [one for one in wanted.values() if not self._has_learned(one)]:
            past = feed.minute_buckets(store, settled - HISTORY_SECONDS, settled, new)
            for one in new:
                detectors = TopicDetectors.for_width(MINUTE)
                detectors.feed(past[one.name], one.topic)
                known = self.by_name.get(one.name)
                tracker = known.tracker if known else Tracker(one.name)
                self.by_name[one.name] = TopicState(one.series, detectors, tracker, one.measure())
        return changed

    def _has_learned(self, topic: TrackedTopic) -> bool:
        return topic.name in self.by_name and self.by_name[topic.name].measure == topic.measure()

    def learn(
        self, store: Store, buckets: Mapping[str, list[Bucket]], start: float, end: float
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
        buckets: Mapping[str, list[Bucket]],
        start: float,
        end: float,
        settled: bool,
    ) -> list[tuple[TrackedTopic, list[Finding]]]:
        topics = [one for one in store.topics.all() if one.name in self.by_name]
        words = feed.word_findings(store, topics, start, end)
        date_only, found = store.status().date_only, []
        for one in topics:
            state = self.by_name[one.name]
            detectors, own = state.detectors, buckets[one.name]
            if own and not settled:
                # This copies several times as fast as copy.deepcopy.
                detectors = _decode_detectors(msgspec.msgpack.encode(detectors))
            if own and date_only and one.topic.alert_posts_per_hour:
                own = feed.without_date_only(store, one.name, own, start, end)
            findings = detectors.feed(own, one.topic) + words.get(one.name, [])
            found.append((one, sorted(findings, key=lambda finding: finding.time)))
        return found


def judge_days(store: Store, start: float, end: float) -> list[Incident]:
    """Finds incidents day by day, in an archive that has dates and no times."""
    incidents = []
    for one in store.topics.all():
        # A day's posts can't be held to a limit for an hour.
        topic = msgspec.structs.replace(one.topic, alert_posts_per_hour=None)
        findings = TopicDetectors.for_width(DAY).feed(
            feed.day_buckets(store, one.name, start, end), topic
        )
        incidents += Tracker.for_width(one.name, DAY).follow(findings, topic.sensitivity, end)
    return incidents
