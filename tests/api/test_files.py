import csv
import json
from datetime import UTC, datetime

import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from moodvane.api import files
from moodvane.api.files import inert, post_writer
from moodvane.core.errors import MoodvaneError
from moodvane.core.post import Original, ScoredPost

LONG_ID = "1571234567890123456"
WHEN = datetime(2026, 1, 2, 3, 4, 5, tzinfo=UTC)


def scored(text, **fields):
    scores = {"negative": 0.9, "neutral": 0.06, "positive": 0.04}
    defaults = {"language": "zh", "label": "negative", "topics": ["退款", "b"], **scores}
    return ScoredPost(text, **{"id": LONG_ID, "created_at": WHEN, **defaults, **fields})


def written(path, *batches):
    with post_writer(path) as write:
        for batch in batches:
            write(batch)
    return path


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_csv_is_readable_whole_and_inert_in_excel(tmp_path):
    post = scored(
        '=HYPERLINK("x")',
        author_name="@SUM(1)",
        topics=["-1+1"],
        original=Original('退款😡, "再也"\n不买', id="007"),
    )
    path = written(tmp_path / "posts.CSV", [post])
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    (row,) = csv_rows(path)
    assert row["text"] == '\'=HYPERLINK("x")'
    assert (row["author_name"], row["topics"]) == ("'@SUM(1)", "'-1+1")
    assert (row["id"], row["original_id"]) == (LONG_ID + "\t", "007\t")
    assert row["original_text"] == '退款😡, "再也"\n不买'
    assert (row["created_at"], row["negative"]) == ("2026-01-02T03:04:05+00:00", "0.9")


@pytest.mark.parametrize("text", ["1e5", "4.91E+15", "2020-1-2", "1/2", "12:30", "3.10"])
def test_text_that_looks_like_a_number_or_date_stays_text(text):
    assert inert(text) == text + "\t"


@pytest.mark.parametrize("text", ["42", "a=b", "2 for 1", "你好", ""])
def test_other_text_is_left_alone(text):
    assert inert(text) == text


@given(st.text(" \t\r\n=+-@＝＠a1"))
def test_no_cell_starts_like_a_formula(text):
    cell = inert(text)
    assert text in cell
    assert not cell.startswith(("\t", "\r"))
    assert not cell.lstrip().startswith(tuple("=+-@＝＠"))


def test_every_format_holds_every_row_in_order(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "PARQUET_GROUP", 4)
    unscored = scored("", label=None, negative=None, neutral=None, positive=None, topics=[])
    batches = [[scored(f"帖 {i}"), scored(f"post {i}")] for i in range(5)] + [[], [unscored]]
    expected = [(post.text, post.label) for batch in batches for post in batch]

    lines = written(tmp_path / "a.jsonl", *batches).read_bytes().splitlines()
    assert [(row["text"], row["label"]) for row in map(json.loads, lines)] == expected
    rows = csv_rows(written(tmp_path / "a.csv", *batches))
    assert [(row["text"], row["label"] or None) for row in rows] == expected
    parquet = pq.ParquetFile(written(tmp_path / "a.parquet", *batches))
    rows = parquet.read().to_pylist()
    assert [(row["text"], row["label"]) for row in rows] == expected
    assert (rows[0]["id"], rows[0]["created_at"]) == (LONG_ID, WHEN)
    assert rows[0]["topics"] == ["退款", "b"]
    assert parquet.num_row_groups == 3


def test_no_rows_give_a_file_that_opens(tmp_path):
    assert "text" in pq.read_table(written(tmp_path / "a.parquet")).column_names
    assert written(tmp_path / "a.csv").read_text("utf-8-sig").startswith("text,id,")


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet"])
def test_an_interrupted_export_leaves_the_old_file(tmp_path, name):
    (tmp_path / name).write_text("old")
    with pytest.raises(KeyboardInterrupt), post_writer(tmp_path / name) as write:
        write([scored("new")])
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "old")]


def test_an_unknown_suffix_or_a_folder_is_refused_before_any_work(tmp_path):
    with pytest.raises(MoodvaneError, match=r"\.jsonl, \.csv or \.parquet"):
        post_writer(tmp_path / "a.xlsx").__enter__()
    (tmp_path / "a.csv").mkdir()
    with pytest.raises(MoodvaneError, match="is a folder"):
        post_writer(tmp_path / "a.csv").__enter__()
