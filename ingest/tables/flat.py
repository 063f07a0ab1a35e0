"""Reads JSON objects of no fixed format as the rows of a table."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from ...core.errors import MoodvaneError
from ...core.post import RECORD_VERSION, Post
from ..batch import Batch, RowError
from ..reading import ReadState
from .columns import candidates
from .dialects import DIALECT_NAMES, OWN, Dialect, dialect_of
from .layout import Layout
from .names import LABEL_FIELDS, NAMES, SUITS, simple
from .nesting import Flat
from .row_reader import RowReader
from .sheets import cell_text

Keys = tuple[Any, ...]

_OWN_KEYS = {
    *Post.__struct_fields__,
    "language",
    *(name for f in LABEL_FIELDS for name in NAMES[f]),
}
_OWN_KEYS |= {"original.text", "original.id", "original.author", "original.author_name"}
_OWN_PARTS = re.compile(
    r"(?:user|author|owner|account|poster|sender|from)\w*\.\w*(?:id|name|handle)\w*$", re.IGNORECASE
)
_MAX_SHAPES = 2_000
_MAX_UNKNOWN_KEYS = 200


class _Shape(NamedTuple):
    columns: list[str]
    reader: RowReader
    # It is, or may be, our own format.
    versioned: bool


class FlatRecords:
    """Keeps a layout for each set of keys. `sample` gives records from which to work one out."""

    def __init__(self, reading: ReadState, sample: Callable[[], list[Flat]]) -> None:
        self._reading, self._sample = reading, sample
        self._shapes: dict[Keys, _Shape] = {}
        # Records that differ only in keys that nothing reads share a layout.
        self._layouts: dict[Keys, tuple[list[str], RowReader]] = {}
        # Why the present sample gave no layout for these columns.
        self.misfits: dict[Keys, MoodvaneError] = {}

    def add(self, record: Flat, batch: Batch) -> None:
        if record.get("action") == "delete" and record.get("text") is None:
            record["text"] = ""
        # Its platform settles the zone of a record that has no sample around it.
        keys = (record.get("platform") == "weibo", *record)
        columns, reader, versioned = self._shapes.get(keys) or self._shape(keys, record)
        if versioned:
            _refuse_other_versions(record)
        layout = reader.layout
        if type(text := record.get(columns[layout.fields["text"]])) is not str:
            others = (columns[at] for at in (layout.texts.title, *layout.texts.others) if at >= 0)
            if not any(
                type(cell) in (str, int, float) for cell in (text, *map(record.get, others))
            ):
                raise RowError("no text")
        cells = [""] * (len(columns) + 1)
        for index in layout.read:
            value = record.get(columns[index])
            cells[index] = value if type(value) is str else cell_text(value)
        reader.add(cells, batch)

    def _shape(self, keys: Keys, record: Flat) -> _Shape:
        if len(self._shapes) + len(self.misfits) >= _MAX_SHAPES:
            self._shapes, self._layouts, self.misfits = {}, {}, {}
        mapping = self._reading.options.mapping
        mapped = {simple(column): column for column in mapping.values() if column}
        known = [
            k
            for k in record
            if (name := simple(k)) in SUITS or name in DIALECT_NAMES or name in mapped
        ]
        found = candidates(known, mapping)
        dialect = _dialect(known, mapping)
        if versioned := dialect.own or not (dialect.name or mapping):
            _refuse_other_versions(record)
        if keys[0] and not dialect.platform:
            dialect = dialect._replace(platform="weibo")
        # Where the text or the time has no known name, any key may hold it.
        columns = sorted(known) if "text" in found and "time" in found else list(record)
        text = known[found["text"][0]] if "text" in found else None
        # A mapped key may be in some records only. If it is in none at first, it is misspelt.
        first = self._sample() if mapped and not self._layouts else []
        seen = {simple(key): key for other in first for key in other} if first else mapped
        absent = (mapped.keys() & seen.keys()) - set(map(simple, columns))
        columns += sorted(seen[name] for name in absent) if text else []

        columns, reader = self._layout(columns, dialect, text)
        self._reading.findings.saw(dialect.name or "flat JSON")
        self._shapes[keys] = _Shape(columns, reader, versioned)
        return self._shapes[keys]

    def _layout(
        self, columns: list[str], dialect: Dialect, text: str | None
    ) -> tuple[list[str], RowReader]:
        key = (dialect, *columns) if text else ()
        if key not in self._layouts and key not in self.misfits:
            alike = [other for other in self._sample() if text is None or text in other]
            # Ids, parents and authors may be under names that only their values give away.
            columns = columns + ([] if dialect.own else _unknown_keys(alike, columns))
            sample = [_cells(other, columns) for other in alike]
            try:
                layout = Layout(columns, sample, dialect, self._reading)
                self._layouts[key] = columns, RowReader(layout, self._reading)
            except MoodvaneError as error:
                self.misfits[key] = error
        if key in self.misfits:
            raise RowError("no time that can be read" if text else "no text")
        return self._layouts[key]


def _dialect(known: list[str], mapping: dict[str, str]) -> Dialect:
    dialect = dialect_of(known)
    ours = "text" in known and (_OWN_KEYS.issuperset(known) or "action" in known)
    return OWN if ours and not dialect.name and mapping.keys() <= set(LABEL_FIELDS) else dialect


def _unknown_keys(sample: list[Flat], columns: list[str]) -> list[str]:
    """The keys of strings and numbers that no field goes by, but for those of other posts."""
    keys = dict.fromkeys(
        key for record in sample for key, value in record.items() if type(value) in (str, int)
    )
    unknown = (key for key in keys if simple(key) not in SUITS and key not in columns)
    own = (key for key in unknown if "." not in key or _OWN_PARTS.match(key))
    return list(own)[:_MAX_UNKNOWN_KEYS]


def _cells(record: Flat, columns: list[str]) -> list[str]:
    cells = [
        value if type(value) is str else cell_text(value) for value in map(record.get, columns)
    ]
    cells.append("")
    return cells


def _refuse_other_versions(record: Flat) -> None:
    version = cell_text(record.get("version"))
    if version.isdigit() and version != str(RECORD_VERSION):
        raise RowError(f"unknown record version: this Moodvane reads version {RECORD_VERSION}")
