import json
import tarfile
from collections import Counter

import pytest
from live_services import Files

from moodvane.core.post import post_key
from moodvane.core.source_status import SourceStatus
from moodvane.ingest.archives import Archives

HEADER = "id,created_at,text\n"


@pytest.fixture
def service_type():
    return Files


def row(number):
    return f"{number},2024-05-01T10:00:00Z,tea {number}\n"


def teas(*numbers):
    return [f"tea {number}" for number in numbers]


def polls(rig):
    seen = rig.status.heard_at
    rig.until(lambda: rig.status.heard_at > seen + 4)


def test_a_half_written_row_waits_and_none_is_read_twice(rig):
    with rig.running(), (rig.service.folder / "posts.csv").open("w") as file:
        print(HEADER + row(1) + '2,2024-05-01T10:00:00Z,"two\nli', end="", file=file, flush=True)
        rig.receives(teas(1))
        print('nes"\n' + row(3), end="", file=file, flush=True)
        rig.receives([*teas(1, 3), "two\nlines"])
    with rig.running():
        polls(rig)
    assert (len(rig.posts), rig.rejected) == (3, [])


def test_a_last_row_with_no_line_break_is_read_once_the_file_is_left_alone(rig):
    (rig.service.folder / "posts.csv").write_text(HEADER + row(1) + row(2).rstrip())
    with rig.running():
        polls(rig)
        assert rig.texts == teas(1)
        rig.timeline.skip(400 * 86_400)
        rig.receives(teas(1, 2))
        polls(rig)
    assert len(rig.posts) == 2


def test_a_rotated_file_is_read_to_its_end(rig):
    path = rig.service.path
    rig.service.table = f"[[sources.files]]\npath = '{path}'"
    texts = rig.service.publish(2)
    with rig.running():
        rig.receives(texts)
    texts += rig.service.publish(2)
    path.rename(path.with_suffix(".old"))
    texts += rig.service.publish(2)
    with rig.running():
        rig.receives(texts)
    assert len(rig.posts) == 6


@pytest.mark.parametrize("numbers", [(3,), (3, 4), (3, 1, 2)], ids=["shorter", "same", "longer"])
def test_a_rewritten_file_is_read_again(rig, numbers):
    path = rig.service.folder / "posts.csv"
    path.write_text(HEADER + row(1) + row(2))
    with rig.running():
        rig.receives(teas(1, 2))
        path.write_text(HEADER + "".join(map(row, numbers)))
        rig.receives(teas(*{1, 2, *numbers}))
    assert rig.rejected == []


def test_a_json_array_is_read_whenever_it_is_saved(rig):
    posts = [
        {"id": str(n), "created_at": "2024-05-01T10:00:00Z", "text": f"tea {n}"} for n in (1, 2)
    ]
    path = rig.service.folder / "posts.json"
    with rig.running():
        path.write_text(json.dumps(posts[:1], indent=1))
        rig.receives(teas(1))
        path.write_text(json.dumps(posts, indent=1))
        rig.receives(teas(1, 2))


def test_an_unreadable_file_is_reported_once_and_the_others_read(rig):
    (rig.service.folder / "prices.csv").write_text("low,high\n1,2\n")
    with rig.running():
        rig.receives(rig.service.publish(2))
        polls(rig)
    assert [(row.reason, row.place[-10:]) for row in rig.rejected] == [
        ("unreadable file", "prices.csv")
    ]


def test_it_says_when_nothing_is_there_and_waits(rig):
    rig.service.folder.rmdir()
    with rig.running(wait=False):
        rig.until(lambda: "there is nothing at" in rig.status.detail)
        rig.service.folder.mkdir()
        rig.receives(rig.service.publish(1))


def replayed(folder):
    return list(Archives([folder]).posts())


def test_row_numbers_that_start_again_give_what_replay_gives_across_restarts(rig):
    for day in (1, 2, 3):
        # The texts begin alike, and pairs of rows differ in nothing but their numbers.
        rows = (
            f"{n},2024-05-0{day}T10:00:00Z,the tea that I had today was {n // 2}\n"
            for n in range(1, 51)
        )
        (rig.service.folder / f"{day}.csv").write_text(HEADER + "".join(rows))
        with rig.running():
            rig.until(lambda day=day: len(rig.posts) == 50 * day)
    assert rig.posts == replayed(rig.service.folder)
    assert len(set(map(post_key, rig.posts))) == 150


def test_a_real_crawl_gives_what_replay_gives(rig, data):
    with tarfile.open(data / "streams/weibo_covid.tar.xz") as tar:
        tar.extractall(rig.service.folder, filter="data")
    expected = replayed(rig.service.folder)
    with rig.running():
        rig.until(lambda: len(rig.posts) >= len(expected))
        polls(rig)
    assert Counter(map(repr, rig.posts)) == Counter(map(repr, expected)) and not rig.rejected


def test_what_is_saved_does_not_grow_with_the_files_that_lie_idle(rig):
    for number in range(200):
        (rig.service.folder / f"{number}.csv").write_text(HEADER + row(number))
    with rig.running():
        rig.receives(teas(*range(200)))
        polls(rig)
        before, looks = rig.bytes_saved, len(rig.timeline.sleeps)
        (rig.service.folder / "new.csv").write_text(HEADER + row(200))
        rig.receives(teas(*range(201)))
        polls(rig)
    assert rig.bytes_saved - before < 1000 + 300 * (len(rig.timeline.sleeps) - looks)


def test_a_cursor_of_the_first_release_is_taken_up(rig):
    path = rig.service.folder / "posts.csv"
    path.write_text(HEADER + row(1))
    stat, name = path.stat(), f"files:{rig.service.folder}"
    mark = [str(path), stat.st_size, 0, [stat.st_size, stat.st_mtime_ns], True]
    rig.save_source(SourceStatus(name, cursor=json.dumps({stat.st_ino: mark})))
    for _ in range(2):
        with rig.running():
            polls(rig)
    assert (rig.posts, rig.status.name, rig.status.cursor) == ([], name, "")
