"""The columns of a stored post.

To add one, add it to SCHEMA. Blocks and files are read by column name, and those written before
give nulls for it. disk/file_format.py says how each column looks in the table on disk.
"""

import math
from collections.abc import Sequence

import msgspec
import pyarrow as pa

from ..core.history import WINDOW
from ..core.post import EMOTIONS, GENRES, LABELS, Original, Post

# The parent, the root, and a window each for the conversation, the author and the hashtags.
CONTEXT_SIZE = 2 + 3 * WINDOW

# The fields of a Post that are stored as they are.
PLAIN_FIELDS = {
    field.name: {bool: pa.bool_(), int: pa.int64()}.get(field.type, pa.string())
    for field in msgspec.structs.fields(Post)
    if field.name not in ("created_at", "original", "version")
}
# Null where a post carries no original.
ORIGINAL_COLUMNS = tuple(f"original_{name}" for name in Original.__struct_fields__)
# All that a Post is rebuilt from.
POST_COLUMNS = ("time", "utc_offset", *PLAIN_FIELDS, *ORIGINAL_COLUMNS)

SCHEMA = pa.schema(
    {
        # Unix seconds, and the seconds by which the source's zone was ahead of UTC.
        "time": pa.float64(),
        **PLAIN_FIELDS,
        **dict.fromkeys(ORIGINAL_COLUMNS, pa.string()),
        "utc_offset": pa.int32(),
        # The time of the edit that its text comes from, or null.
        "edit_time": pa.float64(),
        "thread": pa.string(),
        "language": pa.string(),
        # An index into LABELS, or -1 for unscored.
        "label": pa.int8(),
        "corrected": pa.bool_(),
        "probabilities": pa.list_(pa.float32(), 3),
        "alone": pa.list_(pa.float32(), 3),
        # Indexes into EMOTIONS and GENRES, or -1 for none.
        "emotion": pa.int8(),
        "genre": pa.int8(),
        "model": pa.string(),
        "key": pa.uint64(),
        # Orders posts of the same time.
        "arrival": pa.int64(),
        # Hashes of "author" and "thread", which are ten times quicker to filter and count by.
        "author_key": pa.uint64(),
        "thread_key": pa.uint64(),
        "searchable": pa.string(),
        "context": pa.list_(pa.uint64(), CONTEXT_SIZE),
        # Equal for near copies, and whether this one is the first of them for a while.
        "copy": pa.uint64(),
        "first_copy": pa.bool_(),
        # The series that count the post, and for each the bits of distinct_counts.py.
        "series": pa.list_(pa.uint32()),
        "firsts": pa.list_(pa.uint8()),
        # For each of them too, an ENTRY of toward.py.
        "toward": pa.list_(pa.uint64()),
        # What `lang:` matches: the language of the record alone. A bare repost takes "language"
        # from history, which depends on what its worker had seen.
        "record_language": pa.string(),
    }
)

# Columns that hold an index into a list of names, or -1 for none. On disk they hold the name.
CODED: dict[str, Sequence[str]] = {"label": LABELS, "emotion": EMOTIONS, "genre": GENRES}
# Columns that hold a few numbers, or NaNs for none. On disk each number has its own column.
SPLIT: dict[str, Sequence[str]] = {
    "probabilities": LABELS,
    "alone": [f"{label}_alone" for label in LABELS],
}

OLDEST_FIRST = [("time", "ascending"), ("arrival", "ascending")]

# What is kept of a post that has expired or was deleted, so that it is never counted again.
KEY_COLUMNS = ("time", "key", "series")


def missing_column(name: str, rows: int) -> pa.Array:
    """What a column reads as where it was not stored: nulls, or the -1 or NaNs that mean none."""
    kind = SCHEMA.field(name).type
    if name in SPLIT:
        return pa.repeat(pa.scalar([math.nan] * kind.list_size, kind), rows)
    return pa.repeat(pa.scalar(-1, kind), rows) if name in CODED else pa.nulls(rows, kind)


def with_missing(table: pa.Table, columns: Sequence[str]) -> pa.Table:
    """Exactly these columns of the table, with those that it lacks filled in."""
    held = set(table.column_names)
    return pa.table({n: table[n] if n in held else missing_column(n, len(table)) for n in columns})
