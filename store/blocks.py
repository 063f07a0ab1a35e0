"""Stored posts, in blocks that are either in Redis or sealed into files of the table.

Each commit writes its posts as one block in Redis, and sealing later moves them to a file. One
index in Redis lists both kinds, so a commit can change rollups and posts together, and a reader
who takes the index sees each post exactly once. A block's content never changes.
"""

import math
import time
from collections.abc import Iterable, Sequence
from os import urandom

import msgspec
import numpy as np
import pyarrow as pa
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from .columns import flat, keys_of
from .disk.folder import Folder, TableError
from .disk.parquet import read_file, write_file
from .redis.seen import marks_of
from .redis.topic_set import TopicList
from .redis.transaction import Conflict, Transaction
from .redis.workspace import FORMAT, Workspace
from .schema import KEY_COLUMNS, SCHEMA, with_missing

INDEX, DATA = "blocks:index", "blocks:data"
# Files that the index doesn't list, each with the time since when: unfinished, or replaced.
LOOSE = "blocks:loose"
# The folder of the table for blocks that hold only keys. Delta Lake's readers pass over it.
KEYS_FOLDER = "_keys/"
SMALL = 1000

Rows = NDArray[np.intp]

_WRITING = pa.ipc.IpcWriteOptions(compression=pa.Codec("zstd", 1), use_threads=False)


class Block(Struct, omit_defaults=True, gc=False):
    name: str
    first: float
    last: float
    rows: int
    # In memory, uncompressed.
    table_bytes: int
    # The series of its posts, as uint32.
    series: bytes
    # On the wall clock.
    written_at: float
    # It holds only KEY_COLUMNS, of posts that have expired or were deleted.
    keys_only: bool = False
    # The size of its file, or 0 while it is in Redis.
    file_bytes: int = 0
    # Rows of its file that have since been changed or deleted, as ascending uint32.
    outdated: bytes = b""
    # The content of a block in Redis, where it came with the index.
    data: bytes | None = None

    @property
    def sealed(self) -> bool:
        return self.file_bytes > 0

    @property
    def file(self) -> str:
        return f"{KEYS_FOLDER if self.keys_only else ''}{self.name}.parquet"

    @property
    def size(self) -> int:
        """How many posts it holds."""
        return self.rows - len(self.outdated) // 4

    @property
    def columns(self) -> Sequence[str]:
        return KEY_COLUMNS if self.keys_only else SCHEMA.names

    @property
    def entry(self) -> bytes:
        return msgspec.msgpack.encode(replace(self, data=None))

    def current(self, rows: Rows | None = None) -> Rows:
        """Those of the rows, or of all its rows, that are not outdated."""
        rows = np.arange(self.rows) if rows is None else rows
        return rows[~np.isin(rows, np.frombuffer(self.outdated, "<u4"))] if self.outdated else rows


_decode = msgspec.msgpack.Decoder(Block).decode


def blocks_of(entries: Iterable[bytes]) -> list[Block]:
    """The blocks of the index's entries, oldest first."""
    return sorted(map(_decode, entries), key=lambda block: (block.first, block.last))


