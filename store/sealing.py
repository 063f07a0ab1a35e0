"""Moves posts from Redis into the table's files, and keeps those files few and current.

1. A file is written. Until step 2 it is only a loose file, which vacuuming removes after a crash.
2. One commit lists it, and drops the blocks that it replaces along with their seen-marks.
3. `publish` brings the Delta Lake log into line with the index, whatever state it was left in.
4. `vacuum` removes the files that neither lists.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

import pyarrow as pa
from redis import ResponseError

from .blocks import INDEX, KEYS_FOLDER, LOOSE, SMALL, Block
from .columns import joined, keys_of
from .disk.claiming import claim_table
from .disk.folder import TableError
from .redis.transaction import retry_conflicts
from .store import Store

# A file is full at this many posts, or at this size in memory if the posts are long.
FILE_ROWS, FILE_BYTES = 64_000, 64_000_000
MERGE_AT = 16
# How long a replaced file stays for those who are still reading it.
GRACE_SECONDS = 300


def fullness(blocks: Sequence[Block]) -> float:
    """The share of a file that these blocks would fill."""
    rows, size = sum(block.size for block in blocks), sum(block.table_bytes for block in blocks)
    return max(rows / FILE_ROWS, size / FILE_BYTES)


def fills_a_file(blocks: Sequence[Block]) -> bool:
    """Whether those with posts, or those with only keys, would fill one."""
    return any(fullness([b for b in blocks if b.keys_only == kind]) >= 1 for kind in (False, True))


def seal(store: Store, everything: bool = True) -> None:
    """Seals the blocks that are in Redis: all of them, or as many as make full files."""
    index = store.blocks.index()
    # These go first, so that the table never holds both versions of a changed post.
    for block in index:
        if block.outdated:
            _merge(store, [block], to_file=True)
    for keys_only in (False, True):
        blocks = [block for block in index if block.keys_only == keys_only]
        files = sorted((b for b in blocks if b.sealed and not b.outdated), key=lambda b: b.size)
        for group in _groups([block for block in blocks if not block.sealed]):
            # Taking in files of up to twice its size, each post is rewritten only a few times.
            while files and fullness(files[:1]) <= min(2 * fullness(group), 1 - fullness(group)):
                group.append(files.pop(0))
            if everything or fullness(group) >= 1:
                _merge(store, group, to_file=True)
                pa.default_memory_pool().release_unused()


def seal_migrated(store: Store) -> None:
    """Moves a workspace of release 0.1 to its table, which no worker would do for an old replay."""
    status = store.status()
    if store.fetch("status", ["unsealed"])[0]:
        # If it can't be done now, the posts are still read from Redis.
        with suppress(TableError):
            claim_table(store, store.url)
            retry_conflicts(lambda: seal(store))
            publish(store)
            if status.finished:
                store.finish()
            store.redis.hdel(store.key("status"), "unsealed")


def merge_small(store: Store, index: Sequence[Block]) -> None:
    """Joins the many small blocks that a slow stream leaves in Redis."""
    for keys_only in (False, True):
        small = [b for b in index if not b.sealed and b.rows < SMALL and b.keys_only == keys_only]
        if len(small) >= MERGE_AT:
            for group in _groups(small, SMALL / FILE_ROWS):
                _merge(store, group, to_file=False)


def publish(store: Store) -> list[str]:
    """Makes the Delta Lake log list the sealed files.

    Returns the files that it lists and Redis has never heard of, which means that Redis has lost
    writes. The log is then left as it is, until their posts have been restored.
    """
    # It is slow to import, and most commands only read.
    from .disk.delta_log import DeltaLog

    def attempt() -> list[str]:
        log = DeltaLog(store.blocks.folder)
        sealed = {b.file: b for b in store.blocks.index() if b.sealed and not b.keys_only}
        _, loose = _known_files(store)
        unlisted = log.files - sealed.keys()
        strays = [file for file in unlisted - loose.keys() if store.blocks.folder.has(file)]
        if not strays:
            log.commit([one for file, one in sealed.items() if file not in log.files], unlisted)
        return sorted(strays)

    return retry_conflicts(attempt)


def vacuum(store: Store, grace: float = GRACE_SECONDS) -> None:
    """Removes the files that were replaced, or left unfinished, at least `grace` seconds ago."""
    from .disk.delta_log import DeltaLog

    folder, transaction = store.blocks.folder, store.transaction()
    # In this order: Redis hears of a file before it exists, and the log after.
    present = [name for name in folder.names() + folder.names(KEYS_FOLDER) if ".parquet" in name]
    listed, loose = _known_files(store)
    published = DeltaLog(folder).files
    due = {file: at for file, at in loose.items() if float(at) <= time.time() - grace}
    due = {file: at for file, at in due.items() if file not in published}
    unknown = set(present) - listed - loose.keys() - published
    if not due and not unknown:
        return
    transaction.expect(LOOSE, due)
    transaction.remove(LOOSE, list(due))
    transaction.commit(frees_memory=True)
    _await_durable(store)
    for file in unknown | due.keys():
        folder.remove(file)


def _groups(blocks: list[Block], full: float = 1) -> Iterator[list[Block]]:
    """Neighbours in time, as many at a time as fill that share of a file."""
    group: list[Block] = []
    for block in blocks:
        group.append(block)
        if fullness(group) >= full or block is blocks[-1]:
            yield group
            group = []


def _merge(store: Store, group: Sequence[Block], to_file: bool) -> None:
    """Replaces blocks of one kind with a single one."""
    blocks, transaction, tables = store.blocks, store.transaction(), []
    for block in group:
        tables.append(blocks.whole(block))
        blocks.drop(transaction, block)
        if to_file and not block.sealed:
            transaction.remove("marks", keys_of(tables[-1]))
    table, keys_only = joined(tables, group[0].columns), group[0].keys_only
    if to_file:
        blocks.add_file(transaction, table, keys_only)
    else:
        table = table if keys_only else table.sort_by("arrival")
        blocks.add_unmarked(transaction, table, keys_only, min(one.written_at for one in group))
    transaction.commit(frees_memory=True)


def _known_files(store: Store) -> tuple[set[str], dict[str, bytes]]:
    """The files of the index and the loose ones, as they were at one moment."""
    reads = store.redis.pipeline()
    names, loose = reads.hkeys(store.key(INDEX)).hgetall(store.key(LOOSE)).execute()
    listed = {f"{inside}{name.decode()}.parquet" for name in names for inside in ("", KEYS_FOLDER)}
    return listed, {file.decode(): at for file, at in loose.items()}


def _await_durable(store: Store) -> None:
    """Waits for Redis to sync its log, lest a power cut bring back an index of removed files."""
    # Redis before 7.2, or with no log, refuses. WAITAOF covers its own connection's writes.
    with suppress(ResponseError):
        steps = store.redis.pipeline(transaction=False)
        steps.hset(store.key("status"), "vacuumed_at", time.time())
        steps.execute_command("WAITAOF", 1, 0, 5000).execute()
