"""Finds posts by key: through their seen-marks while they are in Redis, and then in the files."""

import math
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .blocks import Block, Blocks, Rows
from .columns import flat, key_numbers, keys_of
from .disk.key_index import KeyIndex
from .redis.seen import TOMBSTONE, marked_time, marks_of
from .redis.transaction import Transaction
from .redis.workspace import Workspace
from .schema import KEY_COLUMNS


class Lookup:
    def __init__(self, space: Workspace, blocks: Blocks) -> None:
        self._space, self._blocks = space, blocks
        self._index: KeyIndex | None = None
        self._likely = deque[str](maxlen=100)

    def keep_index(self) -> None:
        """For a process that asks often. Otherwise each question reads every file's keys."""
        self._index = self._index or KeyIndex()

    def try_first(self, block: Block) -> None:
        """Says that posts of this block will soon be asked for, which spares reading the others."""
        self._likely.append(block.name)

    def fence(self, transaction: Transaction) -> None:
        """Makes the transaction fail if any post is sealed from now on, and so loses its mark.

        With this, a key that was unknown is still unknown if it has no mark at the commit.
        """
        transaction.expect("status", {"files": self._space.fetch("status", ["files"])[0]})

    def marks(self, keys: Sequence[bytes]) -> list[bytes | None]:
        """The seen-mark of each key, or None for one that the workspace has never met."""
        marks, index = self._blocks.index_with_marks(keys)
        unmarked = [key for key, mark in zip(keys, marks, strict=True) if not mark]
        sealed = self._sealed_marks(unmarked, index) if unmarked else {}
        return list(map(sealed.get, keys, marks)) if sealed else marks

    def deleted(self, keys: Sequence[bytes]) -> set[bytes]:
        """Those of the keys that have a tombstone."""
        marks, index = self._blocks.index_with_marks(keys)
        sealed = self._sealed_marks(keys, index, only_removed=True)
        both = [*zip(keys, marks, strict=True), *sealed.items()]
        return {key for key, mark in both if mark == TOMBSTONE}

    def locate(self, keys: Sequence[bytes]) -> list[tuple[Block, Rows]]:
        """Each block that holds some of these posts, with their rows."""
        numbers = np.unique(key_numbers(keys))
        marks, index = self._blocks.index_with_marks(keys)
        times = [*sorted(time for time in map(marked_time, marks) if time is not None), math.inf]
        in_redis = [block for block in index if not block.sealed and not block.keys_only]
        near = [block for block in in_redis if times[bisect_left(times, block.first)] <= block.last]
        found = list(self._scan(near, numbers))
        if sum(len(rows) for _, rows in found) < len(numbers):
            found += [one for one in self._in_files(index, numbers) if not one[0].keys_only]
        return found

    def _sealed_marks(
        self, keys: Sequence[bytes], index: list[Block], only_removed: bool = False
    ) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        for block, rows in self._in_files(index, np.unique(key_numbers(keys))):
            if block.keys_only or not only_removed:
                table = self._blocks.read(block, KEY_COLUMNS, rows)
                marks = zip(keys_of(table), marks_of(table), strict=True)
                found |= {key: mark for key, mark in marks if found.get(key) != TOMBSTONE}
        return found

    def _in_files(
        self, index: list[Block], numbers: NDArray[np.uint64]
    ) -> Iterator[tuple[Block, Rows]]:
        files = {block.name: block for block in index if block.sealed}
        if self._index is None:
            likely, newest_first = set(self._likely.copy()), list(files.values())[::-1]
            yield from self._scan(sorted(newest_first, key=lambda b: b.name not in likely), numbers)
            return
        readers = {name: partial(self._keys, block) for name, block in files.items()}
        for name, rows in self._index.find(readers, numbers).items():
            if len(rows := files[name].current(rows)):
                yield files[name], rows

    def _scan(
        self, blocks: list[Block], numbers: NDArray[np.uint64]
    ) -> Iterator[tuple[Block, Rows]]:
        wanted, left = pa.array(numbers), len(numbers)
        for block in blocks:
            held = pc.is_in(self._blocks.read(block, ["key"])[0], wanted).to_numpy()
            if len(rows := block.current(np.flatnonzero(held))):
                yield block, rows
                if not (left := left - len(rows) * (not block.keys_only)):
                    return

    def _keys(self, block: Block) -> NDArray[np.uint64]:
        return flat(self._blocks.read(block, ["key"]), "key")
