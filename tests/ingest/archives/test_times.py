import time
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moodvane.core.errors import MoodvaneError
from moodvane.ingest.formats.times import read_stamp

NOON = 1677902400  # 2023-03-04 04:00 UTC, which is noon in Beijing


def weibo_id(seconds):
    return (seconds - 515483463 << 22) + 4321


def x_id(seconds):
    return (seconds * 1000 - 1288834974657 << 22) + 4321


@pytest.mark.parametrize(
    "written",
    [
        *(
            "2023年03月04日 09:10",
            "2023年3月4日 星期六 上午9:10",
            "2023/3/4 9:10",
            "2023.03.04 09:10",
        ),
        *("2023-03-04T01:10:00Z", "2023-03-04 06:40:00 +0530", "2023-03-04 09:10:00 CST"),
        *("Sat Mar 04 09:10:00 +0800 2023", "Sat, 4 Mar 2023 01:10:00 GMT", "04.03.2023 09:10"),
        *("Mar 4, 2023 · 1:10 AM UTC", "9:10 AM - 4 Mar 2023", "２０２３－０３－０４ ０９：１０"),
        "Sat Mar 04 2023 09:10:00 GMT+0800 (China Standard Time)",
        *("1677892200", "1677892200000", "1677892200.0", "20230304091000", "44989.3819444444"),
    ],
)
def test_spellings(read, written):
    assert read("t.csv", [["微博正文", "发布时间"], ["好", written]]).times == [
        "2023-03-04 01:10:00"
    ]


@pytest.mark.parametrize(
    ("clock", "meant"),
    [
        *(("凌晨12:30", "4 00:30"), ("早上8:30", "4 08:30"), ("上午11:30", "4 11:30")),
        *(("中午11:30", "4 11:30"), ("中午12:30", "4 12:30"), ("中午1:30", "4 13:30")),
        *(("下午12:30", "4 12:30"), ("傍晚6点30分", "4 18:30"), ("晚上20:30", "4 20:30")),
        *(("深夜11:30", "4 23:30"), ("晚上12:30", "5 00:30"), ("12:30 AM", "4 00:30")),
    ],
)
def test_periods_of_the_day(clock, meant):
    assert f"{read_stamp(f'2023年3月4日 {clock}').moment:%d %H:%M}" == f"0{meant}"


@pytest.mark.parametrize(
    ("written", "seconds"),
    [
        ("03月04日 11:50", NOON - 600),
        ("3-4 11:50\n 来自陕西", NOON - 600),
        ("12月31日 12:00", NOON - 63 * 86400),
        ("今天 08:15", NOON - 13500),
        ("昨天 12:00", NOON - 86400),
        ("35秒前", NOON - 35),
        ("5分钟前", NOON - 300),
        ("刚刚", NOON),
    ],
)
def test_a_partial_time_is_settled_by_the_id_or_the_crawl_time(read, written, seconds):
    meant = [time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(seconds))]
    rows = [["微博正文", "发布时间"], ["好", written]]
    assert read("t.csv", rows, crawled_at="2023-03-04 12:00").times == meant
    assert read("t.csv", [[*rows[0], "crawl_time"], [*rows[1], NOON]]).times == meant
    assert read("t.csv", [[*rows[0], "id"], [*rows[1], weibo_id(seconds)]]).times == meant
    with pytest.raises(MoodvaneError, match="--crawled-at"):
        read("t.csv", rows)


def test_a_rounded_id_settles_the_year_but_not_the_day(read):
    rows = [["微博id", "微博正文", "发布时间"], ["4.46E+15", "甲", "01月01日 23:50"]]
    found = read(
        "t.csv", [*rows, ["4.46E+15", "乙", "12月31日 23:50"], ["4.46E+15", "丙", "今天 08:15"]]
    )
    assert found.times == ["2020-01-01 15:50:00", "2019-12-31 15:50:00"]
    assert "--crawled-at" in found.rejected[0].reason


def test_no_zone_means_beijing_for_weibo_and_utc_otherwise_on_any_host(read, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "America/New_York")
        time.tzset()
        chinese = read("t.csv", [["text", "time"], ["服务太差", "2020-01-20 01:48"]])
        english = read("t.csv", [["text", "time"], ["poor", "2020-01-20 01:48"]])
    time.tzset()
    assert chinese.times == ["2020-01-19 17:48:00"] and "Beijing" in chinese.notes
    assert english.times == ["2020-01-20 01:48:00"] and "UTC" in english.notes


