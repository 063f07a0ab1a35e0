"""A Kafka topic as an outsider sees it, and the counts that its posts became."""

import uuid
from collections import Counter
from contextlib import closing

from kafka import KafkaConsumer, KafkaProducer, TopicPartition

from moodvane.core.settings.kafka import KafkaSettings
from moodvane.ingest.kafka import ensure_topic
from moodvane.store.redis.topics import ALL_POSTS


class Topic:
    def __init__(self, broker, session_seconds=3):
        self.servers, self.name = broker.address, f"posts-{uuid.uuid4().hex[:8]}"
        self.settings = KafkaSettings(
            self.servers, self.name, group=self.name, partitions=6, session_seconds=session_seconds
        )
        ensure_topic(self.settings, self.name)
        self.partitions = [TopicPartition(self.name, number) for number in range(6)]
        self.consumer = KafkaConsumer(bootstrap_servers=self.servers, reconnect_backoff_max_ms=500)

    def toml(self):
        return (
            f'[kafka]\nservers = "{self.servers}"\ntopic = "{self.name}"\ngroup = "{self.name}"\n'
            f"session_seconds = {self.settings.session_seconds}\n"
        )

    def size(self):
        return sum(self.consumer.end_offsets(self.partitions, 240_000).values())

    def produce(self, values, partition=None, **options):
        """As another program would: with keys that are not ours."""
        with closing(KafkaProducer(bootstrap_servers=self.servers, **options)) as producer:
            sends = [
                producer.send(self.name, value, key=str(at).encode(), partition=partition)
                for at, value in enumerate(values)
            ]
            for send in sends:
                send.get(240)

    def records(self):
        self.consumer.assign(self.partitions)
        self.consumer.seek_to_beginning()
        size = self.size()
        return [next(self.consumer) for _ in range(size)]

    def close(self):
        self.consumer.close()


def busy_workers(store):
    return sum(bool(report.numbers.get("partitions")) for report in store.health.roles())


def volumes(store):
    """The number of posts by topic and minute."""
    status = store.status()
    names = {0: ALL_POSTS} | {topic.series: topic.name for topic in store.topics.all()}
    found = store.rollups.minutes(status.first, status.newest + 1)
    rows = zip(found.series.tolist(), found.time.tolist(), found.sums.volume.tolist(), strict=True)
    return Counter({(names[series], minute): posts for series, minute, posts in rows})
