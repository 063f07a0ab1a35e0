"""Puts posts in time order, in bounded memory.

Posts are sorted in memory a run at a time. If there is more than one run, each is written to a
temporary file in compressed blocks, and the runs are merged with one block of each in memory.
"""

import heapq
import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from operator import itemgetter
from typing import IO

import msgspec
import zstandard

from ..core.errors import MoodvaneError
from ..core.post import Post

RUN_BYTES = 48_000_000
_BLOCK_BYTES = 64_000
# What Python needs to hold a record, beyond its bytes.
_RECORD_OVERHEAD = 120
_LAST = float("inf")

# A post's time, and the post in MessagePack.
Record = tuple[float, bytes]
# Where a block lies in the file: its offset and its length.
Block = tuple[int, int]

_time = itemgetter(0)
_encode = msgspec.msgpack.Encoder().encode
_decode_post = msgspec.msgpack.Decoder(Post).decode
_decode_block = msgspec.msgpack.Decoder(list[Record]).decode


class Sorter(ExitStack):
    """Sorts posts by time. Equal times keep their order, and posts with no time come last."""

    def __init__(self) -> None:
        super().__init__()
        self.total = 0
        self._records: list[Record] = []
        self._bytes = 0
        self._file: IO[bytes] | None = None
        self._runs: list[list[Block]] = []

    def add(self, posts: list[Post]) -> None:
        encoded = list(map(_encode, posts))
        times = [post.created_at.timestamp() if post.created_at else _LAST for post in posts]
        self._records += zip(times, encoded, strict=True)
        self._bytes += sum(map(len, encoded)) + _RECORD_OVERHEAD * len(posts)
        self.total += len(posts)
        if self._bytes > RUN_BYTES:
            self._write_run()

    def posts(self) -> Iterator[Post]:
        if self._file is None:
            records = iter(sorted(self._records, key=_time))
        else:
            self._write_run()
            runs = (_read_run(self._file, blocks) for blocks in self._runs)
            records = iter(heapq.merge(*runs, key=_time))
        return map(_decode_post, map(itemgetter(1), records))

    def _write_run(self) -> None:
        compress, blocks = zstandard.ZstdCompressor(level=-1).compress, []
        try:
            # The file has no name, so a killed process leaves no text behind.
            self._file = self._file or self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            for records in _in_blocks(sorted(self._records, key=_time)):
                blocks.append((self._file.tell(), self._file.write(compress(_encode(records)))))
            self._file.flush()
        except OSError as error:
            raise MoodvaneError(
                f"can't sort the posts in {tempfile.gettempdir()}: {error.strerror}. "
                "Make room there, or set TMPDIR to another folder"
            ) from None
        self._runs.append(blocks)
        self._records, self._bytes = [], 0


def _in_blocks(records: list[Record]) -> Iterator[list[Record]]:
    start = size = 0
    for end, (_, post) in enumerate(records, 1):
        size += len(post)
        if size > _BLOCK_BYTES or end == len(records):
            yield records[start:end]
            start, size = end, 0


def _read_run(file: IO[bytes], blocks: list[Block]) -> Iterator[Record]:
    for offset, length in blocks:
        yield from _decode_block(zstandard.decompress(os.pread(file.fileno(), length, offset)))
