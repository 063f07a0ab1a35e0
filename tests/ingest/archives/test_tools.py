"""Made-up records in further shapes that the tools' own sources give."""

import io
import json

import openpyxl
import pytest

from moodvane.core.post import Original, post_key
from moodvane.core.weibo_ids import short_id
from moodvane.ingest.formats.escapes import unescaped

SECONDS, ISO, X_TIME = 1714557600, "2024-05-01T10:00:00Z", "Wed May 01 10:00:00 +0000 2024"
X_ID, WEIBO_ID = "1785610110366658617", "5029281449119969"


def table(*records):
    return [list(records[0]), *(record.values() for record in records)]


def graphql(tweet_id, text, legacy=(), **more):
    user = {"result": {"rest_id": "5", "core": {"screen_name": "ann"}, "legacy": {"name": "Ann"}}}
    legacy = {"id_str": tweet_id, "full_text": text, "created_at": X_TIME, **dict(legacy)}
    return {"rest_id": tweet_id, "core": {"user_results": user}, "legacy": legacy, **more}


def timeline(*results):
    items = [{"item": {"itemContent": {"tweet_results": {"result": one}}}} for one in results]
    return {"data": {"thread": {"instructions": [{"entries": [{"content": {"items": items}}]}]}}}


def test_graphql_retweets_quotes_edits_and_missing_tweets(read):
    note = {"note_tweet_results": {"result": {"text": "Loved the shop &amp; more"}}}
    long = graphql("7", "Loved…", note_tweet=note)
    limited = {"__typename": "TweetWithVisibilityResults", "tweet": long}
    retweet = graphql("1", "RT @ann: Loved…", {"retweeted_status_result": {"result": limited}})
    quote = graphql("2", "so true", quoted_status_result={"result": long})
    edit = graphql("4", "mended", edit_control={"initial_tweet_id": "3"})
    pages = [
        timeline(retweet, {"tweet": quote}, {"__typename": "TweetTombstone"}, edit),
        timeline(),
    ]
    found = read("capture.jsonl", pages)
    original = Original("Loved the shop & more", "7", "5", "ann")
    assert [(p.id, p.kind, p.action, p.original) for p in found.posts] == [
        ("1", "repost", "create", original),
        ("2", "quote", "create", original),
        ("3", "post", "edit", None),
    ]
    assert (found.ignored, found.rejected) == (1, [])


def test_a_damaged_tweet_in_a_capture_is_reported_and_costs_no_other(read):
    damaged = graphql("1", None, {"conversation_id_str": "1"})
    found = read("capture.jsonl", [timeline(damaged, graphql("2", "hi"))])
    assert found.texts == ["hi"] and "damaged post" in found.rejected[0].reason


def test_a_browser_s_har_file(read):
    replies = ["<html>", json.dumps(timeline(graphql(X_ID, "hi")), separators=(",", ":"))]
    entries = [{"response": {"content": {"text": text}}} for text in replies]
    assert read("x.har", json.dumps({"log": {"entries": entries}}, indent=1)).texts == ["hi"]


def test_a_user_s_record_in_one_cell(read):
    user = "{'username': 'ann', 'id': 5, 'followersCount': 7, 'label': {'id': 6}}"
    [post] = read("s.csv", table({"date": ISO, "content": "hi", "user": user})).posts
    assert (post.author, post.author_name) == ("5", "ann")


def test_posts_and_comments_in_one_table_and_a_table_of_other_things(save, read_paths):
    rows = [
        {
            "id": id,
            "link_id": link,
            "parent_id": link,
            "title": "Cold tea",
            "body": body,
            "date": ISO,
        }
        for id, link, body in [("p1", "", "Why?"), *((f"c{n}", "t3_p1", f"no {n}") for n in (1, 2))]
    ]
    folder = save("thread.csv", table(*rows)).parent
    (folder / "books.csv").write_text("title,author\nTea,Ann\n")
    assert read_paths(folder).texts == ["Cold tea\nWhy?", "no 1", "no 2"]


def test_the_older_web_api(read):
    tweet = {"id_str": X_ID, "full_text": "hi", "created_at": X_TIME, "user_id_str": "5"}
    user = {"id_str": "5", "screen_name": "ann"}
    page = {"globalObjects": {"tweets": {X_ID: tweet}, "users": {"5": user}}}
    saved = {"data": {"id": X_ID, "legacy": tweet, "user": user, "type": "adaptive"}}
    for post in read("a.jsonl", [page, saved]).posts:
        assert (post.id, post.text, post.author, post.author_name) == (X_ID, "hi", "5", "ann")


