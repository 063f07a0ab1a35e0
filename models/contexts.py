"""Finds the earlier posts that make up each post's contexts, for training and serving alike.

Every post that a batch may need is a row of one pool, and a post's contexts are a row of slots
that point into it. Say that history holds post H of author X, and that the batch is A by X, B by
Y in answer to A, and C by X:

    pool row    0      1   2   3   4
    entry       empty  A   B   C   H

    post   parent  root  conversation  author  hashtag
    A      0       0     0 0 ...       4 0 ... 0 ...
    B      1       1     1 0 ...       0 0 ... 0 ...
    C      0       0     0 0 ...       1 4 ... 0 ...

The windows come from lining up each key's entries in order of arrival. X's line is 4 1 3, and
C's window is what stands before it there, latest first.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ..core.durations import DAY
from ..core.history import (
    ENTRY,
    LINKS,
    SLOTS,
    WINDOW,
    Recall,
    context_keys,
    conversation_of,
    probabilities_of,
)
from ..core.post import Post, id_key, post_key
from .model import Model
from .probabilities import Floats
from .runs import Ints
from .text_batch import NONE, TextBatch

MAX_AGE = 7 * DAY
_NO_KEY = bytes(8)


@dataclass
class Contexts:
    keys: list[bytes]
    # An empty entry, each post's own, the texts that the records carry, then what was recalled.
    pool: NDArray[np.void]
    # [posts, SLOTS] rows of the pool, 0 where a slot is empty.
    members: Ints
    appends: dict[bytes, bytes] = field(default_factory=dict)

    @property
    def entries(self) -> NDArray[np.void]:
        return self.pool[1 : len(self.keys) + 1]

    def alone(self) -> Floats:
        """Each post's context-free probabilities, NaN where it is unscored."""
        return probabilities_of(self.entries)

    def inputs(self, members: Ints, chosen: Ints, model: Model) -> tuple[Floats, NDArray[np.int32]]:
        """The summaries and keywords of the chosen posts."""
        # numba takes longer to import than a lone text takes to score.
        from .summaries import summarise

        times = self.entries["time"][chosen]
        return summarise(self.pool, members[chosen], times, model.idf, model.tag)


def build_contexts(
    posts: Sequence[Post], texts: TextBatch, recall: Recall | None, max_age: float = MAX_AGE
) -> Contexts:
    """Fill each post's slots with posts that arrived earlier and aren't dated later.

    Without `recall` there is no history, and a post has only what its own record carries.
    """
    keys = list(map(post_key, posts))
    times = np.array([post.created_at.timestamp() if post.created_at else 0 for post in posts])
    # A wordless repost passes on another's words. A wordless reply is a picture, not assent.
    bare = np.flatnonzero(texts.own == NONE).tolist()
    reposts = [index for index in bare if posts[index].kind != "reply"]
    source = texts.own.copy()
    source[reposts] = texts.parent[reposts]
    own = texts.entries[source]
    own["post"], own["time"] = _numbers(keys), times
    adding = np.flatnonzero((texts.own != NONE) & (texts.parent != NONE)).tolist()
    chained = [index for index in adding if "//@" in posts[index].text]
    own["emotion"][chained] = texts.emotions_in_chain(chained)

    links = _numbers([key for post in posts for key in _links(post)]).reshape(-1, 2)
    in_record = np.stack([texts.parent, texts.root], axis=1)
    carried = texts.entries[in_record[in_record != NONE]]
    carried["post"], carried["time"] = links[in_record != NONE], times[in_record.nonzero()[0]]
    members = np.zeros((len(posts), SLOTS), np.int64)
    members[:, LINKS][in_record != NONE] = 1 + len(own) + np.arange(len(carried))
    contexts = Contexts(keys, _joined(bytes(ENTRY.itemsize), own, carried), members)
    if recall is not None:
        wanted = np.where(in_record == NONE, links, 0)
        scored = np.flatnonzero(texts.entries["scores"][texts.own].any(axis=1))
        _add_history(contexts, posts, scored, wanted, recall)
        age = times[:, None] - np.ascontiguousarray(contexts.pool["time"])[members]
        members[(age < 0) | (age > max_age)] = 0
        _inherit(contexts, [index for index in reposts if source[index] == NONE])
    members[bare] = 0
    members[(contexts.pool["scores"].max(axis=1) == 0)[members]] = 0
    return contexts


def _numbers(keys: Sequence[bytes]) -> NDArray[np.uint64]:
    return np.frombuffer(b"".join(keys), "<u8")


def _as_keys(numbers: NDArray[np.uint64]) -> list[bytes]:
    return numbers.view("V8").tolist()  # type: ignore[no-any-return]