def test_timezone_option(read):
    rows = [["text", "time"], ["a", "2020-07-01 12:00"], ["b", "2020-07-01 12:00:00+00:00"]]
    found = read("t.csv", rows, timezone="Europe/London")
    assert found.times == ["2020-07-01 11:00:00", "2020-07-01 12:00:00"]
    with pytest.raises(MoodvaneError, match="unknown zone"):
        read("t.csv", rows, timezone="Mars/Base")


def test_the_ids_show_a_wrong_or_missing_zone(read):
    minutes = range(3)
    meant = [f"2023-03-04 04:0{minute}:00" for minute in minutes]
    local = [[x_id(NOON + 60 * m), "hi", f"2023-03-03 23:0{m}:00"] for m in minutes]
    assert read("t.csv", [["id", "text", "date"], *local]).times == meant
    ahead = [[weibo_id(NOON + 60 * m), "好", NOON + 60 * m + 8 * 3600] for m in minutes]
    assert read("t.csv", [["note_id", "content", "create_time"], *ahead]).times == meant


def test_an_unknown_zone_is_not_guessed(read):
    with pytest.raises(MoodvaneError, match="--timezone"):
        read("t.csv", [["text", "time"], ["hi", "2023-03-04 09:10:00 IST"]])


def test_day_and_month(read):
    rows = [["text", "date"], ["a", "01/02/2024 10:00"]]
    with pytest.raises(MoodvaneError, match="--date-order"):
        read("t.csv", rows)
    assert read("t.csv", rows, date_order="mdy").times == ["2024-01-02 10:00:00"]
    settled_late = [rows[0], *[rows[1]] * 1500, ["b", "13/02/2024 10:00"]]
    assert read("t.csv", settled_late).times[0] == "2024-02-01 10:00:00"
    new_year = [rows[0], *[["a", "01/01/2024 10:00"]] * 1500, rows[1]]
    assert "--date-order" in read("t.csv", new_year).rejected[0].reason


def test_a_date_alone_is_flagged(read):
    for written in ("2024-05-01", "2024/5/1", "2024-05-01 00:00:00"):
        posts = read("t.csv", [["text", "date"], *[["hi", written]] * 30]).posts
        assert [post.date_only for post in posts] == [True] * 30
    assert read("t.jsonl", [{"text": "hi", "created_at": "2024-05-01"}]).posts[0].date_only


def test_date_cells(read):
    rows = [["text", "time"], ["a", datetime(2024, 5, 1, 9, 30)], ["b", datetime(2024, 5, 2)]]
    found = read("t.xlsx", rows)
    assert found.times == ["2024-05-01 09:30:00", "2024-05-02 00:00:00"]
    assert not found.posts[1].date_only
    assert read("t.xlsx", [["text", "date"], ["a", date(2024, 5, 1)]]).posts[0].date_only


def test_date_and_time_in_two_columns(read):
    rows = [["日期", "时间", "内容"], ["2024-05-01", "9:30", "好"]]
    assert read("t.csv", rows).times == ["2024-05-01 01:30:00"]


def test_a_sole_column_of_dates_is_the_time(read):
    header, row = (
        ["user_username", "text", "n", "posted"],
        ["ann", "hi", 1700000000, "2024-05-01 09:30"],
    )
    found = read("t.csv", [header, row])
    assert (found.times, found.posts[0].author) == (["2024-05-01 09:30:00"], "ann")
    two = [[*header, "seen"], [*row, "2024-06-01 09:30"]]
    with pytest.raises(MoodvaneError, match=r"'posted' and 'seen'.*--map time=COLUMN"):
        read("t.csv", two)
    assert read("t.csv", two, mapping={"time": "seen"}).times == ["2024-06-01 09:30:00"]


@given(
    st.datetimes(datetime(2006, 1, 1), datetime(2040, 1, 1)),
    st.sampled_from(
        ["%Y/%m/%d %H:%M:%S", "%d %b %Y %I:%M:%S %p", "%Y年%m月%d日 %H时%M分%S秒", "%d.%m.%Y %X"]
    ),
)
def test_any_time_reads_back(moment, pattern):
    assert read_stamp(moment.strftime(pattern)).moment == moment.replace(microsecond=0, fold=0)


def test_unclear_dates_do_not_matter_beside_a_clear_time(read):
    rows = [["text", "created", "timestamp"], ["hi", NOON, "04/03/2023 12:00"]]
    assert read("t.csv", rows).times == ["2023-03-04 04:00:00"]
