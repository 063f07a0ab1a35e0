"""All of one topic's detectors."""

from collections.abc import Iterable

from msgspec import Struct, field

from ..core.incident import Finding
from ..core.settings.topics import Topic
from .detectors.bucket import Bucket
from .detectors.negative import NegativeDetector
from .detectors.rules import HourRules
from .detectors.volume import VolumeDetector


class TopicDetectors(Struct, array_like=True):
    volume: VolumeDetector
    negative: NegativeDetector
    rules: HourRules = field(default_factory=HourRules)

    @classmethod
    def for_width(cls, width: float) -> "TopicDetectors":
        return cls(VolumeDetector.for_width(width), NegativeDetector(width))

    def feed(self, buckets: Iterable[Bucket], topic: Topic) -> list[Finding]:
        """Runs each detector over the buckets. The Tracker applies the topic's sensitivity."""
        findings = []
        has_rules = topic.alert_posts_per_hour or topic.alert_negative_share
        for bucket in buckets:
            # Where both are found in one bucket, the first names the incident.
            if bucket.scored and (found := self.negative.add(bucket)):
                findings.append(found)
            if bucket.folded and (found := self.volume.add(bucket.time, bucket.folded)):
                findings.append(found)
            if has_rules:
                findings += self.rules.add(bucket, topic)
        return findings
