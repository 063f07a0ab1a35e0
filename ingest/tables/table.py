"""Finds a table's header among its first rows, and reads the rows below it."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from ..batch import Batch, NotPosts, Rejected, RowError
from ..formats.times import api_time
from ..reading import Reading
from .columns import Row, candidates
from .layout import Layout
from .names import SENTIMENT140, dialect_of
from .ragged import Aligner
from .survey import UnclearDates

# A row with its line number. One that couldn't be cut into cells comes already rejected.
Numbered = tuple[int, Row | Rejected]

HEADER_ROWS = 50
SAMPLE_ROWS = 1_000
_PATIENT_ROWS = 200_000
_BATCH_ROWS = 2_000


def header_merit(row: Row, mapping: dict[str, str]) -> int:
    """How many fields a row names, if the text is one of them."""
    found = candidates(row, mapping)
    return len({indexes[0] for indexes in found.values()}) if "text" in found else 0


def _find_header(rows: list[Row], mapping: dict[str, str]) -> tuple[Row, int]:
    """The columns' names, and how many rows stand above the first post."""
    merits = [header_merit(row, mapping) for row in rows]
    widths = [sum(1 for cell in row if cell.strip()) for row in rows]
    best = merits.index(max(merits))
    # A post that is the one word "text" makes no header.
    if merits[best] > 1 or (merits[best] and widths[best] > max(widths[:best], default=0)):
        return rows[best], best + 1
    first = rows[0]
    if len(first) == 6 and first[0] in ("0", "2", "4") and api_time(first[2]):
        return SENTIMENT140.marks.split(), 0
    widest = widths.index(max(widths))
    if mapping.get("text", "").isdigit():
        return [str(number + 1) for number in range(len(rows[widest]))], 0
    header = next(index for index, width in enumerate(widths) if 2 * width > max(widths) - 1)
    return rows[header], header + 1


class Table:
    def __init__(self, head: list[Numbered], reading: Reading, separator: str = ",") -> None:
        self._reading, self._separator = reading, separator
        self._rows = [row for _, row in head if isinstance(row, list)]
        if not self._rows:
            raise NotPosts("no rows can be read")
        columns, above = _find_header(self._rows[:HEADER_ROWS], reading.options.mapping)
        lines = [line for line, row in head if isinstance(row, list)]
        self.header_line = lines[above - 1] if above else 0
        self._use(columns, self._rows[above:])

    def _use(self, columns: Row, rows: list[Row]) -> None:
        mapping = self._reading.options.mapping
        self._columns = [column.strip("\ufeff \t") for column in columns]
        width = len(columns)
        fields = {field: found[0] for field, found in candidates(columns, mapping).items()}
        self._text = fields.get("text", 0)
        rows = [row for row in rows if "".join(row).strip() and not self._is_header(row)]
        self._aligner = Aligner(width, rows, {"text": 0} | fields, self._separator)
        sample = [[*(row if len(row) == width else self._aligner.fit(row)), ""] for row in rows]
        dialect = dialect_of(columns)
        self._layout = Layout(self._columns, sample, dialect, self._reading)
        if dialect.name:
            self._reading.findings.saw(dialect.name)

    def _is_header(self, row: Row) -> bool:
        """Whether a row is the header again. Quick enough to ask of every row."""
        return len(row) == len(self._columns) and (
            row[self._text].strip("\ufeff \t") == self._columns[self._text]
            and row[-1].strip() == self._columns[-1]
        )

    def batches(self, rows: Iterable[Numbered]) -> Iterator[Batch]:
        rows = iter(rows)
        while block := list(islice(rows, _BATCH_ROWS)):
            batch = Batch()
            for index, (line, row) in enumerate(block):
                if isinstance(row, Rejected):
                    batch.rejected.append(row)
                elif self._is_header(row) or not any(map(str.strip, row)):
                    batch.ignored += 1
                elif self._is_new_header(row):
                    below = block[index + 1 : index + SAMPLE_ROWS]
                    self._use(row, [cells for _, cells in below if isinstance(cells, list)])
                    batch.ignored += 1
                else:
                    self._add(line, row, batch)
            yield batch

    def _is_new_header(self, row: Row) -> bool:
        """Whether another run, with other columns, starts here."""
        if not _mostly_names(row):
            return False
        return header_merit(row, self._reading.options.mapping) > 1

    def _add(self, line: int, row: Row, batch: Batch) -> None:
        cells = row if len(row) == len(self._columns) else self._aligner.fit(row)
        try:
            self._layout.add([*cells, ""], batch)
        except RowError as error:
            place = f"{self._reading.findings.name}:{line}"
            batch.rejected.append(Rejected(place, str(error), self._separator.join(row)))


def _mostly_names(row: Row) -> bool:
    """A cheap first test for a header: no cell of one starts with a digit, or is long."""
    return not any(cell[:1].isdigit() or len(cell) > 80 for cell in row)


def table_batches(rows: Iterator[Numbered], reading: Reading, separator: str) -> Iterator[Batch]:
    head = list(islice(rows, SAMPLE_ROWS))
    if not head:
        return
    try:
        table = Table(head, reading, separator)
    except UnclearDates:
        # A sorted file may spend its first rows on one day.
        head += islice(rows, _PATIENT_ROWS)
        table = Table(head, reading, separator)
    below = [numbered for numbered in head if numbered[0] > table.header_line]
    del head
    yield from table.batches(chain(below, rows))
