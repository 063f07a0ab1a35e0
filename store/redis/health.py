"""What went wrong, and who is working: rejected rows, gaps and each role's latest report."""

import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Protocol

import msgspec
from msgspec import Struct

from ...core.durations import DAY
from ...core.source_status import Gap, SourceStatus
from .transaction import Transaction
from .workspace import Counts, Workspace, add_counts

KEPT_REJECTS = 10_000
KEPT_RAW = 4000
KEPT_GAPS = 1000


class RejectedRow(Protocol):
    place: str
    reason: str
    raw: str


class DeadLetter(Struct):
    place: str
    reason: str
    raw: str
    # On the wall clock.
    at: float


class RoleStatus(Struct):
    role: str
    name: str
    at: float
    numbers: dict[str, float]


class Health:
    def __init__(self, space: Workspace) -> None:
        self._redis, self._key, self._transaction = space.redis, space.key, space.transaction

    def add_rejects(self, rows: Sequence[RejectedRow]) -> None:
        """For rows that never reach a pipeline."""
        transaction = self._transaction()
        self.note_rejects(transaction, rows)
        add_counts(transaction, Counts(read=len(rows), rejected=len(rows)))
        transaction.commit()

    def note_rejects(self, transaction: Transaction, rows: Sequence[RejectedRow]) -> None:
        for reason, number in Counter(row.reason for row in rows).items():
            transaction.call("HINCRBY", "reasons", reason, number)
        for row in rows[-KEPT_REJECTS:]:
            letter = DeadLetter(row.place, row.reason, row.raw[:KEPT_RAW], time.time())
            transaction.call("LPUSH", "rejects", msgspec.json.encode(letter))
        if rows:
            transaction.call("LTRIM", "rejects", 0, KEPT_REJECTS - 1)

    def rejects(self, limit: int = 100) -> list[DeadLetter]:
        """Newest first."""
        stored = self._redis.lrange(self._key("rejects"), 0, limit - 1)
        return [msgspec.json.decode(letter, type=DeadLetter) for letter in stored]

    def forget_rejects(self, concerns: Callable[[str], object]) -> None:
        """Drops the rejected rows whose raw text concerns what is being forgotten."""
        for letter in self.rejects(KEPT_REJECTS):
            if concerns(letter.raw):
                self._redis.lrem(self._key("rejects"), 0, msgspec.json.encode(letter))

    def reasons(self) -> dict[str, int]:
        stored = self._redis.hgetall(self._key("reasons"))
        return {reason.decode(): int(number) for reason, number in stored.items()}

    def sources(self) -> list[SourceStatus]:
        stored = sorted(self._redis.hgetall(self._key("sources")).items())
        return [msgspec.json.decode(status, type=SourceStatus) for _, status in stored]

    def save_source(self, status: SourceStatus) -> None:
        self._redis.hset(self._key("sources"), status.name, msgspec.json.encode(status))

    def add_gap(self, gap: Gap) -> None:
        self._redis.zadd(self._key("gaps"), {msgspec.json.encode(gap): gap.end})
        self._redis.zremrangebyrank(self._key("gaps"), 0, -KEPT_GAPS - 1)

    def gaps(self, start: float = -math.inf, end: float = math.inf) -> list[Gap]:
        """Those that were added here, and those of every source."""
        stored = self._redis.zrange(self._key("gaps"), 0, -1)
        gaps = [msgspec.json.decode(gap, type=Gap) for gap in stored]
        gaps += [gap for source in self.sources() for gap in source.gaps]
        within = [gap for gap in gaps if gap.end >= start and gap.start < end]
        return sorted(within, key=lambda gap: gap.start)

    def report(self, role: str, name: str, **numbers: float) -> None:
        status = RoleStatus(role, name, time.time(), numbers)
        self._redis.hset(self._key("roles"), f"{role}\0{name}", msgspec.json.encode(status))

    def roles(self) -> list[RoleStatus]:
        """The latest report of each process that was heard from in the last day."""
        found = []
        for field, stored in sorted(self._redis.hgetall(self._key("roles")).items()):
            status = msgspec.json.decode(stored, type=RoleStatus)
            if status.at > time.time() - DAY:
                found.append(status)
            else:
                self._redis.hdel(self._key("roles"), field)
        return found
