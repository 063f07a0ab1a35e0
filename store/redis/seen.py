"""Seen-marks: a hash with a field for each post, by which a repeat is known."""

import struct
import time
from collections.abc import Iterable, Mapping, Sequence

from .expiry import note_written, written_before
from .transaction import Transaction
from .workspace import Workspace

# The mark of a post that was deleted, so that it can't come back, and of an edit that was applied.
TOMBSTONE = b"x"


def mark(seconds: float, threads: Iterable[int] = ()) -> bytes:
    """A stored post's mark: its time, and those of its series that take in replies."""
    return struct.pack("<d", seconds) + b"".join(struct.pack("<I", series) for series in threads)


def marked_time(value: bytes | None) -> float | None:
    return float(struct.unpack_from("<d", value)[0]) if value and value != TOMBSTONE else None


def marked_threads(value: bytes | None) -> list[int]:
    return [series for (series,) in struct.iter_unpack("<I", (value or b"")[8:])]


class Marks:
    def __init__(self, space: Workspace) -> None:
        self._space = space

    def read(self, keys: Sequence[bytes]) -> list[bytes | None]:
        return self._space.fetch("marks", keys)

    def add(self, transaction: Transaction, marks: Mapping[bytes, bytes], newest: float) -> None:
        """The transaction fails if another worker has seen one of these posts meanwhile."""
        transaction.expect_absent("marks", list(marks))
        transaction.put("marks", marks)
        note_written(transaction, "marks", marks, newest)

    def add_tombstones(self, transaction: Transaction, keys: Sequence[bytes]) -> None:
        """For what the store has never held. These need not outlast the lateness horizon."""
        if keys:
            transaction.put("marks", dict.fromkeys(keys, TOMBSTONE))
            note_written(
                transaction, "tombstones", keys, self._space.status().newest or time.time()
            )

    def sweep_tombstones(self, cutoff: float) -> None:
        for transaction, keys, _ in written_before(self._space, "tombstones", cutoff):
            transaction.remove("marks", keys)

    def sweep(self, cutoff: float) -> None:
        for transaction, keys, newest in written_before(self._space, "marks", cutoff):
            transaction.remove("marks", keys)
            transaction.update("highest", "status", {"marks_from": newest})
