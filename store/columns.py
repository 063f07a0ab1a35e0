"""Scored posts as an Arrow table: the form in which they are stored, counted and searched."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..core.history import WINDOW, conversation_of
from ..core.post import Post, ScoredPost
from ..core.scored import scored_posts

CONTEXT_SIZE = 2 + 3 * WINDOW

SCHEMA = pa.schema(
    {
        "key": pa.uint64(),
        "time": pa.float64(),
        # Orders posts of the same time.
        "arrival": pa.int64(),
        # The whole Post, as JSON. The next six repeat what is selected by, to spare decoding it.
        "record": pa.binary(),
        "platform": pa.string(),
        "author": pa.string(),
        "author_name": pa.string(),
        "thread": pa.string(),
        "date_only": pa.bool_(),
        "searchable": pa.string(),
        "language": pa.string(),
        # An index into LABELS, or -1 for unscored.
        "label": pa.int8(),
        "corrected": pa.bool_(),
        "probabilities": pa.list_(pa.float32(), 3),
        "alone": pa.list_(pa.float32(), 3),
        "context": pa.list_(pa.uint64(), CONTEXT_SIZE),
        "model": pa.string(),
        # Equal for near copies, and whether this one is the first of them for a while.
        "copy": pa.uint64(),
        "first_copy": pa.bool_(),
        # The series that count the post, and for each the bits of firsts.py.
        "series": pa.list_(pa.uint32()),
        "firsts": pa.list_(pa.uint8()),
        # What `lang:` matches: the language of the record alone. A bare repost takes "language"
        # from history, which depends on what its worker had seen.
        "record_language": pa.string(),
    }
)

# What scored_posts_of needs.
SCORED_COLUMNS = ("record", "language", "label", "probabilities", "series")

_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Post).decode


class StoredPost(ScoredPost, kw_only=True):
    key: bytes
    # Its probabilities without context.
    alone: list[float] | None
    # The keys of the posts that were its context.
    parent: bytes | None
    root: bytes | None
    conversation: list[bytes]
    author_history: list[bytes]
    hashtag_history: list[bytes]
    model: str
    corrected: bool
    copy: int

    @property
    def context(self) -> list[bytes]:
        keys = [self.parent, self.root, *self.conversation, *self.author_history]
        return list(dict.fromkeys(filter(None, keys + self.hashtag_history)))


def post_columns(posts: Sequence[Post]) -> dict[str, Any]:
    return {
        "record": list(map(_encode, posts)),
        "platform": [post.platform for post in posts],
        "author": [post.author for post in posts],
        "author_name": [post.author_name for post in posts],
        "thread": list(map(conversation_of, posts)),
        "date_only": [post.date_only for post in posts],
    }


def with_columns(table: pa.Table | None, columns: Mapping[str, Any]) -> pa.Table:
    """The table with these columns added or replaced. They are lists, or numpy or Arrow arrays."""
    arrays = {} if table is None else dict(zip(table.column_names, table.columns, strict=True))
    for name, values in columns.items():
        kind = SCHEMA.field(name).type
        if isinstance(values, np.ndarray) and values.ndim == 2:
            arrays[name] = pa.FixedSizeListArray.from_arrays(values.ravel(), type=kind)
        else:
            arrays[name] = pa.array(values, kind)
    return pa.table({name: arrays[name] for name in SCHEMA.names if name in arrays})


def nested(rows: NDArray[np.intp], values: NDArray[Any], size: int) -> pa.Array:
    """A list column of `size` rows, from its values and the ascending row of each."""
    offsets = np.searchsorted(rows, np.arange(size + 1)).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, values)


def flat(table: pa.Table, name: str) -> NDArray[Any]:
    """A column as one numpy array, with a list column's values end to end."""
    column = table[name].combine_chunks()
    column = column.flatten() if pa.types.is_nested(column.type) else column
    return np.asarray(column.to_numpy(zero_copy_only=False))


def pairs(table: pa.Table) -> tuple[NDArray[np.intp], NDArray[np.uint32]]:
    """Each post once for every series that counts it: the rows, and the series."""
    lengths = np.diff(table["series"].combine_chunks().offsets.to_numpy())
    return np.repeat(np.arange(len(table)), lengths), flat(table, "series")


def split_bytes(joined: bytes, size: int) -> list[bytes]:
    parts: list[bytes] = np.frombuffer(joined, f"V{size}").tolist()
    return parts


def keys_of(table: pa.Table) -> list[bytes]:
    return split_bytes(flat(table, "key").tobytes(), 8)


def posts_of(table: pa.Table) -> list[Post]:
    return list(map(_decode, table["record"].to_pylist()))


def stored_posts(table: pa.Table, names: Mapping[int, Sequence[str]]) -> list[StoredPost]:
    """`names` gives the topics that each series stands for."""
    contexts = split_bytes(flat(table, "context").tobytes(), 8 * CONTEXT_SIZE)
    plain = table.select(["alone", "model", "corrected", "copy"]).to_pylist()
    found = []
    for scored, key, context, rest in zip(
        scored_posts_of(table, names), keys_of(table), contexts, plain, strict=True
    ):
        keys = [None if key == bytes(8) else key for key in split_bytes(context, 8)]
        groups = [list(filter(None, keys[at : at + WINDOW])) for at in range(2, len(keys), WINDOW)]
        found.append(
            StoredPost(
                **msgspec.structs.asdict(scored),
                **rest | {"alone": None if scored.negative is None else rest["alone"]},
                key=key,
                parent=keys[0],
                root=keys[1],
                conversation=groups[0],
                author_history=groups[1],
                hashtag_history=groups[2],
            )
        )
    return found


def scored_posts_of(table: pa.Table, names: Mapping[int, Sequence[str]]) -> list[ScoredPost]:
    topics = [
        [name for number in series for name in names.get(number, ())]
        for series in table["series"].to_pylist()
    ]
    languages, labels = table["language"].to_pylist(), flat(table, "label")
    probabilities = flat(table, "probabilities").reshape(-1, 3)
    return scored_posts(posts_of(table), languages, probabilities, topics, labels)
