"""Every Prometheus metric, and when each of the process's loops last worked."""

import math
import time

from prometheus_client import Counter, Gauge, Histogram

PUBLISHED = Counter("moodvane_published", "Records that Kafka has acknowledged", ["topic"])
SOURCE_ERRORS = Counter("moodvane_source_errors", "Failed connections and polls", ["source"])

ROWS = Counter("moodvane_rows", "Rows read, by what became of them", ["outcome"])
CONTEXT_KEYS = Counter("moodvane_context_keys", "Look-ups in the history", ["result"])
LAG = Gauge("moodvane_lag_records", "Records that this worker has yet to commit", ["partition"])
MISSED = Counter("moodvane_missed_records", "Records that Kafka deleted before they were read")
RETRIES = Counter("moodvane_batch_retries", "Batches that had to be read again", ["reason"])
LATENCY = Histogram(
    "moodvane_latency_seconds",
    "From Kafka to Redis, for the oldest record of each batch",
    buckets=(0.025, 0.05, 0.1, 0.25, 0.5, 1, 5, 30, 300),
)

DELIVERIES = Counter("moodvane_deliveries", "Attempts to send an alert", ["channel", "result"])
OUTBOX = Gauge("moodvane_outbox_messages", "Alert messages that wait to be sent")
OPEN_INCIDENTS = Gauge("moodvane_open_incidents", "Incidents that are not resolved")

_newest_post = math.nan
Gauge("moodvane_newest_post_age_seconds", "Since the newest post was written").set_function(
    lambda: time.time() - _newest_post
)

# By loop, on the monotonic clock.
last_alive: dict[str, float] = {}


def saw_post_at(seconds: float) -> None:
    global _newest_post
    if math.isnan(_newest_post) or seconds > _newest_post:
        _newest_post = seconds


def alive(loop: str) -> None:
    """Tells the health check that a loop has made a turn that worked, even an idle one."""
    last_alive[loop] = time.monotonic()
