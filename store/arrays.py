"""Between a table's columns and numpy arrays."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

# Two numbers, such as a row and a series, are sorted or compared as one: first << HALF | second.
HALF = 32
LOW_HALF = (1 << HALF) - 1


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