def test_twscrape_and_apify_carry_both_retweets_and_quotes(read):
    def twscrape(text, **more):
        user = {"id": 5, "id_str": "5", "username": "ann", "created": "2010-01-01 00:00:00+00:00"}
        own = {"id": int(X_ID), "id_str": X_ID, "date": ISO, "user": user, "rawContent": text}
        return own | {"retweetedTweet": None, "quotedTweet": None} | more

    def apify(text, **more):
        own = {"id": X_ID, "text": text, "createdAt": X_TIME, "retweetCount": 0, "isReply": False}
        return own | {"author/id": "5", "author/userName": "ann"} | more

    def carried(name, text):
        return {f"{name}/id": text and X_ID, f"{name}/text": text, f"{name}/author/userName": "ann"}

    tweets = [
        twscrape("RT @ann: a…", retweetedTweet=twscrape("all of it")),
        twscrape("so true", quotedTweet=twscrape("quoted")),
    ]
    rows = table(
        apify("RT @ann: a…", **carried("retweet", "all of it"), **carried("quote", "")),
        apify("so true", **carried("retweet", ""), **carried("quote", "quoted")),
    )
    for found in (read("t.jsonl", [*tweets, {"noResults": True}]), read("a.csv", rows)):
        assert [(p.kind, p.text, p.original.text, p.original.author_name) for p in found.posts] == [
            ("repost", "", "all of it", "ann"),
            ("quote", "so true", "quoted", "ann"),
        ]
        assert not found.rejected


def test_rtweet(read):
    row = {"user_id": "x55555", "status_id": f"x{X_ID}", "created_at": "2024-05-01 10:00:00"}
    row |= {"screen_name": "ann", "text": "Loved it <f0><U+009F><U+0092><U+0093>"}
    row |= {"reply_to_status_id": "NA", "is_retweet": "FALSE", "quoted_text": "NA"}
    row |= {"retweet_status_id": "NA", "retweet_text": "NA", "retweet_screen_name": "NA"}
    retweet = {"is_retweet": "TRUE", "retweet_status_id": "x77777", "retweet_text": "Loved it"}
    post, repost = read("r.csv", table(row, row | retweet | {"retweet_screen_name": "bo"})).posts
    assert (post.id, post.author, post.text, post.original) == (X_ID, "55555", "Loved it 💓", None)
    assert (repost.text, repost.original) == ("", Original("Loved it", "77777", "", "bo"))


def test_nodexl_s_sheet_of_users_is_passed_over(read):
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    edge = {"Vertex 1": "ann", "Vertex 2": "bo", "Tweet": "hi", "Tweet Date (UTC)": ISO}
    users = [{"Vertex": "ann", "Name": "Ann", "Tweets": 5, "Favorites": 2}] * 3
    for sheet, rows in ((workbook.active, [edge]), (workbook.create_sheet("Vertices"), users)):
        for row in table(*rows):
            sheet.append(list(row))
    workbook.save(file)
    found = read("n.xlsx", file.getvalue())
    assert found.texts == ["hi"] and "[Vertices]" in found.notes


def test_a_bluesky_feed(read):
    def view(name, key="record", **more):
        record = {"text": f"by {name}", "created_at": ISO, "langs": None}
        author = {"did": f"did:{name}", "handle": name}
        return {
            "uri": f"at://did:{name}/app.bsky.feed.post/k",
            "author": author,
            key: record,
        } | more

    reason = {"by": {"did": "did:cy", "handle": "cy"}, "indexedAt": "2024-05-01T11:00:00Z"}
    feed = [
        {"post": view("ann", embed={"record": view("bo", "value")}, like_count=4)},
        {"post": view("ann"), "reply": {"parent": view("bo"), "root": view("di")}},
        {"post": view("ann"), "reason": reason},
    ]
    found = read("feed.json", {"feed": feed, "cursor": "2"})
    quote, reply, repost = found.posts
    assert (quote.original.text, quote.likes, reply.parent_text) == ("by bo", 4, "by bo")
    assert (repost.author_name, repost.parent_id, repost.original.text) == (
        "cy",
        quote.id,
        "by ann",
    )
    assert found.times[1:] == ["2024-05-01 10:00:00", "2024-05-01 11:00:00"]


def test_a_reddit_thread_and_a_dump_of_it(read):
    def thing(kind, thing_id, **more):
        data = {"id": thing_id, "name": f"{kind}_{thing_id}", "author": "ann", "subreddit": "tea"}
        data |= {"created": SECONDS + 28_800.0, "created_utc": float(SECONDS), "likes": None}
        return {"kind": kind, "data": data | {"score": 7, "permalink": "/r/tea/1"} | more}

    def listing(*things):
        return {"kind": "Listing", "data": {"after": None, "children": list(things)}}

    post = thing("t3", "p1", title="Cold tea", selftext="[removed]", url="https://a.example")
    reply = thing("t1", "c2", body="yes", parent_id="t1_c1", link_id="t3_p1", author="[deleted]")
    more = {"kind": "more", "data": {"id": "c9", "children": ["c9"]}}
    comment = thing("t1", "c1", body="a &gt; b", parent_id="t3_p1", link_id="t3_p1")
    nested = {"kind": "t1", "data": comment["data"] | {"replies": listing(reply, more)}}
    thread = read("thread.json", [listing(post), listing(nested)])
    for found in (thread, read("dump.jsonl", [one["data"] for one in (post, comment, reply)])):
        assert [(p.id, p.text, p.author, p.parent_id, p.conversation_id) for p in found.posts] == [
            ("p1", "Cold tea", "ann", "", ""),
            ("c1", "a > b", "ann", "p1", "p1"),
            ("c2", "yes", "", "c1", "p1"),
        ]
        assert {(p.platform, p.likes, p.url) for p in found.posts} == {
            ("reddit", 7, "https://www.reddit.com/r/tea/1")
        }
        assert set(found.times) == {"2024-05-01 10:00:00"} and not found.rejected


