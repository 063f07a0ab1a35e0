"""Puts posts in time order: in memory if they are few, else on disk, by DuckDB."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import msgspec

from ..core.errors import MoodvaneError
from ..core.post import Post

IN_MEMORY_BYTES = 48_000_000
_SORT_MEMORY = "128MB"
_LAST = float("inf")

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Post).decode


class Sorter(ExitStack):
    """Equal times keep the order in which they were added, and posts with no time come last."""

    def __init__(self) -> None:
        super().__init__()
        self.total = 0
        self._times: list[float] = []
        self._records: list[bytes] = []
        self._bytes = 0
        self._database: Any = None

    def add(self, posts: list[Post]) -> None:
        records = list(map(_encode, posts))
        self._records += records
        self._times += [post.created_at.timestamp() if post.created_at else _LAST for post in posts]
        self._bytes += sum(map(len, records))
        self.total += len(posts)
        if self._bytes > IN_MEMORY_BYTES:
            self._spill()

    def posts(self) -> Iterator[Post]:
        return map(_decode, self._from_disk() if self._database else self._from_memory())

    def _from_memory(self) -> Iterator[bytes]:
        order = sorted(range(len(self._times)), key=self._times.__getitem__)
        return map(self._records.__getitem__, order)

    def _spill(self) -> None:
        import duckdb
        import numpy as np
        import pyarrow as pa

        if self._database is None:
            folder = self.enter_context(tempfile.TemporaryDirectory(prefix="moodvane-sort-"))
            settings = {"memory_limit": _SORT_MEMORY, "temp_directory": folder, "threads": "1"}
            self._database = self.enter_context(duckdb.connect(config=dict(settings)))
            self._run("SET enable_progress_bar = false")
            self._run("CREATE TABLE posts (time DOUBLE, place BIGINT, record BLOB)")
        places = np.arange(self.total - len(self._times), self.total)
        columns = [np.array(self._times), places, pa.array(self._records, pa.binary())]
        self._database.register("block", pa.table(columns, ["time", "place", "record"]))
        self._run("INSERT INTO posts SELECT * FROM block")
        self._database.unregister("block")
        self._times, self._records, self._bytes = [], [], 0

    def _from_disk(self) -> Iterator[bytes]:
        self._spill()
        ordered = self._database.sql("SELECT record FROM posts ORDER BY time, place")
        for block in ordered.to_arrow_reader(4096):
            yield from block.column(0).to_numpy(zero_copy_only=False)

    def _run(self, statement: str) -> Any:
        import duckdb

        try:
            return self._database.execute(statement)
        except duckdb.OperationalError as error:  # such as a full disk
            raise MoodvaneError(f"can't sort the posts: {error}") from None
