"""The rows of a Parquet file, with every cell as text."""

import os
from collections.abc import Iterator
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import ParquetFile

from ...core.errors import MoodvaneError
from ..limits import MAX_PARQUET_GROWTH, SMALL_PARQUET_BYTES
from .sheets import cell_text
from .table import Numbered

_BATCH_ROWS = 2_000
_BATCH_BYTES = 8_000_000


def parquet_rows(file: IO[bytes]) -> Iterator[Numbered]:
    """Reads the rows. Raises as soon as they have unpacked to more than the file's size allows."""
    allowed = max(SMALL_PARQUET_BYTES, MAX_PARQUET_GROWTH * file.seek(0, os.SEEK_END))
    number = unpacked = 0
    try:
        for block in _open(file, allowed).iter_batches(_BATCH_ROWS, use_threads=False):
            size = sum(map(_unpacked_size, block.columns))
            _check(unpacked := unpacked + size, allowed)
            table = pa.Table.from_batches([block]).flatten().flatten().flatten()
            if not number:
                yield 0, table.column_names
            step = max(1, len(table) * _BATCH_BYTES // (size + 1))
            for start in range(0, len(table), step):
                columns = (_values(column) for column in table.slice(start, step).columns)
                for row in zip(*columns, strict=True):
                    number += 1
                    yield number, list(map(cell_text, row))
    except (pa.ArrowException, MemoryError) as error:
        raise MoodvaneError(f"not a Parquet file that can be read: {error}") from None


def _open(file: IO[bytes], allowed: int) -> ParquetFile:
    """Checks what the file declares, and keeps a value that it repeats as one copy."""
    metadata = ParquetFile(file).metadata
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
    _check(sum(max(chunk.total_uncompressed_size, chunk.num_values) for chunk in chunks), allowed)
    shared = {chunk.path_in_schema for chunk in chunks if chunk.has_dictionary_page}
    return ParquetFile(file, metadata=metadata, read_dictionary=sorted(shared), buffer_size=1 << 20)


def _check(unpacked: int, allowed: int) -> None:
    if unpacked > allowed:
        raise MoodvaneError(
            f"it unpacks to more than {allowed:,} bytes, the limit for a Parquet file of its size: "
            "save it with fewer columns, or as CSV"
        )


def _unpacked_size(array: pa.Array) -> int:
    if pa.types.is_dictionary(array.type):
        return int(pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0)
    if pa.types.is_struct(array.type):
        return sum(map(_unpacked_size, array.flatten()))
    return _unpacked_size(array.values) if pa.types.is_nested(array.type) else int(array.nbytes)


def _values(column: pa.ChunkedArray) -> list[object]:
    shared = pa.types.is_dictionary(column.type)
    values: list[object] = (column.cast(column.type.value_type) if shared else column).to_pylist()
    return values
