"""Plain thresholds on the last hour, which need no history."""

from collections.abc import Iterator

from msgspec import Struct

from ...core.durations import HOUR
from ...core.incident import Finding
from ...core.settings.topics import Topic
from .bucket import Bucket

LEAST_SCORED = 20


class HourRules(Struct, array_like=True):
    buckets: list[Bucket] = []
    posts: float = 0.0
    scored: int = 0
    negativity: float = 0.0

    def add(self, bucket: Bucket, topic: Topic) -> Iterator[Finding]:
        self.buckets.append(bucket)
        self._count(bucket, 1)
        time, since = bucket.time, bucket.time - HOUR
        while self.buckets[0].time <= since:
            self._count(self.buckets.pop(0), -1)
        if (most := topic.alert_posts_per_hour) and self.posts >= most:
            yield Finding("volume_rule", time, since, self.posts, most)
        if (limit := topic.alert_negative_share) and self.scored >= LEAST_SCORED:
            share = self.negativity / self.scored
            if share >= limit:
                yield Finding("negative_rule", time, since, share, limit)

    def _count(self, bucket: Bucket, sign: int) -> None:
        self.posts += sign * bucket.posts
        self.scored += sign * bucket.scored
        self.negativity += sign * bucket.negativity
