"""Turns rows into a DataFrame, with the columns and types of a Parquet export."""

from collections.abc import Iterable, Sequence
from typing import get_origin

import msgspec
import pandas as pd
import pyarrow as pa
from msgspec import Struct

from .files import arrow_table


def frame_of(
    batches: Iterable[Sequence[Struct]], row_type: type[Struct], zone: str = "UTC"
) -> pd.DataFrame:
    """Times are in `zone`. A count that is unknown is NaN, never zero."""
    tables = [arrow_table(rows, row_type) for rows in batches] or [arrow_table([], row_type)]
    table = pa.concat_tables(tables)
    frame = table.to_pandas()
    for name, kind in zip(table.column_names, table.schema.types, strict=True):
        if pa.types.is_timestamp(kind):
            frame[name] = frame[name].dt.tz_convert(zone)
        elif pa.types.is_list(kind):
            # Arrow would give arrays, which can't be compared with a list.
            frame[name] = pd.Series(table[name].to_pylist(), dtype=object)
    for field in msgspec.structs.fields(row_type):
        if get_origin(field.type) is dict:
            frame[field.name] = frame[field.name].map(msgspec.json.decode).astype(object)
    return frame
