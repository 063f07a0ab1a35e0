"""Real files, against what the standard library alone finds in them."""

import csv
import io
import json
import re
import tarfile

import pytest

from moodvane.core.errors import MoodvaneError
from moodvane.core.post import post_key
from moodvane.core.weibo_ids import short_id
from moodvane.ingest.formats.ids import id_time


def rows_of(data):
    encoding = "gb18030" if "微博".encode("gbk") in data[:20] else "utf-8-sig"
    return list(csv.reader(io.StringIO(data.decode(encoding, "replace"), newline="")))


def column(name):
    def ids(data):
        header, *rows = rows_of(data)
        return [row[header.index(name)].strip() for row in rows]

    return ids


def values(pick):
    def ids(data):
        text, found = data.decode().removeprefix("window.YTD.tweets.part0 =").strip(), []
        while text.endswith(("}", "]")) or "\n" in text:
            value, end = json.JSONDecoder().raw_decode(text)
            found += pick(value)
            text = text[end:].lstrip()
        return list(map(str, found))

    return ids


def v2(page):
    tweets = page["data"] if isinstance(page["data"], list) else [page["data"]]
    return [tweet.get("edit_history_tweet_ids", [tweet["id"]])[0] for tweet in tweets]


def jetstream(event):
    commit = event.get("commit", {})
    is_post = commit.get("collection") == "app.bsky.feed.post"
    return [f"at://{event['did']}/app.bsky.feed.post/{commit['rkey']}"] * is_post if commit else []


# The id of each post, in order. The first pattern that a file's path holds counts.
IDS = {
    "jetstream": values(jetstream),
    "mobile_cards": values(lambda v: [card["mblog"]["id"] for card in v["data"]["cards"]]),
    "statuses": values(lambda v: [status["id"] for status in v["statuses"]]),
    "gbk.csv": column("微博ID"),
    "exponent_ids|rounded_ids": lambda data: [""] * len(rows_of(data)[1:]),
    "mediacrawler": values(lambda v: [row.get("comment_id", row["note_id"]) for row in v]),
    "weibo_crawler.json": values(lambda v: [post["id"] for post in v["weibo"]]),
    "ragged": lambda data: [
        row[-12].lstrip("\ufeff") for row in rows_of(data) if row[-12].lstrip("\ufeff").isdigit()
    ],
    "weiboscope": column("mid"),
    "weibospider": values(lambda v: [v["_id"]]),
    "account_archive": values(lambda v: [item["tweet"]["id"] for item in v]),
    "sentiment140": lambda data: [row[1] for row in rows_of(data)],
    "snscrape|/flat|compliance": values(lambda v: [v["id"]]),
    "deletion": values(lambda v: [v["delete"]["status"]["id"]]),
    "notice": lambda data: [],
    "x_v1": values(lambda v: [v["id_str"]]),
    "x_v2": values(v2),
    ".csv": column("id"),
}


def test_every_sample_reads_with_no_options(data, read_paths):
    paths = sorted(set(data.glob("formats/*/*")) - set(data.glob("formats/*/misleading*")))
    assert len(paths) >= 40
    for path in paths:
        ids = next(ids for pattern, ids in IDS.items() if re.search(pattern, str(path)))
        found = read_paths(path)
        assert [post.id for post in found.posts] == ids(path.read_bytes()), path.name
        assert len(found.rejected) == ("with_error" in path.name), path.name
        for post in found.posts:
            assert post.text or post.original or post.action == "delete" or post.platform != "x"
            # The time that was read is the one in the id.
            if (issued := id_time(post.id)) and post.created_at and post.action == "create":
                slack = 86_400 if post.date_only else 3_600
                assert abs(post.created_at.timestamp() - issued.seconds) < slack, (path.name, post)


def test_misleading_headers_get_the_right_map(data, read_paths):
    path = data / "formats/weibo_tools/misleading_headers.xlsx"
    with pytest.raises(MoodvaneError, match="--map text=标题"):
        read_paths(path)
    found = read_paths(path, mapping={"text": "标题"})
    assert len(found.posts) > 1000 and found.times[0].startswith("2023-07-06")


def test_a_messy_crawl(data, read_paths):
    path = data / "streams/weibo_covid.tar.xz"
    with tarfile.open(path, "r|xz") as tar:
        files = (tar.extractfile(entry).read() for entry in tar if entry.isfile())
        rows = [row[0] for file in files for row in rows_of(file)[1:]]
    ids = [cell for cell in rows if cell not in ("", "微博id")]
    found = read_paths(path)
    assert [short_id(post.id) for post in found.posts] == ids
    assert (found.ignored, found.rejected) == (len(rows) - len(ids), [])
    assert len({post_key(post) for post in found.posts}) == len(set(ids))
    # An edited post shows the time of its edit.
    gaps = (abs(post.created_at.timestamp() - id_time(post.id).seconds) for post in found.posts)
    assert sum(gap > 3600 for gap in gaps) < 20
