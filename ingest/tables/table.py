"""Finds a table's header among its first rows, and reads the rows below it."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from ..batch import Batch, NotPosts, Rejected, RowError
from ..formats.times import CTIME
from ..reading import ReadState
from .align_row import Aligner
from .columns import Row, candidates
from .detect_times import UnclearDates
from .dialects import SENTIMENT140, dialect_of
from .layout import Layout
from .row_reader import RowReader

# A row with its line number. One that couldn't be cut into cells comes already rejected.
Numbered = tuple[int, Row | Rejected]

HEADER_ROWS = 50
SAMPLE_ROWS = 1_000
_PATIENT_ROWS = 200_000
_BATCH_ROWS = 2_000
# Fewer rows are held at once where they are long.
_BATCH_CHARACTERS, _PATIENT_CHARACTERS = 8_000_000, 60_000_000
_FORMULA = re.compile(r"[\t\n]|\s*[=+\-@＝＋－＠]")


def header_merit(row: Row, mapping: dict[str, str]) -> int:
    """How many fields a row names, if the text is one of them."""
    # A column's number is no sign of a header.
    found = candidates(row, {field: name for field, name in mapping.items() if not name.isdigit()})
    return len({indexes[0] for indexes in found.values()}) if "text" in found else 0


def _find_header(rows: list[Row], mapping: dict[str, str]) -> tuple[Row, int]:
    """The columns' names, and how many rows stand above the first post."""
    merits: list[int] = []
    for row in rows:
        merits.append(header_merit(row, mapping))
        # No title, and no post, names so many fields, or names two above a row as wide.
        if merits[-1] > 2 or (merits[-2:] == [2, 0] and len(row) == len(rows[len(merits) - 2])):
            break
    widths = [sum(1 for cell in row if cell.strip()) for row in rows]
    best = merits.index(max(merits))
    # A post that is the one word "text" makes no header.
    if merits[best] > 1 or (merits[best] and widths[best] > max(widths[:best], default=0)):
        return rows[best], best + 1
    if any(len(row) > 5 and row[0] in ("0", "2", "4") and CTIME.match(row[2]) for row in rows):
        return SENTIMENT140.marks.split(), next(i for i, row in enumerate(rows) if len(row) > 5)
    widest = widths.index(max(widths))
    if mapping.get("text", "").isdigit() and not _names_a_time(rows[widest]):
        return [str(number + 1) for number in range(len(rows[widest]))], 0
    header = next(index for index, width in enumerate(widths) if 2 * width > max(widths) - 1)
    return rows[header], header + 1


def _names_a_time(row: Row) -> bool:
    return "time" in candidates(row, {})


