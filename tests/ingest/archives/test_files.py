"""Finding, unpacking, cutting and sorting files."""

import bz2
import gzip
import io
import json
import lzma
import random
import sys
import tarfile
import tracemalloc
import zipfile
from threading import Event
from types import SimpleNamespace

import pytest
import zstandard

from moodvane.cli.main import main
from moodvane.core.errors import MoodvaneError
from moodvane.ingest import sorting
from moodvane.ingest.archives import Archives
from moodvane.ingest.backfill import publish_archives
from moodvane.ingest.formats import json_text
from moodvane.ingest.limits import MAX_RECORD_BYTES
from moodvane.ingest.options import ReadOptions
from moodvane.ingest.rejects import RejectLog


def record(number, second=0, **more):
    time = f"2024-05-01T09:30:{second:02}Z"
    return {"id": str(number), "text": f"post {number}", "created_at": time, **more}


RECORDS = [record(number) for number in range(3)]
TEXTS = [one["text"] for one in RECORDS]
LINES = "".join(json.dumps(one) + "\n" for one in RECORDS).encode()


def zipped(**members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def tarred(data):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
        entry = tarfile.TarInfo("./crawl/posts.jsonl")
        entry.size = len(data)
        archive.addfile(entry, io.BytesIO(data))
    return file.getvalue()


PACKED = {
    "gz": gzip.compress(LINES),
    "bz2": bz2.compress(LINES),
    "xz": lzma.compress(LINES),
    "zst in two frames": zstandard.compress(LINES[:50]) + zstandard.compress(LINES[50:]),
    "tar": tarred(LINES),
    "zip": zipped(
        **{"a.jsonl": LINES, "README.txt": "About", "__MACOSX/._a.jsonl": "\0", "b.png": "?"}
    ),
    "zip in tar": tarred(zipped(posts=gzip.compress(LINES))),
    "array": json.dumps(RECORDS),
    "wrapped": json.dumps({"code": 0, "message": "ok", "data": {"list": RECORDS}}),
    "run together": "".join(map(json.dumps, RECORDS)),
    "indented": "\n".join(json.dumps(one, indent=1) for one in RECORDS),
    "utf-16": LINES.decode().encode("utf-16"),
}


@pytest.mark.parametrize("name", PACKED)
def test_files_are_told_by_their_content(read, name):
    assert read("posts", PACKED[name]).texts == TEXTS


def test_folders_globs_and_standard_input(tmp_path, read_paths, monkeypatch):
    (tmp_path / "day [1]").mkdir()
    (tmp_path / "day [1]/posts.jsonl").write_bytes(LINES)
    (tmp_path / "users.csv").write_text("id,followers\n1,2\n")
    (tmp_path / "direct-messages.js").write_bytes(LINES)
    found = read_paths(tmp_path)
    assert found.texts == TEXTS and "users.csv" in found.notes
    assert read_paths(tmp_path / "**/*.jsonl", tmp_path / "day [1]/posts.jsonl").texts == TEXTS
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(PACKED["gz"])))
    assert read_paths("-").texts == TEXTS
    with pytest.raises(MoodvaneError, match="no such file"):
        read_paths(tmp_path / "*.xlsx")


@pytest.mark.parametrize(
    "content",
    [
        b"",
        "Just some prose.\n",
        '{"a": 1}\n',
        random.Random(0).randbytes(999),
        b"PK\3\4 bad",
        b"PAR1 bad",
        b"\x1f\x8b bad header",
    ],
)
def test_a_file_with_nothing_recognised_is_an_error(read, content):
    with pytest.raises(MoodvaneError, match=r"posts\.dat: "):
        read("posts.dat", content)


def test_a_cut_line_is_rejected_and_logged(read, tmp_path):
    found = read("p.jsonl", LINES + b'\n{"id": "9", "te')
    with RejectLog(tmp_path / "out/rejected.jsonl") as log:
        log.add(found.rejected)
    logged = json.loads(log.path.read_text())
    assert found.texts == TEXTS and logged["place"].endswith("p.jsonl:5")
    assert logged["raw"] == '{"id": "9", "te'
    assert log.summary()[0] == "1 rejected: not valid JSON, or cut off"


def test_a_cut_compressed_file_gives_what_it_holds(read):
    found = read("p.gz", gzip.compress(LINES * 100, compresslevel=0)[:-5000])
    assert len(found.posts) == (len(LINES) * 100 - 4992) // (len(LINES) // 3)
    assert found.rejected[-1].reason == "the compressed file is cut off"


@pytest.mark.parametrize("block", [37, 1 << 20])
def test_a_broken_item_of_an_array_costs_no_other(read, monkeypatch, block):
    monkeypatch.setattr(json_text, "_BLOCK", block)
    text = json.dumps([*RECORDS, record(3)], indent=2).replace('"post 1"', "post 1")[:-20]
    found = read("p.json", text)
    assert found.texts == ["post 0", "post 2"]
    assert [row.place.rpartition(":")[2] for row in found.rejected] == ["7", "17"]


