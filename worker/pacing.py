"""Slows a replay down to a multiple of the archive's own pace."""

import time
from collections.abc import Callable, Iterable, Iterator

from ..ingest.batch import Batch

# Archives have gaps of months, and nobody wants to sit through one.
LONGEST_WAIT = 5.0
TICK = 0.25


def paced(
    batches: Iterable[Batch],
    speed: float,
    skip: int = 0,
    clock: Callable[[], float] = time.monotonic,
    sleep: Callable[[float], object] = time.sleep,
) -> Iterator[Batch]:
    """The same rows, each post when it is due. The first `skip` posts are not waited for."""
    due, previous = 0.0, None
    for batch in batches:
        start = 0
        for at, post in enumerate(batch.posts[skip:], skip):
            seconds = post.created_at.timestamp() if post.created_at else previous
            if previous is None or seconds is None:
                due = clock()
            else:
                due += min((seconds - previous) / speed, LONGEST_WAIT)
            previous = seconds
            if due > clock() + TICK:
                if at > start:
                    yield Batch(batch.posts[start:at])
                start = at
                sleep(max(0, due - clock()))
        skip = max(0, skip - len(batch.posts))
        yield Batch(batch.posts[start:], batch.rejected, batch.ignored)
