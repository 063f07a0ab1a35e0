"""Brings a workspace of format 1 up to date, in commits that can each be the last before a crash.

Each step takes what it has converted out of the old keys in the same commit, so the next process
to open the workspace goes on from there. Several may do so at once.
"""

import logging
import time
from collections.abc import Callable
from functools import partial

import msgspec
import numpy as np
import pyarrow as pa

from ..core.post import EARLIEST, Post
from .blocks import INDEX, Blocks, blocks_of
from .columns import flat, key_numbers, keys_of, name_keys, post_columns, with_columns
from .redis.rollup_migration import move_rollups
from .redis.seen import marked_series, marked_time
from .redis.transaction import Conflict, Transaction
from .redis.workspace import FORMAT, Workspace
from .schema import SCHEMA, with_missing

log = logging.getLogger(__name__)

UNDER_WAY = "1 to 2"
OLD_MARKS = "marks:1"


def migrate(space: Workspace, blocks: Blocks) -> None:
    """Each step converts a little more in a transaction, and says whether there was any."""
    log.info("bringing the stored format up to date", extra={"workspace": space.name})
    _run(space, "1", partial(_begin, space, blocks))
    _run(space, UNDER_WAY, partial(move_rollups, space))
    for step in (_move_a_block, _move_marks, _end):
        _run(space, UNDER_WAY, partial(step, space, blocks))


def _run(space: Workspace, stage: str, step: Callable[[Transaction], bool]) -> None:
    """Commits a step for as long as it finds work and the workspace is at that stage."""
    while space.fetch("status", ["format"]) == [stage.encode()]:
        transaction = space.transaction()
        transaction.expect("status", {"format": stage})
        if not step(transaction):
            return
        try:
            transaction.commit(frees_memory=True)
        except Conflict:
            time.sleep(0.05)  # another process is doing the same


def _begin(space: Workspace, _: Blocks, transaction: Transaction) -> bool:
    """From here on, release 0.1 refuses the workspace."""
    if space.redis.exists(space.key("marks")):
        transaction.call("RENAME", "marks", space.key(OLD_MARKS))
    transaction.put("status", {"format": UNDER_WAY})
    return True


def _move_a_block(space: Workspace, blocks: Blocks, transaction: Transaction) -> bool:
    """Gives a block's posts, which were each one JSON record, their own columns."""
    if not (name := space.redis.hrandfield(space.key("blocks"))):
        return False
    (entry,) = space.fetch("blocks", [name])
    transaction.expect("blocks", {name: entry})
    transaction.remove("blocks", [name])
    for home in ("blocks:small", "blocks:large"):
        if entry and (data := space.fetch(home, [name])[0]):
            old = pa.ipc.open_stream(data).read_all()
            posts = list(map(msgspec.json.Decoder(Post).decode, old["record"].to_pylist()))
            columns = post_columns(posts)
            # A forgotten original may have been all that named the thread.
            columns["thread"] = old["thread"].to_pylist()
            columns["thread_key"] = name_keys(columns["thread"])
            table = with_missing(with_columns(old, columns), SCHEMA.names)
            blocks.add(transaction, table)
            transaction.remove(home, [name])
            transaction.remove(OLD_MARKS, keys_of(table))
            if len(dated := flat(table, "time")[flat(table, "time") >= EARLIEST.timestamp()]):
                transaction.update("lowest", "status", {"first_dated": float(dated.min())})
    return True


def _move_marks(space: Workspace, blocks: Blocks, transaction: Transaction) -> bool:
    """The marks that are left are of posts that have expired or were deleted."""
    if not (drawn := space.redis.hrandfield(space.key(OLD_MARKS), 20_000, withvalues=True)):
        return False
    marks, now = dict(zip(drawn[::2], drawn[1::2], strict=True)), time.time()
    now = float(space.fetch("status", ["newest"])[0] or now)
    times = list(map(marked_time, marks.values()))
    columns = {
        "time": np.array([now if seconds is None else seconds for seconds in times]),
        "key": key_numbers(marks),
        "series": [
            [] if seconds is None else [0, *marked_series(mark)]
            for seconds, mark in zip(times, marks.values(), strict=True)
        ],
    }
    transaction.expect(OLD_MARKS, marks)
    transaction.remove(OLD_MARKS, list(marks))
    blocks.add(transaction, with_columns(None, columns), keys_only=True)
    return True


def _end(space: Workspace, _: Blocks, transaction: Transaction) -> bool:
    names = ["first", "first_dated", "accepted", "deleted"]
    first, dated, accepted, deleted = (float(n or 0) for n in space.fetch("status", names))
    if dated and first < EARLIEST.timestamp():
        transaction.put("status", {"first": dated})
    stored = sum(
        block.size
        for block in blocks_of(space.redis.hvals(space.key(INDEX)))
        if not block.keys_only
    )
    transaction.put("status", {"format": FORMAT, "migrated": 1, "unsealed": 1})
    transaction.put("status", {"expired": max(0, int(accepted - deleted) - stored)})
    # Release 0.1 did not note its limit. What it kept is the nearest thing.
    transaction.put("status", {"max_posts": stored})
    for name in ("marks:written", "tombstones:written"):
        transaction.call("UNLINK", name)
    return True