def test_limits(read):
    long = b"a" * (MAX_RECORD_BYTES + 600_000) + b"\n"
    row = b"hi,2024-05-01\n"
    for content in (LINES + long + LINES, b"text,date\n" + row * 3 + long + row * 3):
        found = read("p", content)
        assert len(found.posts) == 6 and "longer than 16,000,000" in found.rejected[0].reason
    assert "columns" in read("p", b"text,date\n" + row + b"a," * 6000 + b"\n").rejected[0].reason
    packed = LINES
    for _ in range(8):
        packed = gzip.compress(packed)
    with pytest.raises(MoodvaneError, match="layers deep"):
        read("p", packed)


@pytest.mark.parametrize("memory", [500, 10**9], ids=["on disk", "in memory"])
def test_time_order_is_stable_and_resumable(save, monkeypatch, tmp_path, memory):
    monkeypatch.setattr(sorting, "RUN_BYTES", memory)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    seconds = random.Random(1).choices(range(20), k=300)
    records = [record(number, second) for number, second in enumerate(seconds)]
    others = [{"delete": {"status": {"id_str": "gone"}}}, {"limit": {}}, {"text": 5}]
    files = [save("a.jsonl", others + records[:150]), save("b.jsonl", records[150:])]
    expected = [one["id"] for one in sorted(records, key=lambda one: one["created_at"])] + ["gone"]
    archives, progress = Archives(files), []
    for skip in (0, 123):
        first, *batches = archives.in_time_order(7, skip, progress.append)
        assert (first.posts, first.ignored, len(first.rejected)) == ([], 1, 1)
        assert [post.id for batch in batches for post in batch.posts] == expected[skip:]
    assert (archives.total, sum(progress)) == (301, 2 * archives.size)
    assert not list(tmp_path.iterdir())


def test_a_deep_reply_gets_its_thread_s_root(save):
    replies = [record(n, n, kind="reply", parent_id=str(n - 1)) for n in (3, 2, 1)]
    [batch] = Archives([save("p.jsonl", replies)]).in_time_order()
    assert [post.conversation_id or post.parent_id for post in batch.posts] == ["0"] * 3


def test_the_fingerprint_follows_content_and_options_not_names(save):
    def fingerprint(name, content, **options):
        return Archives([save(name, content)], ReadOptions(**options)).fingerprint()

    assert fingerprint("a", LINES) == fingerprint("b", LINES)
    assert fingerprint("a", LINES) != fingerprint("a", LINES.replace(b"post 1", b"post 9"))
    assert fingerprint("a", LINES) != fingerprint("a", LINES, timezone="UTC")


def test_inspect(save, capsys):
    rows = [
        ["微博id", "用户昵称", "微博正文", "发布时间", "retweet_id"],
        ["11", "甲", "红色\x1b[31m的字", "2024-05-01 09:30", ""],
        ["12", "乙", "转发", "2024-05-02 09:30", "11"],
        ["4.9E+15", "丙", "也转", "2024-05-03 09:30", "99"],
        ["14", "丁", "坏", "改天", ""],
    ]
    path = save("p.csv", rows)
    assert main(["inspect", str(path)]) == 0
    shown = capsys.readouterr().out
    for fact in (
        "CSV",
        "utf-8",
        "text=微博正文",
        "Beijing",
        "1 of 2 found (50%)",
        "p.csv:5",
        "红色",
    ):
        assert fact in shown
    assert "2024-05-01 01:30:00 UTC to 2024-05-03 01:30:00 UTC" in shown and "\x1b" not in shown
    assert main(["inspect", str(path), "--json", "--timezone", "UTC"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["read"], found["posts"], found["damaged_ids"]) == (4, 3, 1)
    assert found["first"] == "2024-05-01T09:30:00Z"
    assert list(path.parent.iterdir()) == [path]


def test_long_posts_are_sorted_in_bounded_memory_and_in_no_named_file(tmp_path, monkeypatch):
    monkeypatch.setattr(sorting, "RUN_BYTES", 2_000_000)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    lines = (json.dumps(record(n, n * 7 % 60, text="a" * 90_000)) + "\n" for n in range(500))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("".join(lines).encode())))
    archives, seconds = Archives(["-"]), []
    tracemalloc.start()
    for batch in archives.in_time_order():
        seconds += [post.created_at.second for post in batch.posts]
        assert not list(tmp_path.iterdir())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert seconds == sorted(n * 7 % 60 for n in range(500)) and peak < archives.size / 2


def test_a_kill_at_any_step_of_writing_the_bookmark_leaves_one_to_resume_from(save, tmp_path):
    bookmark, seen = tmp_path / "job.position", set()

    def look(*_):
        seen.add(bookmark.read_text() if bookmark.exists() else None)
        return look

    publisher = SimpleNamespace(publish=lambda posts: None)
    archives = Archives([save("p.jsonl", [record(number) for number in range(30)])])
    # What a kill would leave is what is on disk between any two lines of Python.
    sys.settrace(look)
    try:
        publish_archives(archives, publisher, RejectLog(tmp_path / "r"), bookmark, Event(), 199)
    finally:
        sys.settrace(None)
    assert seen == {None, "10", "20", "30"}
