"""Live sources straight into the pipeline, with no Kafka between."""

import math
import os
import socket
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

from redis import RedisError

from ..core import metrics
from ..ingest.batch import Batch
from ..ingest.live import run_sources
from ..ingest.live.source import Source
from ..store.redis.positions import Lane
from .pipeline import Delivery, Pipeline

LANE = "sources"
REVIEW_SECONDS = 1
# A lone post's time is believed if it is this close to the clock.
PROMPT_SECONDS = 3600


def follow(pipeline: Pipeline, sources: Sequence[Source], stop: threading.Event) -> None:
    """Runs until `stop` is set or every source has failed."""
    store, fed_at, done = pipeline.store, time.time(), threading.Event()

    def sink(batch: Batch) -> None:
        nonlocal fed_at
        if pipeline.process([Delivery(LANE, batch.posts, batch.rejected, batch.ignored)]).accepted:
            fed_at = time.time()

    def review() -> None:
        while not done.wait(REVIEW_SECONDS):
            # The main thread reports these.
            with suppress(RedisError):
                lane = store.lanes().get(LANE, Lane())
                pipeline.advance(idle_watermark(lane, fed_at, time.time()))
                store.health.report("worker", f"{socket.gethostname()}:{os.getpid()}", lag=0)
                metrics.alive("worker")

    pipeline.upkeep.start()
    reviewer = threading.Thread(target=review, name="review", daemon=True)
    reviewer.start()
    try:
        run_sources(sources, sink, store, stop)
    finally:
        done.set()
        reviewer.join()
    pipeline.upkeep.finish()


def idle_watermark(lane: Lane, fed_at: float, now: float) -> float | None:
    """The lane's watermark, which goes on at the clock's pace while no post arrives."""
    prompt = [seconds for seconds in lane.unconfirmed if abs(seconds - fed_at) < PROMPT_SECONDS]
    believed = max([*prompt, -math.inf if lane.watermark is None else lane.watermark])
    return None if believed == -math.inf else min(now, believed + now - fed_at)
