"""Says what a user should know of how files were read."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence

from .options import ReadOptions
from .reading import Findings

_SHOWN = 5


def map_option(field: str, column: str) -> str:
    """The --map option for a column, as it would be typed."""
    return f"--map {field}={column if column.isidentifier() else shlex.quote(column)}"


def notes(files: Sequence[Findings], options: ReadOptions) -> list[str]:
    return [*_zones(files, options), *_columns(files), *_repairs(files), *_passed_over(files)]


def _zones(files: Sequence[Findings], options: ReadOptions) -> Iterator[str]:
    for zone, count in Counter(found.zone for found in files if found.zone).items():
        share = f" ({count} of {len(files)} files)" if len(files) > 1 else ""
        advice = "." if options.timezone else "; --timezone changes that."
        yield f"Times with no zone were read in {zone}{share}{advice}"


def _columns(files: Sequence[Findings]) -> Iterator[str]:
    told = {column: field for found in files for column, field in found.told_by_values.items()}
    if told:
        pairs = ", ".join(f"{column!r} as {field}" for column, field in told.items())
        yield f"Going by their values, these columns were read: {pairs}. --map changes that."
    unused: dict[tuple[tuple[str, str], ...], list[str]] = {}
    for found in files:
        if found.unused:
            unused.setdefault(tuple(sorted(found.unused.items())), []).append(found.name)
    for columns, names in unused.items():
        options = ", ".join(f"{name!r} ({map_option(field, name)})" for name, field in columns)
        yield f"Columns left unused in {_some(names, 1)}, with what each may be: {options}"
    absent = Counter(column for found in files for column in found.absent)
    for column, count in absent.items():
        yield f"{count:,} of {len(files):,} files have no column {column!r}, which was mapped."


def _repairs(files: Sequence[Findings]) -> Iterator[str]:
    if ids := sum(found.damaged_ids for found in files):
        yield (
            f"{ids:,} damaged ids were dropped (a spreadsheet rounded them, or they are row "
            "numbers that start again): such posts are told apart by author, time and text, and "
            "such links are not followed."
        )
    if cells := sum(found.dropped_cells for found in files):
        first = next(found.first_dropped for found in files if found.dropped_cells)
        yield f"{cells:,} cells were dropped from rows wider than their header, first at {first}."
    if characters := sum(found.damaged_characters for found in files):
        yield f"{characters:,} damaged characters were read as U+FFFD."


def _passed_over(files: Sequence[Findings]) -> Iterator[str]:
    names = [found.name for found in files if found.passed_over]
    names += [sheet for found in files for sheet in found.sheets_passed_over]
    if names:
        yield f"No posts were recognised in {_some(names, _SHOWN)}."


def _some(names: list[str], shown: int) -> str:
    more = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + more
