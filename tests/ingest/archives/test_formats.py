"""One made-up reply or repost in each format."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from moodvane.core.post import Original

# Both ids were issued at 2023-03-04 01:10:00 UTC, which is 09:10 in Beijing.
X_ID = str((1677892200000 - 1288834974657 << 22) + 12345)
WEIBO_ID = str((1677892200 - 515483463 << 22) + 12345)
X_TIME, ISO = "Sat Mar 04 01:10:00 +0000 2023", "2023-03-04T01:10:00.000Z"
WEIBO_TIME, LOCAL = "Sat Mar 04 09:10:00 +0800 2023", "2023-03-04 09:10:00"
EN, ESCAPED, ZH = "tea & cake", "tea &amp; cake", "真行[怒]再也不买"
HTML = '真行<span class="url-icon"><img alt="[怒]" src="a.png" /></span>再也不买'

V1 = {"id_str": X_ID, "created_at": X_TIME, "in_reply_to_status_id_str": "77", "entities": {}}
V1_USER = {"id_str": "5", "screen_name": "ann"}
V2 = {"id": X_ID, "text": ESCAPED, "created_at": ISO, "author_id": "5"}
V2["referenced_tweets"] = [{"type": "replied_to", "id": "77"}]
STATUS = {"id": int(WEIBO_ID), "idstr": WEIBO_ID, "mid": WEIBO_ID, "created_at": WEIBO_TIME}
STATUS |= {"text": ZH, "user": {"id": 5, "screen_name": "小安"}}
REPOST = {**STATUS, "retweeted_status": {"id": 77, "text": "原文", "user": {"id": 6}}}


def table(**cells):
    return [list(cells), list(cells.values())]


X = {
    "v1.jsonl": [{**V1, "text": ESCAPED, "user": V1_USER}],
    "v1_extended.json": {
        **V1,
        "text": "tea…",
        "extended_tweet": {"full_text": ESCAPED},
        "user": V1_USER,
    },
    "v1_search.json": {"statuses": [{**V1, "full_text": ESCAPED, "user": V1_USER}]},
    "v1_old.jsonl": [
        {
            "id": int(X_ID),
            "text": ESCAPED,
            "created_at": X_TIME,
            "user": {"id": 5},
            "in_reply_to_status_id": 77,
        }
    ],
    "v1_flat.csv": table(
        id_str=X_ID, text=ESCAPED, created_at=X_TIME, user_id=5, in_reply_to_status_id=77
    ),
    "v2_page.jsonl": [{"data": [V2], "meta": {"result_count": 1}}],
    "v2_stream.jsonl": [{"data": {**V2, "text": "tea…", "note_post": {"text": ESCAPED}}}],
    "v2_no_time.jsonl": [{"data": {**V2, "created_at": ""}}],
    "v2_flattened.jsonl": [{**V2, "author": {"id": "5", "username": "ann"}}],
    "twarc.csv": table(
        **{"referenced_tweets.replied_to.id": 77, "referenced_tweets.retweeted.id": ""},
        **{
            "id": X_ID,
            "author_id": 5,
            "author.created_at": "2010-01-01",
            "created_at": ISO,
            "text": ESCAPED,
        },
    ),
    "snscrape.jsonl": [
        {"date": ISO, "rawContent": ESCAPED, "renderedContent": "", "id": int(X_ID)}
        | {"user": {"id": 5, "created": "2010-01-01"}, "inReplyToTweetId": 77, "quotedTweet": None}
    ],
    "twint.csv": table(
        **{
            "id": X_ID,
            "conversation_id": 1,
            "created_at": "2023-03-04 06:40:00 India Standard Time",
        },
        **{"date": "2023-03-04", "time": "06:40:00", "timezone": "+0530", "user_id": 5},
        **{"username": "ann", "tweet": ESCAPED, "quote_url": "https://twitter.com/bo/status/77"},
    ),
}
WEIBO = {
    "statuses.json": {"statuses": [REPOST], "total_number": 1},
    "comments.json": {"comments": [{**STATUS, "status": {"id": 77, "text": "原文"}}]},
    "cards.json": {
        "ok": 1,
        "data": {"cards": [{"card_group": [{"mblog": {**REPOST, "text": HTML}}]}]},
    },
    "weibo_search.csv": table(
        id=WEIBO_ID, bid="", user_id=5, 微博正文=ZH, 发布时间=LOCAL[:16], retweet_id=77
    ),
    "weibo_crawler.csv": table(
        id=f"{WEIBO_ID}\t",
        用户id=5,
        正文=ZH,
        原始图片url="",
        日期=LOCAL[:10],
        源微博id="77\t",
        源微博正文="原文",
    ),
    "weibo_crawler.json": {
        "user": {"id": "5"},
        "weibo": [
            {"id": int(WEIBO_ID), "bid": "", "at_users": "", "user_id": 5, "text": ZH}
            | {"created_at": LOCAL, "retweet": {"id": 77, "text": "原文"}}
        ],
    },
    "weibospider.jsonl": [
        {
            "_id": WEIBO_ID,
            "mblogid": "",
            "created_at": LOCAL,
            "content": ZH,
            "user": {"_id": "5"},
            "retweet_id": "77",
        }
    ],
    "weibospider_comments.jsonl": [
        {"_id": int(WEIBO_ID), "created_at": LOCAL, "content": ZH, "comment_user": {"_id": "5"}}
        | {"reply_comment": {"_id": 77, "text": "原文"}}
    ],
    "mediacrawler.json": [
        {
            "comment_id": WEIBO_ID,
            "create_time": 1677892200 + 8 * 3600,
            "note_id": "77",
            "content": HTML,
        }
        | {"create_date_time": f"{LOCAL}+08:00", "user_id": "5", "parent_comment_id": "0"}
    ],
    "weiboscope.csv": table(
        mid=WEIBO_ID, retweeted_status_mid=77, uid=5, retweeted_uid="", text=ZH, created_at=LOCAL
    ),
}


@pytest.mark.parametrize("name", [*X, *WEIBO])
def test_text_author_time_and_parent(read, name):
    found = read(name, (X | WEIBO)[name])
    [post] = found.posts
    expected = ("x", X_ID, EN) if name in X else ("weibo", WEIBO_ID, ZH)
    assert (post.platform, post.id, post.text) == expected
    assert (post.author, found.times, post.parent_id) == ("5", ["2023-03-04 01:10:00"], "77")
    assert not found.rejected and not post.date_only


def test_account_archive(read):
    tweets = [{"tweet": {**V1, "full_text": ESCAPED, "favorite_count": "3"}}]
    found = read("tweets.js", "window.YTD.tweets.part0 = " + json.dumps(tweets, indent=2))
    assert [(p.text, p.parent_id, p.likes) for p in found.posts] == [(EN, "77", 3)]
    assert found.times == ["2023-03-04 01:10:00"]


def test_sentiment140_has_no_header(read):
    found = read("s.csv", [[4, 1, "Fri Mar 03 18:10:00 PDT 2023", "NO_QUERY", "ann", ESCAPED]])
    assert [(post.text, post.author, post.platform) for post in found.posts] == [(EN, "ann", "x")]
    assert found.times == ["2023-03-04 01:10:00"]


def test_parquet(tmp_path, read_paths):
    row = {"id": int(X_ID), "content": EN, "date": ISO, "user": {"id": 5}, "parent_id": 77}
    pq.write_table(pa.Table.from_pylist([row]), tmp_path / "p.parquet")
    [post] = read_paths(tmp_path / "p.parquet").posts
    assert (post.id, post.text, post.author, post.parent_id) == (X_ID, EN, "5", "77")


def test_jetstream(read):
    def event(operation, collection="app.bsky.feed.post", **record):
        commit = {"operation": operation, "collection": collection, "rkey": "k", "record": record}
        return {"did": "did:a", "time_us": 1677892200_000000, "kind": "commit", "commit": commit}

    reply = {"root": {"uri": "at://root"}, "parent": {"uri": "at://parent"}}
    post = event("create", text=ESCAPED, createdAt="2099-01-01T00:00:00Z", reply=reply)
    found = read("j.jsonl", [post, event("create", "app.bsky.feed.like"), event("delete")])
    created, deleted = found.posts
    assert (created.text, created.author, created.parent_id) == (ESCAPED, "did:a", "at://parent")
    assert (found.times[0], found.ignored) == ("2023-03-04 01:10:00", 1)
    assert (deleted.action, deleted.id) == ("delete", "at://did:a/app.bsky.feed.post/k")
    assert created.id == deleted.id


def test_a_retweet_has_no_words_of_its_own_and_the_original_in_full(read):
    original = {"id_str": "77", "text": "Loved…", "extended_tweet": {"full_text": "Loved the shop"}}
    v1 = {**V1, "text": "RT @a: Loved…", "user": V1_USER, "retweeted_status": original}
    link = {"referenced_tweets": [{"type": "retweeted", "id": "77"}], "text": "RT @a: Loved…"}
    v2 = {"data": V2 | link, "includes": {"tweets": [{"id": "77", "text": "Loved the shop"}]}}
    for post in read("r.jsonl", [v1, v2]).posts:
        assert (post.text, post.kind, post.parent_id) == ("", "repost", "77")
        assert post.original == Original("Loved the shop", "77", author_name="a")


def test_an_included_post_is_context_not_volume(read):
    root = {"tweets": [{"id": "77", "text": "the root"}]}
    lines = [{"data": {**V2, "id": str(number)}, "includes": root} for number in range(100, 150)]
    assert [post.parent_text for post in read("i.jsonl", lines).posts] == ["the root"] * 50


def test_an_edit_has_the_first_id_of_its_chain(read):
    [post] = read("e.jsonl", [{"data": {**V2, "edit_history_post_ids": ["70", X_ID]}}]).posts
    assert (post.id, post.action) == ("70", "edit")


def test_notices_are_ignored_and_deletions_followed(read):
    deletions = [
        {"delete": {"status": {"id": 1, "id_str": "1"}}},
        {"id": "2", "action": "delete", "created_at": ISO, "reason": "deleted"},
        {"data": {"delete": {"tweet": {"id": "3"}, "event_at": ISO}}},
    ]
    found = read("n.jsonl", [{"limit": {"track": 5}}, {"errors": [{"title": "x"}]}, *deletions])
    assert [(p.id, p.action, p.platform) for p in found.posts] == [
        (i, "delete", "x") for i in "123"
    ]
    assert found.ignored == 2


def test_a_tweet_with_no_user_is_read(read):
    assert read("u.jsonl", [{"id_str": X_ID, "text": EN, "created_at": X_TIME}]).texts == [EN]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("AT&amp;T &lt;3", "AT&T <3"),
        ("&amp;lt;b&amp;gt; &lt;br&gt;", "&lt;b&gt; <br>"),
        ("a<b and c>d, <3, x.com/?a=1&copy=2", "a<b and c>d, <3, x.com/?a=1&copy=2"),
        (
            '<a  href="u"><span class="t">#话题#</span></a>一<br />二<img alt=[哈]>三',
            "#话题#一\n二[哈]三",
        ),
        ("小安:今天不错 [组图共2张] 原图 ", "今天不错"),
    ],
)
def test_markup_is_decoded_once(read, written, meant):
    assert read("m.csv", table(微博正文=written, 用户昵称="小安", 发布时间=LOCAL)).texts == [meant]
