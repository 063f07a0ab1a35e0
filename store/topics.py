"""Adding, editing and removing topics, and filling in their past from the stored posts."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa

from ..core.settings.topics import Topic
from .assigning import Assigner
from .blocks import Block, Blocks
from .columns import flat, keys_of, nested, pairs, with_columns
from .counting import add_rollups
from .firsts import with_firsts
from .topic_set import ALL_POSTS, TopicList, TopicSet, TrackedTopic, spans_until
from .transaction import Conflict
from .workspace import Workspace

__all__ = ["ALL_POSTS", "Topics", "TrackedTopic"]

# Called with the number of stored posts gone through, and their total.
Progress = Callable[[int, int], object]


class Topics(TopicList):
    def sync(self, in_file: Sequence[Topic]) -> None:
        """Takes over what moodvane.toml has changed since last time, and leaves the rest."""
        now = {topic.name: topic for topic in in_file}

        def edit(topics: TopicSet) -> None:
            for name in topics.in_file.keys() - now.keys():
                topics.topics.pop(name, None)
            for name, topic in now.items():
                if topics.in_file.get(name) != topic:
                    topics.topics[name] = topic, "file"
            topics.in_file = now

        self.change(edit)
        self._fill(None)

    def save(self, topic: Topic, progress: Progress | None = None) -> None:
        def edit(topics: TopicSet) -> None:
            in_file = topics.in_file.get(topic.name)
            if in_file is None:
                topics.topics[topic.name] = topic, "dashboard"
            else:
                topics.topics[topic.name] = topic, "file" if in_file == topic else "edited"

        self.change(edit)
        self._fill(progress)

    def remove(self, name: str) -> None:
        self.change(lambda topics: topics.topics.pop(name, None))

    def _fill(self, progress: Progress | None) -> None:
        """Workers count a new series from their next commit on, so only stored posts lack it."""
        rules = self.current().series
        due = {n: rule for n, rule in enumerate(rules) if rule.active and not rule.filled}
        if not due:
            return
        assigner, blocks, done = Assigner(self._space, due), Blocks(self._space), set[bytes]()
        # A second pass takes in replies that arrived before their parent's block was reached.
        passes = 2
        while passes:
            listed = blocks.between()
            total = sum(block.size for block in listed)
            reached = sum(block.size for block in listed if block.name in done)
            with suppress(Conflict):
                for block, table in blocks.read(one for one in listed if one.name not in done):
                    _fill_block(self._space, assigner, block, table)
                    done.add(block.name)
                    reached += block.size
                    if progress:
                        progress(reached, total)
                passes -= 1

        def edit(topics: TopicSet) -> None:
            expired = self._space.status().posts_from
            for rule in (topics.series[number] for number in due):
                if rule.active:
                    rule.untracked, rule.filled = spans_until(rule.untracked, expired), True

        self.change(edit)


def _fill_block(space: Workspace, assigner: Assigner, block: Block, table: pa.Table) -> None:
    """Each post lists the series that count it, so doing this twice counts nothing twice."""
    old_rows, old_series = pairs(table)
    rows, series = pairs(assigner.assign(table))
    new = ~np.isin(rows << 32 | series, old_rows << 32 | old_series)
    if not new.any():
        return
    change = space.transaction()
    added = with_columns(table, {"series": nested(rows[new], series[new], len(table))})
    added = with_firsts(space, change, added)
    add_rollups(change, added)
    rows = np.append(old_rows, rows[new])
    order = np.argsort(rows, kind="stable")
    joined = {
        name: nested(
            rows[order], np.append(flat(table, name), flat(added, name))[order], len(table)
        )
        for name in ("series", "firsts")
    }
    Blocks(space).replace(change, block, with_columns(table, joined))
    assigner.extend_marks(change, keys_of(added), added)
    change.commit()
