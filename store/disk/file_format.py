"""Turns the store's columns into those of the table on disk, and back.

On disk, times are timestamps, labels are words and each probability has a column, so that the table
is of use as it is. Delta Lake has neither unsigned integers nor lists of a fixed length: the former
are stored as signed ones of the same bits, and the latter as bytes.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.post import LABELS
from ..columns import flat, nested, pairs
from ..schema import CODED, SCHEMA, SPLIT, missing_column
from ..toward import by_pair

TIMESTAMPS = {"time": "created_at", "edit_time": "edited_at"}
# "toward" is for the same in words and numbers, which only others read.
RENAMED = TIMESTAMPS | {"toward": "toward_entries"}
TIMESTAMP = pa.timestamp("us", "UTC")
MICROSECONDS = 1e6


def file_columns(name: str) -> Sequence[str]:
    """The columns on disk that hold one of the store's."""
    return SPLIT.get(name) or [RENAMED.get(name, name)]


def file_schema() -> pa.Schema:
    return to_file(SCHEMA.empty_table(), {}).schema


def to_file(table: pa.Table, topics: Mapping[int, Sequence[str]] | None) -> pa.Table:
    """`topics` gives the names of each series, for the columns that only others read."""
    arrays: dict[str, pa.Array] = {}
    for name in table.column_names:
        parts = _encoded(name, table[name].combine_chunks())
        arrays |= dict(zip(file_columns(name), parts, strict=True))
        if name == "model" and topics is not None:
            arrays |= _by_topic(table, topics)
    return pa.table(arrays)


def from_file(table: pa.Table, columns: Sequence[str]) -> pa.Table:
    """These of the store's columns. One that the file lacks reads as missing.

    Those of CODED must have been read as dictionaries.
    """
    held, arrays = set(table.column_names), {}
    for name in columns:
        if held.issuperset(file_columns(name)):
            parts = [_whole(table[part]) for part in file_columns(name)]
            arrays[name] = _decoded(name, parts)
        else:
            arrays[name] = missing_column(name, len(table))
    return pa.table(arrays)


def _whole(column: pa.ChunkedArray) -> pa.Array:
    """One array, with no copy where the column is in one piece already."""
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def _encoded(name: str, column: pa.Array) -> Iterator[pa.Array]:
    if name in TIMESTAMPS:
        yield pc.round(pc.multiply(column, MICROSECONDS)).cast(pa.int64()).cast(TIMESTAMP)
    elif name in CODED:
        yield pa.array(CODED[name]).take(pc.if_else(pc.less(column, 0), None, column))
    elif name in SPLIT:
        numbers = column.flatten().to_numpy().reshape(-1, len(SPLIT[name]))
        yield from (pa.array(part, mask=np.isnan(part)) for part in numbers.T.copy())
    elif pa.types.is_fixed_size_list(column.type):
        width = column.type.list_size * column.type.value_type.byte_width
        values = pa.py_buffer(column.flatten().to_numpy())
        yield pa.Array.from_buffers(pa.binary(width), len(column), [None, values]).cast(pa.binary())
    else:
        yield column.view(_signed(column.type))


def _decoded(name: str, parts: list[pa.Array]) -> pa.Array:
    kind, column = SCHEMA.field(name).type, parts[0]
    if name in TIMESTAMPS:
        return pc.divide(column.cast(pa.int64()).cast(kind, safe=False), MICROSECONDS)
    if name in CODED:
        codes = pc.index_in(column.dictionary, pa.array(CODED[name])).cast(kind)
        return codes.take(column.indices).fill_null(-1)
    if name in SPLIT:
        numbers = np.stack([part.to_numpy(zero_copy_only=False) for part in parts], axis=1)
        return pa.FixedSizeListArray.from_arrays(numbers.ravel(), type=kind)
    if pa.types.is_fixed_size_list(kind):
        width = pa.binary(kind.list_size * kind.value_type.byte_width)
        data, numbers = column.cast(width).buffers()[1], kind.value_type.to_pandas_dtype()
        values = np.frombuffer(data, numbers, kind.list_size * len(column))
        return pa.FixedSizeListArray.from_arrays(values, type=kind)
    return column.view(kind)


def _signed(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_list(kind):
        return pa.list_(_signed(kind.value_type))
    unsigned = pa.types.is_unsigned_integer(kind)
    return pa.type_for_alias(f"int{kind.bit_width}") if unsigned else kind


def _by_topic(table: pa.Table, topics: Mapping[int, Sequence[str]]) -> dict[str, pa.Array]:
    """Each post's topics by name, and its sentiment toward each."""
    rows, series = pairs(table)
    numbers = range(flat(table, "series").max(initial=0) + 1)
    names = pa.array([topics.get(n, []) for n in numbers], pa.list_(pa.string())).take(series)
    named = names.value_parent_indices().to_numpy()
    found = by_pair(table)["toward"].take(named)
    scores = pa.FixedSizeListArray.from_arrays(found.probabilities.round(4).ravel(), len(LABELS))
    fields = [names.flatten(), *_encoded("label", pa.array(found.labels))]
    fields += _encoded("probabilities", scores)
    toward = pa.StructArray.from_arrays(fields, ["topic", "label", *LABELS])
    columns = {"topics": names.flatten(), "toward": toward}
    return {name: nested(rows[named], values, len(table)) for name, values in columns.items()}
