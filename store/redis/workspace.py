"""A workspace: one set of keys in Redis, which keeps live data and each replay apart."""

import math
import re
from collections.abc import Sequence
from typing import Literal

import msgspec
from msgspec import Struct

from ...core.errors import MoodvaneError
from ...core.settings.store import StoreSettings
from ..disk.folder import Folder
from .connection import Client
from .transaction import Transaction

FORMAT = 2
# What a workspace's format can be until migration.py has brought it up to date.
OLD_FORMATS = ("1", "1 to 2")
# Every workspace's name, by when a pipeline last started on it.
NAMES = "moodvane:workspaces"

# The embedded server's folder for tables.
DEFAULT_TABLES = "moodvane:tables"

# Users are warned when the table's disk has less free than either of these.
LOW_DISK_BYTES, LOW_DISK_SHARE = 2 * 10**9, 0.1

Kind = Literal["live", "replay", "demo"]


class Counts(Struct):
    """What became of the rows: read = accepted + duplicate + rejected + ignored."""

    read: int = 0
    accepted: int = 0
    duplicate: int = 0
    rejected: int = 0
    ignored: int = 0
    # Stored posts that were changed. The edits count as duplicate, and the deletes as ignored.
    edited: int = 0
    deleted: int = 0
    # Posts that retention has removed. They stay in the rollups.
    expired: int = 0
    # Posts that Redis had lost, and that were read again from the table. They count as accepted.
    restored: int = 0


class Status(Struct):
    """The workspace's "status" hash. Times are the posts' own unless it says otherwise."""

    name: str
    counts: Counts
    format: str = str(FORMAT)
    # Whether it was first written in format 1.
    migrated: bool = False
    kind: Kind = "live"
    title: str = ""
    # A replay's inputs, options, topics and model, and whether it reached the end.
    identity: str = ""
    finished: bool = False
    # A replay's inputs alone, which it shares with replays of them under other topics.
    archive: str = ""
    # How many corrections it took over from those.
    carried_corrections: int = 0
    first: float | None = None
    newest: float | None = None
    # The watermark: every lane has been read up to here.
    complete_until: float | None = None
    # On the wall clock.
    created_at: float = 0.0
    committed_at: float = 0.0
    date_only: int = 0
    # What retention has removed: stored posts, minute rollups and seen-marks up to these times.
    posts_from: float = -math.inf
    minutes_from: float = -math.inf
    marks_from: float = -math.inf
    # The limit under which it last removed posts for their number.
    max_posts: int = 0
    # On the wall clock: since when old files and Redis's log have held removed posts' words.
    unpurged_since: float = math.inf
    # The `table` setting of the last worker to start.
    table: str = ""
    # Why the latest attempt to write to the table failed, and the room on its disk in bytes.
    table_error: str = ""
    disk_free: int | None = None
    disk_size: int | None = None

    @property
    def disk_is_low(self) -> bool:
        if self.disk_free is None or self.disk_size is None:
            return False
        return self.disk_free < max(LOW_DISK_BYTES, LOW_DISK_SHARE * self.disk_size)


class Workspace:
    def __init__(self, redis: Client, name: str, settings: StoreSettings) -> None:
        if not re.fullmatch(r"\w[\w.-]{0,63}", name):
            raise MoodvaneError(
                f"{name!r} can't name a workspace: use up to 64 letters, digits, '.', '-' and '_'"
            )
        self.redis, self.name, self.settings = redis, name, settings
        self._prefix = f"moodvane:{name}:"
        self._folder: Folder | None = None

    def folder(self) -> Folder | None:
        """Where its table is: as this process was told, or its workers, or in the data folder."""
        if self._folder is None:
            known = self.fetch("status", ["table"])[0] or self.redis.get(DEFAULT_TABLES) or b""
            if root := self.settings.table or known.decode():
                self._folder = Folder(f"{root.rstrip('/')}/{self.name}/posts")
        return self._folder

    def key(self, name: str) -> str:
        return self._prefix + name

    def transaction(self) -> Transaction:
        return Transaction(self.redis, self._prefix)

    def fetch(self, name: str, fields: Sequence[bytes | str]) -> list[bytes | None]:
        return self.redis.hmget(self.key(name), fields) if fields else []

    def status(self) -> Status:
        stored = self.redis.hgetall(self.key("status"))
        fields = {field.decode(): value.decode() for field, value in stored.items()}
        if fields.get("format", str(FORMAT)) not in (str(FORMAT), *OLD_FORMATS):
            raise MoodvaneError(
                f"workspace {self.name!r} is stored in format {fields['format']}, and this "
                f"Moodvane reads format {FORMAT}: use the release that wrote it"
            )
        return msgspec.convert(fields | {"name": self.name, "counts": fields}, Status, strict=False)


def add_counts(transaction: Transaction, counts: Counts) -> None:
    for field, number in msgspec.structs.asdict(counts).items():
        if number:
            transaction.call("HINCRBY", "status", field, number)
