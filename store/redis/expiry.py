"""Expires the fields of a hash in event time, for the history.

Each commit notes the fields that it wrote, in a sorted set scored by the newest post's time. A
sweep then finds what is old with no scan and no Redis TTL.
"""

from collections.abc import Iterable, Iterator

from ..columns import split_bytes
from .transaction import Transaction
from .workspace import Workspace


def note_written(transaction: Transaction, name: str, keys: Iterable[bytes], newest: float) -> None:
    if joined := b"".join(keys):
        transaction.call("ZADD", f"{name}:written", "GT", newest, joined)


def written_before(
    space: Workspace, name: str, cutoff: float
) -> Iterator[tuple[Transaction, list[bytes]]]:
    """Keys noted before the cutoff, a few commits' worth at a time. Each is removed after."""
    notes = f"{name}:written"
    while due := space.redis.zrangebyscore(space.key(notes), "-inf", f"({cutoff}", start=0, num=16):
        transaction = space.transaction()
        transaction.call("ZREM", notes, *due)
        keys = split_bytes(b"".join(due), 8)
        yield transaction, keys
        transaction.commit(frees_memory=True)
