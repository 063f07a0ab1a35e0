"""A workspace: one set of keys in Redis, which keeps live data and each replay apart."""

import math
import re
from collections.abc import Sequence
from typing import Literal

import msgspec
from msgspec import Struct

from ...core.errors import MoodvaneError
from ...core.settings.store import StoreSettings
from .connection import Client
from .transaction import Transaction

FORMAT = 1
# Every workspace's name, by when a pipeline last started on it.
NAMES = "moodvane:workspaces"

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


class Status(Struct):
    """The workspace's "status" hash. Times are the posts' own unless it says otherwise."""

    name: str
    counts: Counts
    kind: Kind = "live"
    title: str = ""
    # A replay's inputs, options, topics and model, and whether it reached the end.
    identity: str = ""
    finished: bool = False
    first: float | None = None
    newest: float | None = None
    # The watermark: every lane has been read up to here.
    complete_until: float | None = None
    # On the wall clock.
    committed_at: float = 0.0
    date_only: int = 0
    # What retention has removed: stored posts, minute rollups and seen-marks up to these times.
    posts_from: float = -math.inf
    minutes_from: float = -math.inf
    marks_from: float = -math.inf


class Workspace:
    def __init__(self, redis: Client, name: str, settings: StoreSettings) -> None:
        if not re.fullmatch(r"\w[\w.-]{0,63}", name):
            raise MoodvaneError(
                f"{name!r} can't name a workspace: use up to 64 letters, digits, '.', '-' and '_'"
            )
        self.redis, self.name, self.settings = redis, name, settings
        self._prefix = f"moodvane:{name}:"

    def key(self, name: str) -> str:
        return self._prefix + name

    def transaction(self) -> Transaction:
        return Transaction(self.redis, self._prefix)

    def fetch(self, name: str, fields: Sequence[bytes | str]) -> list[bytes | None]:
        return self.redis.hmget(self.key(name), fields) if fields else []

    def status(self) -> Status:
        stored = self.redis.hgetall(self.key("status"))
        fields = {field.decode(): value.decode() for field, value in stored.items()}
        if fields.get("format", str(FORMAT)) != str(FORMAT):
            raise MoodvaneError(
                f"workspace {self.name!r} is stored in format {fields['format']}, and this "
                f"Moodvane reads format {FORMAT}: use the release that wrote it"
            )
        return msgspec.convert(fields | {"name": self.name, "counts": fields}, Status, strict=False)


def add_counts(transaction: Transaction, counts: Counts) -> None:
    for field, number in msgspec.structs.asdict(counts).items():
        if number:
            transaction.call("HINCRBY", "status", field, number)