class Table:
    """Reads rows by the header that it finds among the first of them."""

    def __init__(self, head: list[Numbered], reading: ReadState, separator: str = ",") -> None:
        self._reading, self._separator = reading, separator
        rows = [row for _, row in head if isinstance(row, list)]
        if not rows:
            raise NotPosts("no rows can be read")
        columns, above = _find_header(rows[:HEADER_ROWS], reading.options.mapping)
        lines = [line for line, row in head if isinstance(row, list)]
        self.header_line = lines[above - 1] if above else 0
        # Where the last batch had a header with other columns, or 0.
        self.new_header_line = 0
        self._use(columns, rows[above:])

    def _use(self, columns: Row, rows: list[Row]) -> None:
        self._columns = [column.strip("\ufeff \t") for column in columns]
        self.width = width = len(columns)
        found = candidates(columns, self._reading.options.mapping)
        fields = {"text": 0} | {field: indexes[0] for field, indexes in found.items()}
        self._text = fields["text"]
        rows = [row for row in rows if not self._is_filler(row)]
        self._aligner = Aligner(width, rows[:100], fields, self._separator)
        sample = [[*(row if len(row) == width else self._aligner.fit(row)[0]), ""] for row in rows]
        dialect, findings = dialect_of(columns), self._reading.findings
        layout = Layout(self._columns, sample, dialect, self._reading)
        self._reader = RowReader(layout, self._reading)
        self._guarded = dialect.own and "Parquet" not in findings.formats
        if dialect.name:
            findings.saw(dialect.name)

    def _is_filler(self, row: Row) -> bool:
        """Whether a row is empty, or the header again."""
        text = row[self._text].strip("\ufeff \t") if len(row) == self.width else ""
        if text:
            return text == self._columns[self._text] and row[-1].strip() == self._columns[-1]
        return not any(map(str.strip, row))

    def batch(self, rows: list[Numbered]) -> Batch:
        batch, name, self.new_header_line = Batch(), self._reading.findings.name, 0
        for index, (line, row) in enumerate(rows):
            if isinstance(row, Rejected):
                batch.rejected.append(row)
            elif self._is_filler(row) or (len(row) != self.width and self._restart(rows, index)):
                batch.ignored += 1
            else:
                cells = row if len(row) == self.width else self._fit(row, line)
                try:
                    self._reader.add(
                        [*(map(_unguard, cells) if self._guarded else cells), ""], batch
                    )
                except RowError as error:
                    if self._restart(rows, index):
                        batch.ignored += 1
                    else:
                        raw = self._separator.join(row)
                        batch.rejected.append(Rejected(f"{name}:{line}", str(error), raw))
        return batch

    def _fit(self, row: Row, line: int) -> Row:
        cells, dropped = self._aligner.fit(row)
        if filled := [cell for cell in dropped if cell.strip()]:
            findings = self._reading.findings
            findings.dropped_cells += len(filled)
            place = f"{findings.name}:{line} ({filled[0][:30]!r})"
            findings.first_dropped = findings.first_dropped or place
        return cells

    def _restart(self, rows: list[Numbered], index: int) -> bool:
        """Takes up the columns of a later run of the crawler, if this row is their header."""
        row = rows[index][1]
        if isinstance(row, Rejected) or any(cell[:1].isdigit() for cell in row):
            return False
        if header_merit(row, self._reading.options.mapping) < 2:
            return False
        below = (cells for _, cells in rows[index + 1 : index + 200] if isinstance(cells, list))
        self._use(row, list(below))
        self.new_header_line = rows[index][0]
        return True


def _unguard(cell: str) -> str:
    """A cell of our own export, without the marks that keep a spreadsheet from altering it."""
    if cell[:1] == "'" and _FORMULA.match(cell, 1):
        return cell[1:]
    return cell[:-1] if cell[-1:] == "\t" and cell[-2:-1].isdigit() else cell


def _take(rows: Iterator[Numbered], count: int, characters: int) -> list[Numbered]:
    taken = []
    for numbered in islice(rows, count):
        taken.append(numbered)
        row = numbered[1]
        characters -= len(row.raw) if isinstance(row, Rejected) else len("".join(row)) + len(row)
        if characters < 0:
            break
    return taken


def open_table(
    rows: Iterator[Numbered], reading: ReadState, separator: str
) -> tuple[Table | None, list[Numbered]]:
    """The table that these rows begin, if there are any, and the rows that it took to tell."""
    head = _take(rows, SAMPLE_ROWS, _BATCH_CHARACTERS)
    try:
        return Table(head, reading, separator) if head else None, head
    except UnclearDates:
        # A sorted file may spend its first rows on one day.
        head += _take(rows, _PATIENT_ROWS, _PATIENT_CHARACTERS)
        return Table(head, reading, separator), head


def table_batches(rows: Iterator[Numbered], reading: ReadState, separator: str) -> Iterator[Batch]:
    table, head = open_table(rows, reading, separator)
    if table:
        rows = chain([numbered for numbered in head if numbered[0] > table.header_line], rows)
        while block := _take(rows, _BATCH_ROWS, _BATCH_CHARACTERS):
            yield table.batch(block)
