import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moodvane.ingest.options import ReadOptions
from moodvane.ingest.reading import Findings, ReadState
from moodvane.ingest.tail import Position, read_growing

TEXTS = ["服务太差了，真的很不满意", "两行, 的\n微博, 正文", '他说"好"', "最后一条"]
RECORDS = [
    {"id": f"a{n}", "text": t, "created_at": "2024-05-01 09:30"} for n, t in enumerate(TEXTS)
]
ROWS = ['{id},{created_at},"{}"\r\n'.format(r["text"].replace('"', '""'), **r) for r in RECORDS]
CSV = "微博id,发布时间,微博正文\r\n" + "".join(ROWS)
FIRST_RUN = f"微博正文,发布时间\n{TEXTS[0]},2024-05-01\n"
FILES = {
    "csv": CSV.encode("utf-8-sig"),
    "gbk": CSV.encode("gbk"),
    "old Mac": CSV.replace("\r\n", "\r").encode(),
    "a later header": (FIRST_RUN + CSV.replace(ROWS[0], "")).encode(),
    "jsonl": "".join(json.dumps(r, ensure_ascii=False) + "\n" for r in RECORDS).encode(),
}


def poll(path, start=Position(), finished=False):  # noqa: B008
    texts, rejected, reading = [], [], ReadState(ReadOptions(), Findings(str(path)))
    for batch, start in read_growing(path, start, reading, finished):  # noqa: B007, B020
        texts += [post.text for post in batch.posts]
        rejected += batch.rejected
    return texts, rejected, start


@pytest.mark.parametrize("kind", FILES)
@settings(max_examples=40)
@given(st.data())
def test_each_row_is_given_once_wherever_the_writer_pauses(save, kind, data):
    content, path = FILES[kind], save("growing", b"")
    pauses = data.draw(st.lists(st.integers(0, len(content)), max_size=6))
    texts, offset = [], Position()
    for length in [*sorted(pauses), len(content)]:
        path.write_bytes(content[:length])
        new, rejected, offset = poll(path, offset)
        texts += new
        assert not rejected
    assert (texts, offset.offset) == (TEXTS, len(content))


def test_an_unended_last_row_is_given_once_the_file_is_finished(save):
    path = save("p.csv", "text,date\nfirst,2024-05-01\nlast,2024-05-01")
    texts, _, offset = poll(path)
    assert texts == ["first"]
    assert poll(path, offset, finished=True) == (["last"], [], offset)


def test_a_json_array_is_read_whole(save):
    text = json.dumps(RECORDS, indent=1)
    assert poll(save("p.json", text[:-30])) == (TEXTS[:3], [], Position())
    assert poll(save("p.json", text)) == (TEXTS, [], Position())


def test_a_half_written_workbook_gives_nothing(save):
    whole = save("p.xlsx", [["text", "date"], ["hi", "2024-05-01"]])
    assert poll(save("p.xlsx", whole.read_bytes()[:2000])) == ([], [], Position())
    assert poll(whole) == (["hi"], [], Position())


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_a_line_that_is_too_long_is_rejected_once_it_ends_and_the_rest_read(save, kind):
    content, long = FILES[kind], b"a" * 20_000_000
    texts, rejected, at = poll(path := save("growing", content + long))
    assert (texts, rejected) == (TEXTS, [])
    path.write_bytes(content + long + b"\n" + content)
    texts, [row], at = poll(path, at)
    assert texts == TEXTS and "longer than" in row.reason and at.offset == path.stat().st_size
    assert poll(path)[0] == TEXTS * 2
