"""Reads JSON objects of no fixed format as the rows of a table."""

from collections.abc import Callable
from typing import Any

from ...core.post import RECORD_VERSION, Post
from ..batch import Batch, RowError
from ..reading import Reading
from .columns import candidates
from .layout import Layout
from .names import KNOWN, MARKS, OWN, Dialect, dialect_of, simple
from .sheets import cell_text

Flat = dict[str, Any]

_OWN_KEYS = frozenset(
    [
        *Post.__struct_fields__,
        *("original.text", "original.id", "original.author", "original.author_name"),
        *("language", "label", "score", "target"),
    ]
)
_MAX_SHAPES = 2_000


class FlatRecords:
    """Keeps a layout for each set of keys. `sample` gives records from which to work one out."""

    def __init__(self, reading: Reading, sample: Callable[[], list[Flat]]) -> None:
        self._reading, self._sample = reading, sample
        self._by_keys: dict[tuple[str, ...], tuple[list[str], Layout, Dialect]] = {}
        self._by_columns: dict[tuple[str, ...], Layout] = {}

    def add(self, record: Flat, batch: Batch) -> None:
        keys = tuple(record)
        columns, layout, dialect = self._by_keys.get(keys) or self._prepare(keys, record)
        if dialect is OWN:
            refuse_other_versions(record)
        text = record.get(columns[layout.fields["text"]])
        if not isinstance(text, str | int | float) and record.get("action") != "delete":
            raise RowError("no text")
        layout.add(_cells(record, columns), batch)

    def _prepare(self, keys: tuple[str, ...], record: Flat) -> tuple[list[str], Layout, Dialect]:
        if len(self._by_keys) >= _MAX_SHAPES:
            self._by_keys.clear()
            self._by_columns.clear()
        mapping = self._reading.options.mapping
        if record.get("action") == "delete" and "text" not in record:
            record = {**record, "text": ""}
        wanted = KNOWN | MARKS | set(map(simple, mapping.values()))
        known = [key for key in record if simple(key) in wanted]
        found = candidates(known, mapping)
        dialect = dialect_of(known)
        if not dialect.name and "text" in record and _OWN_KEYS.issuperset(known) and not mapping:
            dialect = OWN
        if not dialect.name and not mapping:
            refuse_other_versions(record)
        # Keys that nothing knows matter only if one of them may be the text or the time.
        columns = sorted(known) if "text" in found and "time" in found else list(record)
        if tuple(columns) not in self._by_columns:
            text = known[found["text"][0]] if "text" in found else None
            alike = [other for other in self._sample() if text is None or text in other]
            # A mapped key that this record lacks may be in others.
            extra = {key for other in alike for key in other if key in mapping.values()}
            columns = columns + sorted(extra.difference(columns))
            sample = [_cells(other, columns) for other in alike]
            self._by_columns[tuple(columns)] = Layout(columns, sample, dialect, self._reading)
        self._reading.findings.saw(dialect.name or "flat JSON")
        self._by_keys[keys] = columns, self._by_columns[tuple(columns)], dialect
        return self._by_keys[keys]


def _cells(record: Flat, columns: list[str]) -> list[str]:
    values = map(record.get, columns)
    return [*(value if type(value) is str else cell_text(value) for value in values), ""]


def refuse_other_versions(record: Flat) -> None:
    version = record.get("version")
    if version not in (None, RECORD_VERSION) and str(version).isdigit():
        if int(str(version)[:9]) != RECORD_VERSION:
            raise RowError(f"unknown record version: this Moodvane reads version {RECORD_VERSION}")
