"""Plays archives through the pipeline in time order, going on from where an earlier run stopped."""

import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import msgspec
from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest

from ..alerts.alerter import Alerter
from ..core.config import Config
from ..core.post import Post
from ..ingest.archives import Archives
from ..ingest.batch import Batch, Rejected
from ..models.scorer import Scorer
from ..store.store import Store
from .dates import check_dates
from .pacing import paced
from .pipeline import Delivery, Pipeline
from .read_ahead import read_ahead
from .topic_backfill import sync_topics

# Positions count rows. Those that are no posts come first, while the files are being sorted.
POSTS, OTHER_ROWS = "archive", "archive, other rows"
BATCH_SIZE = 4000
REVIEW_SECONDS = 0.5


def _nothing(_: object) -> None:
    pass


@dataclass
class Playback:
    """How to play, and who is told. None of it changes a label or a count."""

    batch_size: int = BATCH_SIZE
    # Seconds of the archive for each second of the clock. None is as fast as possible.
    speed: float | None = None
    on_bytes: Callable[[int], object] = _nothing
    on_posts: Callable[[int], object] = _nothing
    on_rejected: Callable[[Sequence[Rejected]], object] = _nothing
    # Called when every post is in its final state.
    on_whole: Callable[[], object] = lambda: None
    # Whether that call needs every post, even where only Redis can hold them.
    keep_all: bool = False


def identity(archives: Archives, scorer: Scorer, config: Config) -> str:
    """Replays with the same identity give the same results, so one can resume another."""
    parts = [archives.fingerprint(), scorer.id, config.topics, config.store.context_days]
    return xxh3_64_hexdigest(msgspec.json.encode(parts))


def replay(
    store: Store, archives: Archives, scorer: Scorer, config: Config, how: Playback | None = None
) -> None:
    """Scores the archives into the store, and leaves every post sealed in its table."""
    how = how or Playback()
    status = store.status()
    store.start("replay", status.title, status.identity)
    sync_topics(store, config.topics, lambda: scorer)
    pipeline, alerter = Pipeline(store, scorer), Alerter(store, config)
    # Like deletes and edits, these wait until the end, unless only Redis could hold the posts.
    pipeline.upkeep.changes_posts = False
    pipeline.upkeep.expires_posts = not store.folder() and not how.keep_all
    positions = {name: lane.position for name, lane in store.lanes().items()}
    batches = archives.in_time_order(size=how.batch_size, progress=how.on_bytes)
    if how.speed:
        batches = paced(batches, how.speed, skip=positions.get(POSTS) or 0)
    reviewed_at = time.monotonic()

    # Deletes and edits wait until the end. Applied on the way, they would take a post out of
    # contexts sooner or later as the batches fall, and labels would depend on the batch size.
    with tempfile.TemporaryFile() as changes:
        deliveries = _deliveries(store, batches, positions, how, changes.write)
        # Waiting for the next batch would hold a paced one back.
        for delivery, read in read_ahead(scorer, deliveries, ahead=0 if how.speed else 1):
            pipeline.process([delivery], read)
            if time.monotonic() >= reviewed_at + REVIEW_SECONDS:
                lane = store.lanes().get(POSTS)
                if lane and lane.watermark is not None:
                    alerter.check(until=lane.watermark)
                pipeline.advance(lane.watermark if lane else None)
                reviewed_at = time.monotonic()
        alerter.finish()
        changes.seek(0)
        while lines := list(islice(changes, 10_000)):
            pipeline.amend(msgspec.json.Decoder(Post).decode_lines(b"".join(lines)))
    pipeline.upkeep.settle()
    how.on_whole()
    pipeline.advance(store.status().newest)
    store.finish()
    pipeline.upkeep.finish()


def _deliveries(
    store: Store,
    batches: Iterable[Batch],
    stored: dict[str, int | None],
    how: Playback,
    put_aside: Callable[[bytes], object],
) -> Iterator[Delivery]:
    """What the store has yet to get. Rows that it has are still reported, so a summary is whole."""
    encode, read = msgspec.json.Encoder().encode_lines, {POSTS: 0, OTHER_ROWS: 0}
    for batch in batches:
        posts = batch.posts
        if changes := [post for post in posts if post.action != "create"]:
            put_aside(encode(changes))
        how.on_rejected([*batch.rejected, *check_dates(store, POSTS, posts)[1]])

        lane = POSTS if posts else OTHER_ROWS
        start, done = read[lane], stored.get(lane) or 0
        read[lane] += batch.read
        if read[lane] > done:
            rest = posts[max(0, done - start) :]
            kept = _as_new_posts(rest) if changes else rest
            ignored = batch.ignored + len(rest) - len(kept)
            yield Delivery(
                lane, kept, batch.rejected, ignored, max(start, done) or None, read[lane]
            )
        how.on_posts(len(posts))


def _as_new_posts(posts: Sequence[Post]) -> list[Post]:
    """An edit of a post that the archive lacks is that post, and of any other a duplicate."""
    return [replace(post, action="create") for post in posts if post.action != "delete"]
