"""Blocks that a replay's cap on posts pushes out of Redis, kept on disk until --out is written."""

import heapq
import shutil
from collections.abc import Iterator
from pathlib import Path

import msgspec

from ..core.post import ScoredPost
from .columns import SCORED_COLUMNS, scored_posts_of
from .posts import in_time_order
from .redis.blocks import Block, Blocks, unpack
from .store import Store


class Spill:
    def __init__(self, store: Store, folder: Path) -> None:
        self._store, self._folder, self._blocks = store, folder, Blocks(store)
        # A run that was killed between keeping a block and dropping it has left it in both places.
        for block in self._blocks.between():
            self._path(block).unlink(missing_ok=True)

    def keep(self, block: Block, data: bytes) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._path(block).with_suffix(".data").write_bytes(data)
        # Written last, so that a block is listed only once it is whole.
        self._path(block).write_bytes(block.entry)

    def is_whole(self) -> bool:
        """Whether every accepted post is either here or in the store."""
        counts = self._store.status().counts
        held = sum(block.size for block in [*self._kept(), *self._blocks.between()])
        return held == counts.accepted - counts.deleted

    def scored_posts(self) -> Iterator[list[ScoredPost]]:
        """Those here and those in the store, oldest first."""
        columns = [*SCORED_COLUMNS, "time", "arrival"]
        on_disk = (
            (block, unpack(self._path(block).with_suffix(".data").read_bytes(), columns))
            for block in self._kept()
        )
        stored = self._blocks.read(self._blocks.between(), columns)
        blocks = heapq.merge(on_disk, stored, key=lambda found: found[0].first)
        names = self._store.topics.current().names()
        for table in in_time_order((block.first, table) for block, table in blocks):
            yield scored_posts_of(table, names)

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _kept(self) -> list[Block]:
        entries = (path.read_bytes() for path in self._folder.glob("*.entry"))
        blocks = [msgspec.msgpack.decode(entry, type=Block) for entry in entries if entry]
        return sorted(blocks, key=lambda block: block.first)

    def _path(self, block: Block) -> Path:
        return self._folder / f"{block.name.hex()}.entry"
