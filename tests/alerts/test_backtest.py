import gzip
import io
import json
import sys
from datetime import UTC, datetime, timedelta

import msgspec
import openpyxl
import pytest
from made_up import post

from moodvane.analysis.rising_terms import rising_terms
from moodvane.cli.main import main
from moodvane.ingest.series import read_series

FIRST = datetime(2026, 3, 10)
ROWS = [
    (FIRST + timedelta(minutes=10 * n), 9000 if n == 500 else 990 + n * 37 % 50) for n in range(600)
]
SPIKE = "2026-03-13T11:20:00Z"


def table(header="timestamp,value", row="{0:%Y-%m-%d %H:%M:%S},{1}", rows=ROWS):
    return "\n".join([header, *(row.format(*cells) for cells in rows)]).lstrip("\n")


def backtest(capsys, *arguments):
    assert main(["backtest", "--json", *map(str, arguments)]) == 0
    return json.loads(capsys.readouterr().out)


def workbook():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in [("timestamp", "value"), *ROWS]:
        book.active.append(row)
    book.save(saved)
    return saved.getvalue()


SAVED = {
    "plain": table().encode(),
    "other names": table("day,tweets").encode(),
    "no header": table("").encode(),
    "title and empty rows": ("Mentions\n\n" + table().replace("\n", "\r\n,\r\n")).encode(),
    "German": table("Zeit;Anzahl", "{0:%d.%m.%Y %H:%M};{1},0").encode("cp1252"),
    "thousands": table("Timestamp,Value", '{0:%m/%d/%Y %I:%M %p},"{1:,}"').encode("utf-8-sig"),
    "Chinese": table("时间\t数量", "{0:%Y年%m月%d日 %H:%M}\t{1}").encode("utf-16"),
    "indexed and swapped": table(",value,timestamp", "7,{1}.0,{0:%Y-%m-%dT%H:%M:%S}Z").encode(),
    "newest first, overlapping": table(rows=ROWS[::-1] + ROWS[:90]).encode(),
    "Unix": table(
        rows=[(int(t.replace(tzinfo=UTC).timestamp()), n) for t, n in ROWS], row="{},{}"
    ).encode(),
    "gzip": gzip.compress(table().encode()),
    "workbook": workbook(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_series_reads_the_same_however_it_was_saved(form, tmp_path):
    (file := tmp_path / "counts").write_bytes(SAVED[form])
    times = [time.replace(tzinfo=UTC).timestamp() for time, _ in ROWS]
    assert read_series(file) == (times, [value for _, value in ROWS], 600)


def test_an_alert_has_the_time_of_its_row(tmp_path, capsys, monkeypatch):
    (file := tmp_path / "counts.csv").write_text(table())
    result = backtest(capsys, file)
    assert [(one["time"], one["kind"]) for one in result["alerts"]] == [(SPIKE, "volume")]
    assert result["by_sensitivity"] == {"low": 1, "normal": 1, "high": 1}

    (alert,) = backtest(capsys, file, "--timezone", "Asia/Shanghai")["alerts"]
    assert alert["time"] == "2026-03-13T03:20:00Z"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SAVED["plain"])))
    assert backtest(capsys, "-")["alerts"][0]["time"] == SPIKE


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (table() + "\nsoon,4", "line 602: can't read the time 'soon'"),
        (table() + "\n2026-04-01,-4", "line 602: '-4' is not a count"),
        (table() + "\n2026-04-01,many", "line 602: 'many' is not a count"),
        (table(row="{0:%d/%m/%Y %H:%M},{1}", rows=ROWS[:300]), "--date-order"),
        ("timestamp,value\n", "two rows or more"),
    ],
    ids=["time", "negative", "word", "date order", "empty"],
)
def test_a_bad_series_names_its_fault(text, said, tmp_path, capsys):
    (file := tmp_path / "counts.csv").write_text(text)
    assert main(["backtest", str(file)]) == 1
    assert said in capsys.readouterr().err


def test_posts_are_not_taken_for_a_series(tmp_path):
    (file := tmp_path / "posts.csv").write_text("time,count,text\n2026-01-01,3,a\n2026-01-02,1,b")
    assert read_series(file) is None
    file.write_text("time,text\n2026-01-01,2024\n2026-01-02,hello\n2026-01-03,bye")
    assert read_series(file) is None


def test_an_archive_is_backtested_and_nothing_is_left_behind(tmp_path, capsys, monkeypatch):
    def text(number):
        return "acme " + "".join(chr(97 + int(digit)) for digit in str(number))

    seconds = sorted([*range(0, 6 * 3600, 30), *range(4 * 3600, 4 * 3600 + 600, 2)])
    lines = msgspec.json.Encoder().encode_lines(
        [post(n, s, text(n)) for n, s in enumerate(seconds)]
    )
    (tmp_path / "posts.jsonl").write_bytes(lines)
    monkeypatch.chdir(tmp_path)
    result = backtest(capsys, "posts.jsonl", "--topic", "shop=acme", "--topic", "none=zorp")
    assert [(one["topic"], one["time"]) for one in result["alerts"]] == [
        ("shop", "2020-09-14T04:01:00Z")
    ]
    assert result["by_sensitivity"] == {"low": 1, "normal": 1, "high": 1}
    assert [path.name for path in tmp_path.iterdir()] == ["posts.jsonl"]


def test_terms_are_those_that_rose():
    before = ["the acme phone is here", "新手机到了"] * 50
    now = before[:20] + ["The acme BATTERY is hot!!! 42", "电池爆炸了"] * 10
    assert {term for term, _, _ in rising_terms(now, before, 9)} == {
        "battery",
        "hot",
        "电池",
        "爆炸",
    }
    assert rising_terms(before, before, 9) == []
    assert rising_terms(now, [], 1) == [("acme", 20, 0)]
