"""What a live source is: something that reads from a cursor until its connection ends."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from ...core.errors import MoodvaneError
from ...core.settings.topics import Topic
from ...core.source_status import Gap
from ..batch import Batch

CurrentTopics = Callable[[], Sequence[Topic]]
TOPIC_REFRESH_SECONDS = 30

Trouble = Literal["network", "server", "rate limit", "paused"]


@dataclass
class Update:
    """A sign of life from a source, with whatever came with it."""

    batch: Batch = field(default_factory=Batch)
    # Where to resume once this batch and all before it are safe. None leaves it as it was.
    cursor: str | None = None
    gap: Gap | None = None
    # For a cursor too large to write whole: the parts that have changed, empty for one that went.
    # The source is then given all of its parts as its cursor, in a JSON object.
    cursor_parts: dict[str, str] = field(default_factory=dict)


class Interrupted(Exception):
    """The connection has ended, and can be tried again after at least `wait` seconds."""

    def __init__(self, trouble: Trouble, reason: str, wait: float = 0) -> None:
        super().__init__(reason)
        self.trouble, self.wait = trouble, wait


class SourceFailed(MoodvaneError):
    """A failure that trying again can't mend, as with bad credentials."""


class Stopped(Exception):
    """Raised by the clock, to unwind a source that is waiting when the program ends."""


class Clock:
    """The sources' only view of time, so that tests need not wait."""

    def __init__(self) -> None:
        self.stopped = threading.Event()

    def now(self) -> float:
        return time.time()

    def sleep(self, seconds: float) -> None:
        if self.stopped.wait(seconds):
            raise Stopped


class Source(Protocol):
    name: str
    platform: str

    def check(self) -> None:
        """Raises SourceFailed if the source can't work. Contacts nothing."""

    def read(self, cursor: str, clock: Clock) -> Iterator[Update]:
        """Reads from the cursor on; it is empty the first time. Posts may come more than once."""


def post_times(batch: Batch) -> list[float]:
    return [post.created_at.timestamp() for post in batch.posts if post.created_at]
