"""Small files that would unpack past all memory are refused, and long rows are streamed."""

import io
import tracemalloc
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from moodvane.core.errors import MoodvaneError
from moodvane.ingest.archives import Archives
from moodvane.ingest.tables import workbook_size

ROWS = [["text", "date"], ["hi", "2024-05-01"]]


def test_a_stray_cell_far_away_is_refused_but_not_an_empty_one(read):
    workbook = openpyxl.Workbook()
    for row in ROWS:
        workbook.active.append(row)
    workbook.active["BZ1048576"].font = openpyxl.styles.Font(bold=True)
    workbook.save(file := io.BytesIO())
    assert read("p.xlsx", file.getvalue()).texts == ["hi"]
    workbook.active["BZ1048576"] = "x"
    workbook.save(file := io.BytesIO())
    with pytest.raises(MoodvaneError, match=r"81,788,928 cells.*stray cell"):
        read("p.xlsx", file.getvalue())


def test_one_long_text_in_many_cells_counts_each_time(read, monkeypatch):
    monkeypatch.setattr(workbook_size, "MAX_WORKBOOK_BYTES", 1_000_000)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("xl/workbook.xml", "")
        archive.writestr("xl/sharedStrings.xml", f"<si><t>a</t></si><si><t>{'a' * 30_000}</t></si>")
        archive.writestr("xl/worksheets/sheet1.xml", '<c r="A1" t="s"><v>1</v></c>' * 40)
    with pytest.raises(MoodvaneError, match="unpacks to more than"):
        read("p.xlsx", file.getvalue())


def test_repeated_rows_of_an_open_document_count(read):
    cell = '<table:table-cell table:number-columns-repeated="80" office:value="1"/>'
    row = f'<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>'
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("content.xml", f"<table:table>{row}</table:table>")
    with pytest.raises(MoodvaneError, match="80,000,000 cells"):
        read("p.ods", file.getvalue())


@pytest.mark.parametrize("nested", [False, True])
def test_a_parquet_file_that_repeats_a_long_text_is_refused(read, nested):
    texts = pa.DictionaryArray.from_arrays([0] * 2000, ["a" * 1_000_000])
    column = pa.ListArray.from_arrays(range(2001), texts) if nested else texts
    file = io.BytesIO()
    pq.write_table(pa.table({"text": column}), file, compression="zstd", store_schema=False)
    with pytest.raises(MoodvaneError, match="unpacks to more than"):
        read("p.parquet", file.getvalue())


def test_rows_of_megabytes_are_held_a_few_at_a_time(save):
    path = save("p.csv", "text,date\nhi,2024-05-01\n" + f"{'a' * 2_000_000},2024-05-01\n" * 60)
    tracemalloc.start()
    counts = [(len(batch.posts), len(batch.rejected)) for batch in Archives([path]).batches()]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert list(map(sum, zip(*counts, strict=True))) == [1, 60] and peak < 80_000_000