class Blocks:
    """Any change fails, with Conflict, if its block has been changed since it was listed."""

    def __init__(self, space: Workspace, topics: TopicList) -> None:
        self._space, self._topics = space, topics

    @property
    def folder(self) -> Folder:
        if not (folder := self._space.folder()):
            raise TableError(f"workspace {self._space.name!r} has no table: set one under [store]")
        return folder

    def index(self) -> list[Block]:
        """Every block, oldest first, those with only keys included."""
        return self.index_with_marks([])[1]

    def index_with_marks(self, keys: Sequence[bytes]) -> tuple[list[bytes | None], list[Block]]:
        """The seen-marks that Redis holds for these keys, and the index, as at one moment."""
        space, reads = self._space, self._space.redis.pipeline()
        reads.hvals(space.key(INDEX)).hget(space.key("status"), "format")
        if keys:
            reads.hmget(space.key("marks"), keys)
        entries, version, *marks = reads.execute()
        if version and version.decode() != str(FORMAT):
            space.status()  # migrates the workspace, or refuses it
            return self.index_with_marks(keys)
        return marks[0] if keys else [], blocks_of(entries)

    def between(self, start: float = -math.inf, end: float = math.inf) -> list[Block]:
        """The blocks that may hold posts from `start` to `end` inclusive, oldest first."""
        index = self.index()
        blocks = [b for b in index if b.last >= start and b.first <= end and not b.keys_only]
        # These will soon be merged, so they are taken now.
        small = [block for block in blocks if not block.sealed and block.rows < SMALL]
        for block, data in zip(
            small, self._space.fetch(DATA, [b.name for b in small]), strict=True
        ):
            block.data = data
        return blocks

    def read(self, block: Block, columns: Sequence[str], rows: Rows | None = None) -> pa.Table:
        """These ascending rows of a block, or all of them, the outdated too.

        Raises Conflict if the block has been replaced since it was listed: list them again.
        """
        columns = list(dict.fromkeys(columns))
        if block.sealed:
            try:
                with self.folder.explained("read"):
                    return read_file(self.folder, block.file, columns, rows)
            except TableError:
                if self._space.redis.hexists(self._space.key(INDEX), block.name):
                    raise
        elif data := block.data or self._space.fetch(DATA, [block.name])[0]:
            table = unpack(data, columns)
            return table if rows is None or len(rows) == len(table) else table.take(rows)
        raise Conflict("another process keeps moving the stored posts: try again")

    def whole(self, block: Block) -> pa.Table:
        """Every column of a block's current rows."""
        return self.read(block, block.columns, block.current())

    def add(self, transaction: Transaction, table: pa.Table, keys_only: bool = False) -> Block:
        """Adds rows as a block in Redis, with their seen-marks."""
        self.mark(transaction, table)
        return self.add_unmarked(transaction, table, keys_only)

    def mark(self, transaction: Transaction, table: pa.Table) -> None:
        transaction.put("marks", dict(zip(keys_of(table), marks_of(table), strict=True)))

    def add_unmarked(
        self, transaction: Transaction, table: pa.Table, keys_only: bool, since: float = math.inf
    ) -> Block:
        """Adds rows that have their marks already, and have been in Redis since a time."""
        block = _describe(table, keys_only, min(since, time.time()))
        transaction.put(INDEX, {block.name: block.entry})
        transaction.put(DATA, {block.name: pack(table)})
        return block

    def add_file(self, transaction: Transaction, table: pa.Table, keys_only: bool = False) -> Block:
        """Writes rows to a file now, and lists it when the transaction commits."""
        block, announcement = _describe(table, keys_only, time.time()), self._space.transaction()
        # Vacuuming takes this entry away before it removes the file, and then the commit fails.
        announcement.put(LOOSE, {block.file: block.written_at})
        announcement.commit(frees_memory=True)
        transaction.expect(LOOSE, {block.file: block.written_at})
        transaction.remove(LOOSE, [block.file])
        topics = None if keys_only else self._topics.current().names()
        block.file_bytes = write_file(self.folder, block.file, table, topics)
        transaction.put(INDEX, {block.name: block.entry})
        transaction.put("status", {"files": block.name})
        return block

    def outdate(self, transaction: Transaction, block: Block, rows: Iterable[int]) -> None:
        """Hides rows of a sealed block, until sealing writes its file again without them."""
        hidden = np.union1d(np.frombuffer(block.outdated, "<u4"), np.fromiter(rows, "<u4"))
        transaction.expect(INDEX, {block.name: block.entry})
        transaction.put(INDEX, {block.name: replace(block, outdated=hidden.tobytes()).entry})

    def drop(self, transaction: Transaction, block: Block) -> None:
        """Takes a block out of the index. Its posts' seen-marks are the caller's concern."""
        transaction.expect(INDEX, {block.name: block.entry})
        transaction.remove(INDEX, [block.name])
        if block.sealed:
            transaction.put(LOOSE, {block.file: time.time()})
            transaction.put("status", {"files": urandom(8).hex()})
        else:
            transaction.remove(DATA, [block.name])


def pack(table: pa.Table) -> bytes:
    """A table as a compressed Arrow stream."""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema, options=_WRITING) as writer:
        writer.write_table(table.combine_chunks())
    return bytes(sink.getvalue())


def unpack(data: bytes, columns: Sequence[str]) -> pa.Table:
    """Decompresses only these columns, which are found by name."""
    held = pa.ipc.open_stream(data).schema.names
    fields = [number for number, name in enumerate(held) if name in columns]
    options = pa.ipc.IpcReadOptions(included_fields=fields, use_threads=False)
    return with_missing(pa.ipc.open_stream(data, options=options).read_all(), columns)


def _describe(table: pa.Table, keys_only: bool, written_at: float) -> Block:
    times, series = flat(table, "time"), np.unique(flat(table, "series")).tobytes()
    first, last = float(times.min()), float(times.max())
    return Block(
        urandom(8).hex(), first, last, len(table), table.nbytes, series, written_at, keys_only
    )
