"""Writes a table of posts as a Parquet file, and reads some of its columns and rows."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from .file_format import file_columns, from_file, to_file
from .folder import Folder

# To read one post, its whole row group is decompressed.
GROUP_ROWS = 16_000
# Values that seldom repeat, or that zstd packs better whole than as a dictionary.
_NO_DICTIONARY = {"id", "text", "searchable", "author", "author_name", "parent_id", "url"}
_NO_DICTIONARY |= {"key", "author_key", "copy", "context"}
_RISING = ("created_at", "arrival")


def write_file(
    folder: Folder, name: str, table: pa.Table, topics: Mapping[int, Sequence[str]] | None
) -> int:
    """Returns the file's size in bytes."""
    table, sink = to_file(table, topics), pa.BufferOutputStream()
    encodings = {
        column: "DELTA_BINARY_PACKED" for column in _RISING if column in table.column_names
    }
    plain = {field.name for field in table.schema if pa.types.is_floating(field.type)}
    plain |= _NO_DICTIONARY | encodings.keys()
    groups = max(1, round(len(table) / GROUP_ROWS))
    pq.write_table(
        table,
        sink,
        row_group_size=-(-len(table) // groups),
        compression="zstd",
        compression_level=3,
        use_dictionary=[
            f"{field.name}.list.element" if pa.types.is_list(field.type) else field.name
            for field in table.schema
            if field.name not in plain
        ],
        column_encoding=encodings,
        write_statistics=["created_at"],
        store_schema=False,
    )
    data = sink.getvalue()
    folder.write(name, data)
    return len(data)


def read_file(
    folder: Folder, name: str, columns: Sequence[str], rows: NDArray[np.intp] | None = None
) -> pa.Table:
    """`rows` are ascending. Only the row groups that hold them are read."""
    footer, held, starts = _footer(folder, name)
    wanted = [part for column in columns for part in file_columns(column) if part in held]
    bounds = starts if rows is None else np.searchsorted(rows, starts)
    parts = []
    with folder.open(name) as source:
        file = pq.ParquetFile(source, metadata=footer, pre_buffer=not folder.is_local)
        for group in np.flatnonzero(np.diff(bounds)).tolist() or [0]:
            # With no column at all, the number of rows would be lost.
            part = file.read_row_group(group, wanted or ["key"], use_threads=False)
            if rows is not None and bounds[group + 1] - bounds[group] < len(part):
                part = part.take(rows[bounds[group] : bounds[group + 1]] - starts[group])
            parts.append(part)
    return from_file(pa.concat_tables(parts), columns)


@lru_cache(maxsize=512)
def _footer(folder: Folder, name: str) -> tuple[pq.FileMetaData, set[str], NDArray[np.int64]]:
    """A file's metadata, its columns, and the row at which each group starts, then their total."""
    with folder.open(name) as source:
        file = pq.ParquetFile(source)
    sizes = [file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)]
    return file.metadata, set(file.schema_arrow.names), np.cumsum([0, *sizes])
