"""Publishing archives to Kafka in time order, and resuming after an interruption."""

import logging
import os
import threading
import time
from collections.abc import Callable
from itertools import groupby
from pathlib import Path

from msgspec import Struct

from ..core import metrics
from ..core.durations import DAY
from ..core.post import Post
from .archives import Archives
from .publisher import MAX_IN_FLIGHT, Publisher
from .rejects import RejectLog

log = logging.getLogger(__name__)


class Published(Struct):
    """Counts what became of the rows. Duplicates are for the workers to find."""

    read: int = 0
    published: int = 0
    rejected: int = 0
    ignored: int = 0


def publish_archives(
    archives: Archives,
    publisher: Publisher,
    rejects: RejectLog,
    bookmark: Path,
    stop: threading.Event,
    rate: float | None = None,
    progress: Callable[[int], object] = lambda posts: None,
) -> Published:
    """Publishes the archives' posts, from where an interrupted call stopped.

    `bookmark` holds the number of posts that Kafka has, until it has them all.
    Raises KeyboardInterrupt once `stop` is set.
    """
    counts = Published(published=int(bookmark.read_text() or 0) if bookmark.exists() else 0)
    progress(counts.published)
    size = min(MAX_IN_FLIGHT, int(rate / 20) + 1) if rate else MAX_IN_FLIGHT
    for batch in archives.in_time_order(size=size, skip=counts.published):
        began = time.monotonic()
        rejects.add(batch.rejected)
        counts.rejected += len(batch.rejected)
        counts.ignored += batch.ignored
        # A day at a time: if we die halfway, no partition is left further behind the others than
        # workers allow a post to be late.
        for _, posts in groupby(batch.posts, _day):
            publisher.publish(list(posts))
        if batch.posts:
            counts.published += len(batch.posts)
            _save(bookmark, counts.published)
            progress(len(batch.posts))
        metrics.alive("ingest")
        if stop.wait(began + len(batch.posts) / rate - time.monotonic() if rate else 0):
            log.info("stopped: the same command will go on from here")
            raise KeyboardInterrupt
    bookmark.unlink(missing_ok=True)
    counts.read = counts.published + counts.rejected + counts.ignored
    return counts


def _save(bookmark: Path, published: int) -> None:
    """Replaces the bookmark in one step, so that a kill leaves the old one or the new."""
    draft = bookmark.with_suffix(".draft")
    with draft.open("w") as file:
        file.write(str(published))
        file.flush()
        os.fsync(file.fileno())
    draft.replace(bookmark)


def _day(post: Post) -> float | None:
    return post.created_at.timestamp() // DAY if post.created_at else None
