"""Scored posts as an Arrow table: the form in which they are stored, counted and searched."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta, timezone
from functools import lru_cache
from itertools import repeat
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from ..core.history import WINDOW, conversation_of
from ..core.post import RECORD_VERSION, Original, Post, ScoredPost, Sentiment
from ..core.scored import scored_posts, sentiments
from .arrays import HALF, LOW_HALF, flat, nested, pairs
from .schema import CONTEXT_SIZE, ORIGINAL_COLUMNS, PLAIN_FIELDS, POST_COLUMNS, SCHEMA
from .toward import TOWARD_COLUMNS, by_pair

__all__ = ["HALF", "LOW_HALF", "POST_COLUMNS", "SCHEMA", "flat", "nested", "pairs"]

# What scored_posts_of needs.
SCORED_COLUMNS = (*POST_COLUMNS, "language", "emotion", "genre", *TOWARD_COLUMNS)

_LARGEST = 2**63 - 1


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
    # The topics toward which its label is an analyst's.
    corrected_toward: list[str] = msgspec.field(default_factory=list)
    copy: int


def post_columns(posts: Sequence[Post]) -> dict[str, Any]:
    """The columns that come from the posts themselves, apart from "time"."""
    columns: dict[str, Any] = {}
    for name, kind in PLAIN_FIELDS.items():
        columns[name] = values = list(map(attrgetter(name), posts))
        if kind == pa.int64() and max(map(abs, values), default=0) > _LARGEST:
            columns[name] = [max(-_LARGEST, min(value, _LARGEST)) for value in values]
    originals = [post.original for post in posts]
    for name, field in zip(ORIGINAL_COLUMNS, Original.__struct_fields__, strict=True):
        columns[name] = [original and getattr(original, field) for original in originals]
    offsets = [post.created_at and post.created_at.utcoffset() for post in posts]
    threads = list(map(conversation_of, posts))
    return columns | {
        "utc_offset": [int(offset.total_seconds()) if offset else 0 for offset in offsets],
        "thread": threads,
        "thread_key": name_keys(threads),
        "author_key": name_keys(columns["author"]),
    }


def name_keys(names: Iterable[str]) -> NDArray[np.uint64]:
    """The hash of each author's or thread's id, or 0 where there is none."""
    return np.array([xxh3_64_intdigest(name.encode()) if name else 0 for name in names], np.uint64)


def with_columns(table: pa.Table | None, columns: Mapping[str, Any]) -> pa.Table:
    """The table with these columns added or replaced. They are lists, or numpy or Arrow arrays."""
    arrays = {} if table is None else dict(zip(table.column_names, table.columns, strict=True))
    for name, values in columns.items():
        kind = SCHEMA.field(name).type
        if isinstance(values, np.ndarray) and values.ndim == 2:
            arrays[name] = pa.FixedSizeListArray.from_arrays(values.ravel(), type=kind)
        elif isinstance(values, pa.ChunkedArray):
            arrays[name] = values.cast(kind)
        else:
            arrays[name] = pa.array(values, kind)
    return pa.table({name: arrays[name] for name in SCHEMA.names if name in arrays})


def split_bytes(joined: bytes, size: int) -> list[bytes]:
    parts: list[bytes] = np.frombuffer(joined, f"V{size}").tolist()
    return parts


def keys_of(table: pa.Table) -> list[bytes]:
    return split_bytes(flat(table, "key").tobytes(), 8)


def key_numbers(keys: Iterable[bytes]) -> NDArray[np.uint64]:
    """Keys as they are in the "key" column."""
    return np.frombuffer(b"".join(keys), "<u8")


def posts_of(table: pa.Table) -> list[Post]:
    """The posts of a table that has POST_COLUMNS."""
    values: dict[str, Iterable[Any]] = {"version": repeat(RECORD_VERSION)}
    for name, kind in PLAIN_FIELDS.items():
        column = table[name]
        if column.null_count:
            column = column.fill_null("" if kind == pa.string() else pa.scalar(0).cast(kind))
        values[name] = column.to_numpy().tolist()
    carried = zip(*(table[name].to_numpy().tolist() for name in ORIGINAL_COLUMNS), strict=True)
    values["original"] = [None if fields[0] is None else Original(*fields) for fields in carried]
    times = zip(flat(table, "time").tolist(), flat(table, "utc_offset").tolist(), strict=True)
    values["created_at"] = [_epoch(offset) + timedelta(0, seconds) for seconds, offset in times]
    return list(map(Post, *(values[name] for name in Post.__struct_fields__)))


@lru_cache(maxsize=256)
def _epoch(utc_offset: int) -> datetime:
    return datetime.fromtimestamp(0, timezone(timedelta(0, utc_offset)) if utc_offset else UTC)


def joined(tables: Iterable[pa.Table], columns: Sequence[str]) -> pa.Table:
    """These columns of all the tables, end to end."""
    parts = [table.select(columns) for table in tables]
    return pa.concat_tables(parts) if parts else SCHEMA.empty_table().select(columns)


def stored_posts(table: pa.Table, names: Mapping[int, Sequence[str]]) -> list[StoredPost]:
    """`names` gives the topics that each series stands for."""
    contexts = split_bytes(flat(table, "context").tobytes(), 8 * CONTEXT_SIZE)
    plain = table.select(["alone", "model", "corrected", "copy"]).to_pylist()
    (rows, series), found = pairs(table), []
    corrected: list[list[str]] = [[] for _ in plain]
    for pair in np.flatnonzero(by_pair(table)["toward"].corrected):
        corrected[rows[pair]] += names.get(series[pair], ())
    for scored, key, context, rest, corrected_toward in zip(
        scored_posts_of(table, names), keys_of(table), contexts, plain, corrected, strict=True
    ):
        keys = [None if key == bytes(8) else key for key in split_bytes(context, 8)]
        groups = [list(filter(None, keys[at : at + WINDOW])) for at in range(2, len(keys), WINDOW)]
        found.append(
            StoredPost(
                **msgspec.structs.asdict(scored),
                **rest | {"alone": None if scored.negative is None else rest["alone"]},
                key=key,
                corrected_toward=corrected_toward,
                parent=keys[0],
                root=keys[1],
                conversation=groups[0],
                author_history=groups[1],
                hashtag_history=groups[2],
            )
        )
    return found


def scored_posts_of(table: pa.Table, names: Mapping[int, Sequence[str]]) -> list[ScoredPost]:
    """The posts of a table that has SCORED_COLUMNS."""
    rows, series = pairs(table)
    named = np.isin(series, list(names))
    found = by_pair(table)["toward"].take(named)
    toward: list[dict[str, Sentiment]] = [{} for _ in range(len(table))]
    for row, number, sentiment in zip(
        rows[named].tolist(),
        series[named].tolist(),
        sentiments(found.probabilities, found.labels),
        strict=True,
    ):
        toward[row].update(dict.fromkeys(names[number], sentiment))
    return scored_posts(
        posts_of(table),
        table["language"].to_pylist(),
        flat(table, "probabilities").reshape(-1, 3),
        list(map(list, toward)),
        flat(table, "label"),
        emotions=flat(table, "emotion"),
        genres=flat(table, "genre"),
        toward=toward,
    )


def any_literal(texts: Iterable[str]) -> str:
    """A regular expression for Arrow that matches any of the texts, letter for letter."""
    return "|".join("".join(rf"\x{{{ord(letter):x}}}" for letter in text) for text in texts)
