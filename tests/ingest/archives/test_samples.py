"""Made-up files in the shapes that tools write, each read with no options."""

from pathlib import Path

import pytest

from moodvane.core.post import Original, post_key

SAMPLES = Path(__file__).parent.parent / "samples"
FIRST, SECOND = "1785610110366658617", "1785611368657858622"
WEIBO = ["5029281449119969", "5029282707411174", "5029311648108889"]
ANGRY = ["Parcel came today 😡😡", "I don’t enjoy this update", "Still waiting\nrefund please"]


@pytest.fixture
def sample(read_paths):
    def sample(name):
        found = read_paths(SAMPLES / name)
        assert not found.rejected and "unused" not in found.notes
        found.clocks = [time[11:16] for time in found.times]
        return found

    return sample


@pytest.mark.parametrize(
    "name", ["zeeschuimer.ndjson", "graphql_search.json", "apify_long_text.json"]
)
def test_a_long_tweet_is_whole(sample, name):
    found = sample(name)
    long, other = found.posts
    assert len(long.text) == 344 and long.text.endswith("I want a refund.")
    assert [(p.platform, p.id, p.author, p.author_name) for p in found.posts] == [
        ("x", FIRST, "9000", "mossy_otter"),
        ("x", SECOND, "9005", "tin_heron"),
    ]
    assert found.times == ["2024-05-01 10:00:00", "2024-05-01 10:05:00"]
    if name.startswith("apify"):
        quoted = Original("The refund desk is hopeless", other.parent_id, "8940", "pale_wren")
        assert (other.kind, other.original) == ("quote", quoted)
    else:
        assert (other.kind, other.parent_id) == ("reply", FIRST)


@pytest.mark.parametrize("name", ["bsky_searchPosts.json", "bsky_getPostThread.json"])
def test_bluesky(sample, name):
    found = sample(name)
    post, reply = found.posts
    assert (post.platform, post.author) == ("bluesky", "did:plc:otter0000")
    assert (post.author_name, reply.author_name) == ("otter.example.com", "heron.example.com")
    assert post.text.startswith("The coast train") and reply.parent_id == post.id
    assert found.clocks == ["10:00", "10:05"]


def test_a_title_is_joined_to_its_body(sample):
    found = sample("reddit_title.csv")
    assert {post.id: post.text for post in found.posts} == {
        "aa1bb2": "This kettle is a dreadful waste of money",
        "aa1bb3": "Refund took nine weeks\nDetails are below.",
        "cc3dd4e": "Mine works fine",
    }
    assert found.clocks == ["10:00", "10:05", "10:09"]


def test_twitter_r(sample):
    found = sample("twitteR.csv")
    assert found.texts == [ANGRY[0], "@mossy_otter same here 😡", "这家店太差了"]
    assert [(p.author, p.parent_id, p.parent_author_name) for p in found.posts] == [
        ("mossy_otter", "", ""),
        ("tin_heron", FIRST, "mossy_otter"),
        ("pale_wren", "", ""),
    ]


def test_weibo_comments(sample):
    found = sample("weibo_comments.csv")
    assert [(p.platform, p.id, p.author, p.parent_id, p.likes) for p in found.posts] == [
        ("weibo", WEIBO[0], "7000000001", "", 3),
        ("weibo", WEIBO[1], "7000000002", WEIBO[0], 0),
        ("weibo", WEIBO[2], "7000000001", "", 0),
    ]
    assert (found.clocks, found.posts[0].author_name) == (["10:00", "10:05", "12:00"], "青苔水獭")


def test_weibo_list(sample):
    assert [(p.id, p.author, p.text) for p in sample("weibo_list.csv").posts] == [
        (WEIBO[0], "青苔水獭", "这家店太差了"),
        (WEIBO[1], "锡皮苍鹭", "排了两个小时的队，店员还"),
    ]


def test_escapes(sample):
    assert sample("json_escapes.csv").texts == [*ANGRY, "这家店太差了"]
    texts = [*ANGRY, "RT @shopfan: Lovely new menu", "这家店太差了"]
    assert sample("bytes_literal.csv").texts == texts


def test_nodexl(sample):
    found = sample("nodexl_edges.csv")
    posts = {post_key(post): post for post in found.posts}.values()
    assert [(p.id, p.author, p.kind, p.parent_id) for p in posts] == [
        ("1795394582737897497", "mossy_otter", "repost", ""),
        ("1795394708567017497", "tin_heron", "repost", ""),
        ("1795395841029097502", "grey_vole", "reply", "1795394582737897497"),
    ]
    assert found.times[1:3] == ["2024-05-28 10:00:00", "2024-05-28 10:05:00"]