def _joined(*parts: bytes | NDArray[np.void]) -> NDArray[np.void]:
    return np.frombuffer(bytearray().join(parts), ENTRY)  # type: ignore[arg-type]


def _links(post: Post) -> tuple[bytes, bytes]:
    """The keys of a post's parent and root."""
    root = conversation_of(post)
    return (
        id_key(post.platform, post.parent_id) if post.parent_id else _NO_KEY,
        id_key(post.platform, root) if root != post.id else _NO_KEY,
    )


def _add_history(
    contexts: Contexts,
    posts: Sequence[Post],
    scored: Ints,
    links: NDArray[np.uint64],
    recall: Recall,
) -> None:
    """Fill every slot that the records leave empty, with one read of the history."""
    own_keys = [context_keys(posts[index]) for index in scored.tolist()]
    key_counts = np.fromiter(map(len, own_keys), np.int64, len(own_keys))
    asked = _numbers([key or _NO_KEY for keys in own_keys for key in keys])
    distinct, which = np.unique(np.concatenate([[np.uint64(0)], links.ravel(), asked]), False, True)
    link_ids, asked_ids = which[1 : links.size + 1].reshape(-1, 2), which[links.size + 1 :]
    held = [b"", *(value or b"" for value in recall(_as_keys(distinct[1:])))]
    held_counts = np.fromiter(map(len, held), np.int64, len(held)) // ENTRY.itemsize
    held_rows = len(contexts.pool) + np.arange(held_counts.sum())
    held_ids = np.repeat(np.arange(len(held)), held_counts)
    contexts.pool = _joined(contexts.pool, b"".join(held))

    # A parent or root is an earlier post of this batch, or else was recalled.
    recalled = np.zeros(len(held), np.int64)
    recalled[held_ids] = held_rows
    rows = np.arange(1, len(posts) + 1)
    place = np.searchsorted(distinct, contexts.entries["post"]).clip(max=len(held) - 1)
    linked = distinct[place] == contexts.entries["post"]
    in_batch = np.full(len(held), len(posts) + 1)
    in_batch[place[linked]] = rows[linked]
    found = np.where(in_batch[link_ids] < rows[:, None], in_batch[link_ids], recalled[link_ids])
    contexts.members[:, LINKS][links != 0] = found[links != 0]

    # Line up each key's entries in order of arrival: a post's context is those just before it.
    line_ids = np.concatenate([held_ids, asked_ids])
    order = np.argsort(line_ids, kind="stable")
    line = np.concatenate([held_rows, np.repeat(scored + 1, key_counts)])[order]
    position = np.argsort(order)[len(held_ids) :]
    starts = np.searchsorted(line_ids[order], np.arange(len(held) + 1))
    ahead = np.where(asked_ids == 0, 0, position - starts[asked_ids])
    contexts.members[scored, LINKS.stop :] = _windows(line, position, ahead, key_counts)

    joined = np.unique(asked_ids[asked_ids != 0])
    ends = starts[joined + 1]
    firsts = np.maximum(starts[joined] + held_counts[joined], ends - WINDOW)
    lined_up = contexts.pool.view(f"V{ENTRY.itemsize}")[line].tobytes()
    spans = map(slice, (firsts * ENTRY.itemsize).tolist(), (ends * ENTRY.itemsize).tolist())
    contexts.appends = dict(
        zip(_as_keys(distinct[joined]), map(lined_up.__getitem__, spans), strict=True)
    )


def _windows(line: Ints, position: Ints, ahead: Ints, key_counts: Ints) -> Ints:
    """The three windows of each post, latest first. Several hashtags take turns in theirs."""
    first = (key_counts.cumsum() - key_counts)[:, None]
    tags, slot = key_counts[:, None] - 2, np.arange(WINDOW)
    rank, turn = np.divmod(slot, np.maximum(tags, 1))

    def window(key: Ints, back: Ints) -> Ints:
        return np.where(back < ahead[key], line.take(position[key] - 1 - back, mode="clip"), 0)

    tagged = window(np.where(tags > 0, first + 2 + turn, first), rank) * (tags > 0)
    return np.hstack([window(first, slot), window(first + 1, slot), tagged])


def _inherit(contexts: Contexts, reposts: list[int]) -> None:
    """Give bare reposts the words and scores of their parent, or else of their root."""
    has_words = (contexts.pool["language"] != b"").tolist()
    sources: dict[int, int] = {}
    for index, links in zip(reposts, contexts.members[reposts, LINKS].tolist(), strict=True):
        # In order, since the parent may be a bare repost of this same batch.
        for row in links:
            if has_words[row := sources.get(row, row)]:
                sources[index + 1] = row
                break
    for name in ("model", "emotion", "genre", "language", "scores", "words"):
        column = contexts.pool[name]
        column[list(sources)] = column[list(sources.values())]
