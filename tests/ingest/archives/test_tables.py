"""A table as people really save it gives the same posts as a clean one."""

import csv
import io
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from moodvane.core.errors import MoodvaneError
from moodvane.core.post import post_key
from moodvane.ingest.formats.numbers import count
from moodvane.ingest.labelled import read_labelled
from moodvane.ingest.options import ReadOptions

HEADER = ["微博id", "用户昵称", "微博正文", "发布时间", "点赞数"]
ROWS = [
    [
        f"44620000000000{n + 11}",
        f"用户{n}",
        f"第{n}条，服务太差了, 真的",
        f"2023-03-04 09:1{n}",
        str(n),
    ]
    for n in range(6)
]


def text_of(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


CLEAN = text_of([HEADER, *ROWS])
SAVED = {
    **{name: CLEAN.encode(name) for name in ("gbk", "utf-8-sig", "utf-16", "utf-16-le")},
    "old Mac": CLEAN.replace("\r\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "semicolons": "sep=;\n" + text_of([HEADER, *ROWS], delimiter=";"),
    "tabs": text_of([HEADER, *ROWS], delimiter="\t"),
    "spaces": CLEAN.replace(",", ", ").replace(",  ", ", "),
    "a tab after each id": [HEADER, *([f"{row[0]}\t", *row[1:]] for row in ROWS)],
    "grouped digits": [HEADER, *([f"{int(row[0]):,}", *row[1:]] for row in ROWS)],
    "title": [["导出结果"], [], ["关键词", "服务"], HEADER, *ROWS],
    "empty rows": [HEADER, *ROWS[:2], [], [""] * 5, *ROWS[2:]],
    "other order": [row[::-1] for row in (HEADER, *ROWS)],
    "header again": [HEADER, *ROWS[:3], ["\ufeff微博id", *HEADER[1:]], *ROWS[3:]],
    "reordered header": [HEADER, *ROWS[:3], *(row[::-1] for row in (HEADER, *ROWS[3:]))],
    "wider header": [HEADER, *ROWS[:3], ["性别", *HEADER], *(["女", *row] for row in ROWS[3:])],
    "cells before": [HEADER, *ROWS[:3], *(["12345", "女", *row] for row in ROWS[3:])],
    "cells before in all": [HEADER, *(["12345", "女", *row] for row in ROWS)],
    "cells after": [HEADER, *ROWS[:3], *([*row, "手机", "7"] for row in ROWS[3:])],
    "cells within": [
        HEADER,
        *ROWS[:3],
        *([*row[:3], "http://a/b", "", *row[3:]] for row in ROWS[3:]),
    ],
    "cells missing": [
        [*HEADER[:3], "图片", *HEADER[3:]],
        [*ROWS[0][:3], "", *ROWS[0][3:]],
        *ROWS[1:],
    ],
    "commas not quoted": CLEAN.replace('"', ""),
}


@pytest.mark.parametrize("name", SAVED)
def test_same_as_clean(read, name):
    found = read("p.csv", SAVED[name])
    assert found.posts == read("p.csv", CLEAN).posts and not found.rejected
    assert found.texts == [row[2] for row in ROWS]


def test_workbook_with_date_cells_and_a_sheet_of_notes(read):
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    workbook.active.append(["说明"])
    sheet = workbook.create_sheet("数据")
    for row in [HEADER, *([*r[:3], datetime.fromisoformat(r[3]), int(r[4])] for r in ROWS)]:
        sheet.append(row)
    workbook.save(file)
    assert read("p.xlsx", file.getvalue()).posts == read("p.csv", CLEAN).posts
    with pytest.raises(MoodvaneError, match=r"no sheet.*数据"):
        read("p.xlsx", file.getvalue(), sheet="other")


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_a_few_damaged_bytes(read, encoding):
    rows = [text_of([row]).encode(encoding) for row in (HEADER, *ROWS * 200)]
    for line in (150, 900):
        rows[line] = rows[line].replace("服务".encode(encoding), b"\xff\xff")
    found = read("p.csv", b"".join(rows))
    assert len(found.posts) == 1200 and sum("服务太差了" in text for text in found.texts) == 1198
    assert "damaged characters" in found.notes

    rows[1] = rows[150]
    with pytest.raises(MoodvaneError, match="--encoding"):
        read("p.csv", b"".join(rows))
    assert len(read("p.csv", b"".join(rows), encoding=encoding).posts) == 1200


def test_western_text_is_read_or_refused_but_not_garbled(read):
    plain = "text,date\n" + "the service here is always good,2024-05-01\n" * 200
    assert (
        read("p.csv", (plain + "a “nice” café,2024-05-01\n").encode("cp1252")).texts[-1]
        == "a “nice” café"
    )
    damaged = plain.encode().replace(b"here", b"caf\xe9", 1) + "lovely 💓,2024-05-01\n".encode() * 9
    with pytest.raises(MoodvaneError, match="--encoding"):
        read("p.csv", damaged)


@pytest.mark.parametrize("cut", ['44620,安,"一句\n没写', "44620,安"])
def test_a_cut_last_row_is_rejected_with_its_number(read, cut):
    found = read("p.csv", CLEAN + cut)
    [row] = found.rejected
    assert (len(found.posts), row.place[-7:], row.raw) == (6, "p.csv:8", cut)


def test_a_shifted_row_whose_text_looks_like_another_column(read):
    texts = ["1月22日见", "http://t.cn/a", "666"]
    shifted = [["12345", "女", ROWS[0][0], text, *ROWS[0][3:]] for text in texts]
    found = read("p.csv", [*([row[0], *row[2:]] for row in (HEADER, *ROWS)), *shifted])
    assert found.texts[6:] == texts


def test_a_stray_quote_costs_no_row(read):
    texts = ['"so it begins', "plain", '"quoted" at first', 'and "within"', '"open again', "last"]
    found = read("p.tsv", "text\ttime\n" + "".join(f"{text}\t2024-05-01 09:30\n" for text in texts))
    assert found.texts == texts


@pytest.mark.parametrize("damaged", ["4.91E+15", "4912345678901230"])
def test_destroyed_ids_merge_no_posts_and_link_none(read, damaged):
    rows = [[damaged, text, "2023-06-13 10:00", damaged] for text in ("甲", "乙", "甲")]
    found = read("p.csv", [["id", "微博正文", "发布时间", "retweet_id"], *rows])
    assert len({post_key(post) for post in found.posts}) == 2
    assert {post.parent_id for post in found.posts} == {""}
    assert "damaged ids" in found.notes


def test_a_whole_id_may_end_in_zero(read):
    rows = [["4912345678901230", *ROWS[0][1:]], *ROWS[1:]]
    assert read("p.csv", [HEADER, *rows]).posts[0].id == "4912345678901230"


def test_a_destroyed_id_is_recovered_from_its_link(read):
    rows = [
        ["id", "text", "time", "url"],
        ["1.57E+18", "hi", "2022-09-17 20:00", "https://x.com/a/status/1571234567890123456"],
    ]
    assert read("p.csv", rows).posts[0].id == "1571234567890123456"


@pytest.mark.parametrize("parent", [1.5712345678901234e18, "1.5712345678901234e+18"])
def test_a_float_makes_no_false_link(read, parent):
    record = {"id": "1", "text": "hi", "created_at": "2024-05-01T09:30:00Z", "parent_id": parent}
    for found in (read("p.jsonl", [record] * 2), read("p.csv", [record, record.values()])):
        assert {post.parent_id for post in found.posts} == {""}


def test_overlapping_crawls_give_one_post(read):
    for post_id in ("4462000000000011", "4.46E+15"):
        rows = [[post_id, "安", "好", f"2020-01-17 09:10:{second}", "0"] for second in (10, 14)]
        assert len({post_key(post) for post in read("p.csv", [HEADER, *rows]).posts}) == 1


def test_row_numbers_that_start_again_merge_no_posts(save, read_paths):
    files = [
        save("p.csv", [["id", "text", "time"], [1, text, "2024-05-01 09:30"]]) for text in "aba"
    ]
    assert len({post_key(post) for post in read_paths(*files).posts}) == 2


def test_the_id_of_the_post_commented_on_is_not_the_comment_s(read):
    rows = [["4462000000000011", text, "2020-01-17 09:10"] for text in "甲乙"]
    posts = read("p.csv", [["微博id", "评论内容", "评论时间"], *rows]).posts
    assert [(post.id, post.parent_id) for post in posts] == [("", "4462000000000011")] * 2


def test_unknown_columns_get_a_message_that_shows_the_map(read):
    rows = [
        ["who", "said", "评论", "when"],
        *[["ann", "a fine day out", 3, "2024-05-01 09:30"]] * 3,
    ]
    with pytest.raises(MoodvaneError, match=r"(?s)--map text=said.*'who': 'ann'"):
        read("p.csv", rows)
    [post, *_] = read("p.csv", rows, mapping={"text": "said", "author": "WHO"}).posts
    assert (post.text, post.author, post.replies) == ("a fine day out", "ann", 3)
    assert read("p.csv", rows[1:], mapping={"text": "2"}).texts == ["a fine day out"] * 3
    with pytest.raises(MoodvaneError, match="no column 'sayd'"):
        read("p.csv", rows, mapping={"text": "sayd"})
    with pytest.raises(MoodvaneError, match="no field 'txet'"):
        read("p.csv", rows, mapping={"txet": "said"})


def test_map_reaches_into_json_and_allows_absent_keys(read):
    records = [{"m": {"said": "hi"}, "t": "2024-05-01 09:30"}] * 2
    records[1] = {**records[0], "by": "ann"}
    found = read("p.jsonl", records, mapping={"text": "m.said", "author": "by"})
    assert [(post.text, post.author) for post in found.posts] == [("hi", ""), ("hi", "ann")]
    with pytest.raises(MoodvaneError, match="no column 'bye'"):
        read("p.jsonl", records, mapping={"text": "m.said", "author": "bye"})


def test_counts():
    written = [
        "1,234",
        "1 234",
        "1.2万",
        "100万+",
        "3.5K",
        "12.0",
        "1.2E+03",
        "赞[12]",
        "赞",
        "#DIV/0!",
    ]
    assert list(map(count, written)) == [1234, 1234, 12000, 10**6, 3500, 12, 1200, 12, 0, 0]


def test_labelled_rows_keep_their_order_and_need_no_time(save):
    rows = [
        ["文本", "情感倾向", "时间"],
        ["好", 1.0, "01月05日"],
        ["背景", None, None],
        ["差", -1, "?"],
    ]
    found = read_labelled([save("l.xlsx", rows)]).rows
    assert [(row.post.text, row.label) for row in found] == [
        ("好", "1"),
        ("背景", ""),
        ("差", "-1"),
    ]
    [row] = read_labelled([save("l.jsonl", [{"text": "up", "score": 0.5, "target": "Acme"}])]).rows
    assert (row.score, row.target) == (0.5, "Acme")
    unnamed = save("l.csv", [["text", "mood"], ["good", "pos"]])
    with pytest.raises(MoodvaneError, match=r"--map label=COLUMN.*'mood'"):
        read_labelled([unnamed])
    assert read_labelled([unnamed], ReadOptions({"label": "mood"})).rows[0].label == "pos"


@given(
    st.lists(st.text('ab ,;"\t\n好', min_size=1).map(lambda text: f"x{text}x"), min_size=1),
    st.sampled_from(",;\t"),
)
def test_any_text_survives_csv(read, texts, separator):
    rows = [["time", "text", "likes"], *(["2024-05-01 09:30", text, 1] for text in texts)]
    assert read("p.csv", text_of(rows, delimiter=separator), encoding="utf-8").texts == texts


@pytest.mark.parametrize("name", ["p.csv", "p.jsonl"])
def test_an_author_s_repeat_is_another_post_unless_it_is_seconds_apart(read, name):
    times = ["10:00:58", "10:01:02", "12:00:58", "12:01:02", "13:00:00"]
    records = [{"text": "win", "author": "ann", "created_at": f"2024-05-01T{t}Z"} for t in times]
    rows = records if name.endswith("jsonl") else [records[0], *map(dict.values, records)]
    keys = list(map(post_key, read(name, rows).posts))
    assert [keys.index(key) for key in keys] == [0, 0, 2, 2, 4]
