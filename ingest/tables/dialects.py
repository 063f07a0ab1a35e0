"""The tools that can be told by their columns, and what is particular to each."""

from collections.abc import Sequence
from typing import NamedTuple

from .names import simple


class Dialect(NamedTuple):
    name: str
    platform: str = ""
    # A file is of this dialect if it has all of these columns.
    marks: str = ""
    # Where the usual names would mislead: field=column, or field= for none.
    columns: str = ""
    # Its text and ids are taken as they stand.
    own: bool = False

    @property
    def mapping(self) -> dict[str, str]:
        pairs = (pair.partition("=") for pair in self.columns.split())
        return {field: simple(column) for field, _, column in pairs}


OWN = Dialect("Moodvane", "", "text language label negative neutral positive topics", own=True)
TWARC_CSV = Dialect("twarc-csv", "x", "referenced_tweets.retweeted.id")
SENTIMENT140 = Dialect("Sentiment140", "x", "polarity id date query user text")
_NODEXL = """author_name=Vertex1 id=ImportedID time=TweetDate(UTC) url=TwitterPageForTweet"""
_REDDIT = "likes=score author_name=author author="
_CRAWLED = "last_modify_ts"
# The first that fits counts.
_DIALECTS = (
    OWN,
    TWARC_CSV,
    SENTIMENT140,
    Dialect("twint", "x", "tweet conversation_id username"),
    Dialect("snscrape", "x", "renderedContent"),
    Dialect("twscrape", "x", "rawContent id_str"),
    Dialect("Apify", "x", "author.userName retweetCount isReply"),
    Dialect("NodeXL", "x", "Vertex1 Vertex2 Tweet", _NODEXL),
    Dialect("twitteR", "x", "replyToSID screenName"),
    Dialect("rtweet", "x", "status_id reply_to_status_id"),
    Dialect("weibo-search", "weibo", "bid 微博正文"),
    Dialect("weibo-crawler", "weibo", "正文 原始图片url"),
    Dialect("weibo-crawler", "weibo", "bid at_users"),
    Dialect("WeiboSpider", "weibo", "mblogid content"),
    Dialect("WeiboSpider", "weibo", "comment_user._id"),
    Dialect("MediaCrawler", "weibo", "note_id create_date_time"),
    Dialect("MediaCrawler", "tieba", "note_id tieba_name"),
    Dialect("MediaCrawler", "xiaohongshu", f"note_id {_CRAWLED}"),
    Dialect("MediaCrawler", "zhihu", f"content_id content_type {_CRAWLED}"),
    Dialect("MediaCrawler", "douyin", "aweme_id comment_id"),
    Dialect("MediaCrawler", "douyin", "aweme_id desc", "id=aweme_id text=desc"),
    Dialect("MediaCrawler", "bilibili", "video_id video_danmaku", "id=video_id url=video_url"),
    Dialect("MediaCrawler", "bilibili", f"video_id parent_comment_id {_CRAWLED}"),
    Dialect("MediaCrawler", "bilibili", f"dynamic_id {_CRAWLED}", "id=dynamic_id"),
    Dialect("MediaCrawler", "kuaishou", "video_id viewd_count", "id=video_id url=video_url"),
    Dialect("MediaCrawler", "kuaishou", f"video_id comment_id {_CRAWLED}"),
    Dialect("Weiboscope", "weibo", "mid uid retweeted_uid"),
    *(Dialect("Weibo API", "weibo", f"text {mark}") for mark in ("idstr", "attitudes_count")),
    Dialect("Weibo API", "weibo", "text mid user.id"),
    Dialect("Weibo API", "weibo", "text rootid floor_number"),
    *(Dialect("X API v1.1", "x", mark) for mark in ("id_str", "in_reply_to_status_id")),
    *(Dialect("Reddit", "reddit", f"{m} author", _REDDIT) for m in ("subreddit", "selftext")),
    *(Dialect("Reddit", "reddit", m) for m in ("subreddit", "selftext", "communityName dataType")),
    Dialect("Reddit", "reddit", "comms_num", "likes=score"),
    Dialect("TikTok", "tiktok", "desc createTime author.uniqueId", "text=desc"),
    *(Dialect("", "weibo", mark) for mark in ("微博id", "mblogid", "微博正文", "微博内容")),
    *(Dialect("", "x", mark) for mark in ("tweet_id", "tweet", "tweet_text", "retweet_count")),
)
# The names that tell a dialect, or that one reads.
DIALECT_NAMES = frozenset(
    simple(name)
    for one in _DIALECTS
    for name in (*one.marks.split(), *one.mapping.values())
    if name
)


def _spelling(name: str) -> str:
    # Only the underscore tells X's id_str from Weibo's idstr.
    return name.strip().lower() if simple(name) == "idstr" else simple(name)


_MARKS = [(frozenset(map(_spelling, dialect.marks.split())), dialect) for dialect in _DIALECTS]


def dialect_of(columns: Sequence[str]) -> Dialect:
    present = set(map(_spelling, columns))
    return next((dialect for marks, dialect in _MARKS if marks <= present), Dialect(""))
