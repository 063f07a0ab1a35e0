"""Writes a table of posts as a Parquet file, and reads some of its columns and rows."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ..schema import CODED, OLDEST_FIRST, SCHEMA
from .file_format import file_columns, from_file, to_file
from .folder import Folder

# To read one post, the pages before it in its row group are decompressed.
GROUP_ROWS, PAGE_BYTES = 8000, 256_000
# More rows than this, from all over a file, are quicker read in one go.
FEW_ROWS = 100
# Values that seldom repeat, or that zstd packs better whole than as a dictionary.
_NO_DICTIONARY = {"id", "text", "searchable", "author", "author_name", "parent_id", "url"}
_NO_DICTIONARY |= {"key", "author_key", "copy", "context", "toward_entries"}
_RISING = ("created_at", "arrival")


def write_file(
    folder: Folder, name: str, table: pa.Table, topics: Mapping[int, Sequence[str]] | None
) -> int:
    """Writes the rows oldest first, and returns the file's size in bytes."""
    schema, sink = to_file(table[:0], topics).schema, pa.BufferOutputStream()
    encodings = {column: "DELTA_BINARY_PACKED" for column in _RISING if column in schema.names}
    plain = {field.name for field in schema if pa.types.is_floating(field.type)}
    plain |= _NO_DICTIONARY | encodings.keys()
    with pq.ParquetWriter(
        sink,
        schema,
        compression="zstd",
        compression_level=3,
        use_dictionary=[
            f"{field.name}.list.element" if pa.types.is_list(field.type) else field.name
            for field in schema
            if field.name not in plain
        ],
        column_encoding=encodings,
        data_page_size=PAGE_BYTES,
        write_statistics=["created_at"],
        store_schema=False,
    ) as writer:
        # Posts that are in order already, as most are, need no copy.
        order = [key for key in OLDEST_FIRST if key[0] in table.column_names]
        rows = pc.sort_indices(table, order).to_numpy()
        table = table if (rows == np.arange(len(table))).all() else table.take(rows)
        size = -(-len(table) // max(1, round(len(table) / GROUP_ROWS)))
        for start in range(0, len(table), size):
            writer.write_table(to_file(table[start : start + size], topics))
    data = sink.getvalue()
    folder.write(name, data)
    return len(data)


def read_file(
    folder: Folder, name: str, columns: Sequence[str], rows: NDArray[np.intp] | None = None
) -> pa.Table:
    """Reads these ascending rows, or all. A row group is read only as far as its last of them."""
    footer, held, starts = _footer(folder, name)
    # With no column at all, the number of rows would be lost.
    wanted = [part for one in columns for part in file_columns(one) if part in held] or ["key"]
    rows = np.arange(starts[-1]) if rows is None else rows
    if not len(rows):
        return SCHEMA.empty_table().select(columns)
    bounds, coded = np.searchsorted(rows, starts), [one for one in wanted if one in CODED]
    groups, parts = np.flatnonzero(np.diff(bounds)).tolist(), []
    with folder.open(name) as source:
        file = pq.ParquetFile(
            source, metadata=footer, read_dictionary=coded, pre_buffer=not folder.is_local
        )
        if len(groups) == footer.num_row_groups and len(rows) > FEW_ROWS:
            table = file.read(wanted, use_threads=False)
            return from_file(table if len(rows) == len(table) else table.take(rows), columns)
        for group in groups:
            taken = rows[bounds[group] : bounds[group + 1]] - starts[group]
            batches = file.iter_batches(int(taken[-1]) + 1, [group], wanted, use_threads=False)
            parts.append(next(batches).take(taken))
    return from_file(pa.Table.from_batches(parts), columns)


@lru_cache(maxsize=512)
def _footer(folder: Folder, name: str) -> tuple[pq.FileMetaData, set[str], NDArray[np.int64]]:
    """A file's metadata, its columns, and the row at which each group starts, then their total."""
    with folder.open(name) as source:
        file = pq.ParquetFile(source)
    sizes = [file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)]
    return file.metadata, set(file.schema_arrow.names), np.cumsum([0, *sizes])