def test_weibo_comments_within_comments(read):
    def comment(number, **more):
        own = str(int(WEIBO_ID) + number)
        user = {"id": number, "screen_name": f"用户{number}"}
        when = {"created_at": "Wed May 01 18:00:00 +0800 2024", "floor_number": 1}
        return {"id": own, "rootid": WEIBO_ID, "text": "好", "user": user} | when | more

    page = {"ok": 1, "data": {"data": [comment(0, comments=[comment(1)])], "max_id": 0}}
    first, second = read("hotflow.json", page).posts
    assert (first.platform, first.parent_id) == ("weibo", "")
    assert (second.parent_id, second.parent_author_name) == (first.id, "用户0")


CRAWLED = {"nickname": "小安", "creator_hash": "5a", "last_modify_ts": SECONDS * 1000 + 9_000_000}
MEDIA_CRAWLER = {
    "xiaohongshu": ({"note_id": "66ab", "time": SECONDS * 1000}, {"create_time": SECONDS * 1000}),
    "douyin": ({"aweme_id": "66ab", "create_time": SECONDS}, {"create_time": SECONDS}),
    "bilibili": (
        {"video_id": "66ab", "create_time": SECONDS, "video_danmaku": "1"},
        {"create_time": SECONDS, "parent_comment_id": "0"},
    ),
    "kuaishou": (
        {"video_id": "66ab", "create_time": SECONDS * 1000, "viewd_count": "1"},
        {"create_time": SECONDS * 1000},
    ),
    "tieba": (
        {"note_id": "66ab", "publish_time": "2024-05-01 18:00", "tieba_name": "茶"},
        {"publish_time": "2024-05-01 18:00", "tieba_name": "茶"},
    ),
    "zhihu": (
        {"content_id": "66ab", "created_time": SECONDS, "content_type": "answer"},
        {"publish_time": SECONDS, "content_type": "answer"},
    ),
}


@pytest.mark.parametrize("suffix", ["json", "csv"])
@pytest.mark.parametrize("platform", MEDIA_CRAWLER)
def test_media_crawler(save, read_paths, platform, suffix):
    own, when = MEDIA_CRAWLER[platform]
    post = own | {"title": "新茶", "desc": "很难喝"} | CRAWLED
    comment = {"comment_id": "c1", next(iter(own)): "66ab", "content": "同意"} | when | CRAWLED
    files = [
        save(f"p.{suffix}", table(one) if suffix == "csv" else [one]) for one in (post, comment)
    ]
    found = read_paths(*files)
    assert [(p.platform, p.id, p.text, p.parent_id, p.author) for p in found.posts] == [
        (platform, "66ab", "新茶\n很难喝", "", "5a"),
        (platform, "c1", "同意", "66ab", "5a"),
    ]
    assert set(found.times) == {"2024-05-01 10:00:00"}


def test_posts_are_found_under_any_key_and_all_lists_are_read(read):
    one, two = ({"id": f"p{n}", "content": "hi", "date": ISO} for n in (1, 2))
    for page in (
        {"title": "My crawl", "hits": {"found": [one, two]}},
        {"posts": [one], "comments": [two]},
        {"p1": one, "p2": two},
        one | {"hashtags": [{"text": "tea"}], "replies": [two]},
    ):
        assert sorted(post.id for post in read("p.json", page).posts) == ["p1", "p2"]


def test_a_weibo_post_is_one_under_its_short_id_and_its_numeric_one(save, read_paths):
    rows = [
        {"微博id": id, "微博正文": "好", "发布时间": ISO} for id in (WEIBO_ID, short_id(WEIBO_ID))
    ]
    own = {"id": short_id(WEIBO_ID), "text": "好", "created_at": ISO, "platform": "weibo"}
    posts = read_paths(save("p.csv", table(*rows)), save("p.jsonl", [own] * 2)).posts
    assert len(posts) == 4 and len(set(map(post_key, posts))) == 1


@pytest.mark.parametrize(
    ("saved", "meant"),
    [
        (r'''b"it's \xe2\x80\x9cok\xe2\x80\x9d \\ "''', "it's “ok” \\ "),
        (r"b'cut \xf0\x9f\x98\xa1\xf0\x9f", "cut 😡\ufffd"),
        (r"caf\u00e9 \U0001f621 \ud83d", "café 😡 \ufffd"),
        ("<ed><a0><bd><ed><b8><a1> <U+2764>", "😡 ❤"),
        (r"C:\new\users and \u0041", None),
        (r"写作 \u4e2d 就好", None),
        ("b'day party <de> <U+12>", None),
    ],
)
def test_escapes_are_read_and_other_backslashes_stay(saved, meant):
    assert unescaped(saved) == (meant or saved)
