"""What a worker does between batches: sweeping, erasing, expiring, sealing and vacuuming.

Any number of workers may do it at once. Each step is safe to repeat, and to be killed in.
"""

import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from ..core.errors import MoodvaneError
from ..models.scorer import Scorer
from ..store import sealing
from ..store.disk.folder import TableError
from ..store.forgetting import erase_queued, purge_files
from ..store.redis.purging import purge_log, shrink_log
from ..store.redis.transaction import Conflict, Transaction, retry_conflicts
from ..store.retention import expire, sweep
from ..store.store import Store
from .restoring import restore
from .topic_backfill import join_early_replies
from .topic_matching import TopicMatcher

log = logging.getLogger(__name__)

# Posts are sealed when they would fill a file, or when one has waited this long.
SEAL_SECONDS = 60
# The words of deleted posts leave old files and Redis's log within about this long.
PURGE_SECONDS = 600
# Work that reads many posts takes at most this share of a worker's time.
BUSY_SHARE = 0.1
# Other workers leave the table alone for this long after one has begun on it.
TURN_SECONDS = 10
RETRY_SECONDS = 10
DISK_SECONDS, WARN_SECONDS = 60, 3600


class Upkeep:
    def __init__(
        self, store: Store, scorer: Scorer, topics: Callable[[Transaction], TopicMatcher]
    ) -> None:
        self._store, self._scorer, self._topics = store, scorer, topics
        # A replay turns this off while it runs, where its result would depend on the timing.
        self.changes_posts = self.expires_posts = True
        # By task: when it may next be done, on the monotonic clock.
        self._due: dict[str, float] = {}

    def start(self) -> None:
        """Checks that the table can be written, and restores any posts that only it still has."""
        if self._store.folder():
            self._publish()

    def run(self) -> None:
        """Does what is due. While the table can't be written, posts wait in Redis."""
        store, status = self._store, self._store.status()
        sweep(store, status)
        if not self._is_due("retry"):
            return
        try:
            # Another process got there first.
            with suppress(Conflict):
                self._tend_posts()
                self._tend_table()
                if status.unpurged_since < time.time() - PURGE_SECONDS:
                    self._purge()
        except TableError as error:
            log.error("posts wait in Redis", extra={"reason": str(error)})
            self._due["retry"] = time.monotonic() + RETRY_SECONDS
            self._note(table_error=str(error))

    def finish(self) -> None:
        """Does all that is waiting, and leaves every post in the table."""
        store = self._store
        self.settle()
        retry_conflicts(lambda: expire(store))
        if store.folder():
            retry_conflicts(lambda: sealing.seal(store))
            self._publish()
            self._check_disk()
        if store.status().unpurged_since < math.inf:
            self._purge()
        elif store.folder():
            retry_conflicts(lambda: sealing.vacuum(store, grace=0))
        if not store.settings.redis:
            shrink_log(store.redis)

    def settle(self) -> None:
        """Makes the changes to stored posts that have been put off."""
        join_early_replies(self._store, self._scorer)
        erase_queued(self._store)

    def _tend_posts(self) -> None:
        if self._is_due("posts"):
            with self._paced("posts"):
                if self.changes_posts:
                    self.settle()
                if self.expires_posts:
                    expire(self._store)

    def _tend_table(self) -> None:
        store, index = self._store, self._store.blocks.index()
        files, published, taken_at = store.fetch("status", ["files", "published", "sealing_at"])
        if not store.folder() or float(taken_at or 0) > time.time() - TURN_SECONDS:
            sealing.merge_small(store, index)
            return
        waiting = [block for block in index if not block.sealed]
        oldest = min((block.written_at for block in waiting), default=math.inf)
        overdue = oldest < time.time() - SEAL_SECONDS or any(block.outdated for block in index)
        if overdue and self._is_due("seal"):
            with self._paced("seal", SEAL_SECONDS):
                self._seal(everything=True)
        elif files != published or sealing.fills_a_file(waiting):
            self._seal(everything=False)
        else:
            sealing.merge_small(store, index)
        if self._is_due("disk"):
            with self._paced("disk", DISK_SECONDS):
                self._check_disk()
                sealing.vacuum(store)

    def _seal(self, everything: bool) -> None:
        self._note(sealing_at=time.time())
        try:
            retry_conflicts(lambda: sealing.seal(self._store, everything))
            self._publish()
        finally:
            self._note(sealing_at=0)

    def _publish(self) -> None:
        """Updates the table's log, after restoring any posts that only the table still has."""
        store = self._store
        files = store.fetch("status", ["files"])[0]
        while strays := sealing.publish(store):
            restore(store, strays, self._topics)
        self._note(table_error="", **{"published": files} if files else {})

    def _purge(self) -> None:
        store = self._store
        (since,) = store.fetch("status", ["unpurged_since"])
        purge_files(store)
        try:
            purge_log(store.redis)
        except MoodvaneError as error:
            log.error("can't purge the words of deleted posts", extra={"reason": str(error)})
        transaction = store.transaction()
        transaction.expect("status", {"unpurged_since": since})
        transaction.remove("status", ["unpurged_since"])
        with suppress(Conflict):
            transaction.commit(frees_memory=True)

    def _check_disk(self) -> None:
        if room := self._store.blocks.folder.room():
            self._note(disk_free=room[0], disk_size=room[1])
            if self._store.status().disk_is_low and self._is_due("warn"):
                self._due["warn"] = time.monotonic() + WARN_SECONDS
                about = {"table": self._store.blocks.folder.address, "free_mb": room[0] // 10**6}
                log.warning(
                    "the disk is nearly full: free some space, or set post_days", extra=about
                )

    @contextmanager
    def _paced(self, task: str, least_seconds: float = 0) -> Iterator[None]:
        """Puts the task's next turn off, by longer the longer that this one takes."""
        began = time.monotonic()
        yield
        self._due[task] = began + max(least_seconds, (time.monotonic() - began) / BUSY_SHARE)

    def _is_due(self, task: str) -> bool:
        return time.monotonic() >= self._due.get(task, -math.inf)

    def _note(self, **fields: bytes | str | float) -> None:
        """Writes to the status even when Redis is full, which sealing would relieve."""
        transaction = self._store.transaction()
        transaction.put("status", fields)
        transaction.commit(frees_memory=True)
