"""Stored posts, as compressed Arrow tables with an index by time.

Each commit writes one block. A slow stream makes many small ones, which are merged later; a reader
takes those together with the index, so that a merge can't hide a post from it or show one twice.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from os import urandom

import msgspec
import numpy as np
import pyarrow as pa
from msgspec import Struct

from ..columns import SCHEMA, flat
from .transaction import Transaction
from .workspace import Workspace

SMALL = 1000
MERGE_AT = 16

_WRITING = pa.ipc.IpcWriteOptions(compression=pa.Codec("zstd", 1), use_threads=False)


class Block(Struct, array_like=True, gc=False):
    name: bytes
    small: bool
    first: float
    last: float
    size: int
    # The series of its posts, as uint32.
    series: bytes
    version: int = 0
    # A small block's table, which came with the index.
    data: bytes | None = None

    @property
    def home(self) -> str:
        return "blocks:small" if self.small else "blocks:large"

    @property
    def entry(self) -> bytes:
        return msgspec.msgpack.encode(msgspec.structs.replace(self, data=None))


_decode = msgspec.msgpack.Decoder(Block).decode


class Blocks:
    def __init__(self, space: Workspace) -> None:
        self._space = space

    def between(self, start: float = -math.inf, end: float = math.inf) -> list[Block]:
        """The blocks that may hold posts from `start` to `end` inclusive, oldest first."""
        reads = self._space.redis.pipeline()
        reads.hvals(self._space.key("blocks"))
        reads.hgetall(self._space.key("blocks:small"))
        index, small = reads.execute()
        blocks = [one for one in map(_decode, index) if one.last >= start and one.first <= end]
        for block in blocks:
            block.data = small.get(block.name)
        return sorted(blocks, key=lambda block: (block.first, block.last))

    def data(self, block: Block) -> bytes | None:
        """None if the block has expired since it was listed."""
        return block.data or self._space.fetch(block.home, [block.name])[0]

    def read(
        self, blocks: Iterable[Block], columns: Sequence[str] = SCHEMA.names
    ) -> Iterator[tuple[Block, pa.Table]]:
        for block in blocks:
            if data := self.data(block):
                yield block, unpack(data, columns)

    def add(self, transaction: Transaction, table: pa.Table) -> None:
        _write(transaction, urandom(8), len(table) < SMALL, 0, table)

    def replace(self, transaction: Transaction, block: Block, table: pa.Table) -> None:
        """The transaction fails if the block has been changed since it was listed."""
        if not len(table):
            return self.drop(transaction, block)
        transaction.expect("blocks", {block.name: block.entry})
        return _write(transaction, block.name, block.small, block.version + 1, table)

    def drop(self, transaction: Transaction, block: Block) -> None:
        transaction.expect("blocks", {block.name: block.entry})
        transaction.remove("blocks", [block.name])
        transaction.remove(block.home, [block.name])

    def merge_small(self, blocks: Sequence[Block]) -> None:
        small = [block for block in blocks if block.small]
        if len(small) < MERGE_AT:
            return
        transaction, tables, size = self._space.transaction(), [], 0
        for block, table in self.read(small):
            self.drop(transaction, block)
            tables.append(table)
            size += block.size
            if size >= SMALL or block is small[-1]:
                self.add(transaction, pa.concat_tables(tables).combine_chunks().sort_by("arrival"))
                tables, size = [], 0
        transaction.commit(frees_memory=True)


def pack(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, SCHEMA, options=_WRITING) as writer:
        writer.write_table(table.combine_chunks())
    return bytes(sink.getvalue())


def unpack(data: bytes, columns: Iterable[str] = SCHEMA.names) -> pa.Table:
    """Only the columns asked for are decompressed."""
    fields = sorted(map(SCHEMA.get_field_index, set(columns)))
    options = pa.ipc.IpcReadOptions(included_fields=fields, use_threads=False)
    return pa.ipc.open_stream(data, options=options).read_all()


def _write(
    transaction: Transaction, name: bytes, small: bool, version: int, table: pa.Table
) -> None:
    times, series = flat(table, "time"), np.unique(flat(table, "series")).tobytes()
    block = Block(name, small, float(times.min()), float(times.max()), len(table), series, version)
    transaction.put("blocks", {name: block.entry})
    transaction.put(block.home, {name: pack(table)})
