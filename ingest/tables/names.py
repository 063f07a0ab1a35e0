"""The names under which each field goes, and the tools that can be told by their columns.

Case, spaces and punctuation don't count, and `user.id` is the key `id` within the object `user`.
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_COMMENT_TEXT = "comment_text comment_content 评论内容 评论正文 评论文本 回复内容"
_POST_TEXT = "微博正文 微博内容 微博中文内容 微博文本 博文内容 博文 推文内容 推文 帖子内容"
_POST_ID = "tweet_id status_id post_id note_id weibo_id 微博id 推文id 帖子id 博文id"
_USERS = "user author comment_user"


def _within(parents: str, keys: str) -> str:
    return " ".join(f"{parent}.{key}" for key in keys.split() for parent in parents.split())


_ORIGINALS = "original retweeted_status retweet retweetedTweet quoted_status quotedTweet"
_LONG_TEXT = "extended_tweet.full_text note_tweet.text longText.longTextContent full_text text_raw"

# For each field, the best name comes first.
_NAMES = {
    "text": f"""{_COMMENT_TEXT} {_LONG_TEXT} rawContent text tweet_text post_text status_text
        tweet_content post_content content {_POST_TEXT} 正文 内容 文本 文本内容 发布内容 评论 tweet
        body message comment review review_text sentence text_a sentiment_text original_tweet
        tweets post headline spans 句子""",
    "id": f"comment_id 评论id id_str idstr mid {_POST_ID} id ids uri",
    "time": """create_date_time full_created_at 完整日期 评论时间 created_at 发布时间 微博发布时间
        发表时间 发帖时间 创建时间 tweet_created_at tweet_created published_at publish_time
        posted_at post_time post_date created created_time created_utc create_time datetime
        timestamp timestamp_ms 发布日期 date 日期 time 时间""",
    "zone": "timezone",
    "crawled_at": "crawl_time crawled_at scraped_at collected_at 爬取时间 抓取时间 采集时间",
    "author": f"""{_within(_USERS, "id_str idstr id")} uid from_user_id_str from_user_id
        评论者id 评论用户id 用户id 作者id 发布者id 博主id author user 作者 用户""",
    "author_name": f"""{_within(_USERS, "screen_name username nick_name")} screen_name username
        nickname handle from_user 评论者昵称 评论用户名 用户昵称 发布者昵称 博主昵称 作者昵称 昵称
        用户名 用户名称 发布人账号 发布者 发布人 博主 {_within(_USERS, "name")} name""",
    "conversation_id": f"conversation_id thread_id root_id status.idstr status.id {_POST_ID} mid",
    "parent_id": """parent_id in_reply_to_status_id_str in_reply_to_status_id in_reply_to_tweet_id
        referenced_tweets.replied_to.id reply_to_status_id reply_to_id in_reply_to_id
        in_response_to_tweet_id
        parent_comment_id reply_comment.id reply_id 父评论id""",
    "parent_text": f"parent_text reply_comment.text status.text {_POST_TEXT}",
    "repost_of": f"""{_within("retweeted_status retweet retweetedTweet", "id_str idstr id mid")}
        referenced_tweets.retweeted.id retweet_status_id retweet_tweet_id 源微博id 原微博id""",
    "reposted_from": "pid",
    "quote_of": """quoted_status_id_str quoted_status_id quotedTweet.id referenced_tweets.quoted.id
        quote_id""",
    "original_id": "original.id",
    "original_text": f"""{_within(_ORIGINALS, f"{_LONG_TEXT} rawContent text content")}
        源微博正文 源微博内容 原微博正文 原微博内容""",
    "original_author": f"""{_within(_ORIGINALS, "user.id_str user.id author")} retweeted_user_id
        retweeted_uid 源用户id 原作者id""",
    "original_author_name": f"""{_within(_ORIGINALS, "user.screen_name user.username")}
        {_within(_ORIGINALS, "screen_name author_name")} retweeted_username 源用户昵称""",
    "original_url": "原微博url quote_url",
    "edits": "edit_history_tweet_ids",
    "bid": "bid mblogid 微博bid",
    "url": """url tweet_url post_url status_url note_url weibo_url permalink link
        微博url 微博链接 页面网址""",
    "platform": "platform 平台",
    "lang": "lang language 语言",
    "likes": """likes like_count like_counts likes_count liked_count comment_like_count
        favorite_count favorites like_num up_num
        attitudes_count public_metrics.like_count 点赞数 点赞""",
    "reposts": """reposts reposts_count repost_count retweet_count retweets_count retweets
        repost_num retweet_num shared_count shares public_metrics.retweet_count 转发数 转发""",
    "replies": """replies reply_count replies_count comments_count comment_count sub_comment_count
        comment_num public_metrics.reply_count 评论数 回复数 评论""",
    "label": """label sentiment sentiment_label airline_sentiment polarity class 标签 情感倾向
        情感标签 情感极性 情感 情绪 类别""",
    "score": "score sentiment_score 情感得分 情感分数 得分",
    "target": "target company cashtag entity aspect 对象",
    # Read only from our own format: elsewhere these names mean other things.
    "kind": "kind",
    "action": "action",
    "date_only": "date_only",
}


@lru_cache(maxsize=8192)
def simple(name: str) -> str:
    """A name without what doesn't count. "@用户", the users mentioned, is not "用户"."""
    return re.sub(r"[^\w@]|_", "", unicodedata.normalize("NFKC", name[:100]).casefold())


NAMES = {field: list(map(simple, names.split())) for field, names in _NAMES.items()}
# For each name, the fields that it suits, and how well: 0 is best.
SUITS: dict[str, list[tuple[str, int]]] = {}
for _field, _names in NAMES.items():
    for _rank, _name in enumerate(_names):
        SUITS.setdefault(_name, []).append((_field, _rank))
COMMENT_NAMES = frozenset(map(simple, f"{_COMMENT_TEXT} comment_id 评论id status.id".split()))
POST_ID_NAMES = frozenset(map(simple, _POST_ID.split()))
LABEL_FIELDS = ("label", "score", "target")


class Dialect(NamedTuple):
    name: str
    platform: str = ""
    # A file is of this dialect if it has all of these columns.
    marks: str = ""
    # Its text and ids are taken as they stand.
    own: bool = False


OWN = Dialect("Moodvane", "", "text language label negative neutral positive topics", own=True)
TWARC_CSV = Dialect("twarc-csv", "x", "referenced_tweets.retweeted.id")
SENTIMENT140 = Dialect("Sentiment140", "x", "polarity id date query user text")
DIALECTS = (
    OWN,
    TWARC_CSV,
    SENTIMENT140,
    Dialect("twint", "x", "tweet conversation_id username"),
    Dialect("snscrape", "x", "renderedContent"),
    Dialect("weibo-search", "weibo", "bid 微博正文"),
    Dialect("weibo-crawler", "weibo", "正文 原始图片url"),
    Dialect("weibo-crawler", "weibo", "bid at_users"),
    Dialect("WeiboSpider", "weibo", "mblogid content"),
    Dialect("WeiboSpider", "weibo", "comment_user._id"),
    Dialect("MediaCrawler", "weibo", "note_id create_date_time"),
    Dialect("Weiboscope", "weibo", "mid uid retweeted_uid"),
    *(Dialect("Weibo API", "weibo", f"text {mark}") for mark in ("idstr", "attitudes_count")),
    Dialect("Weibo API", "weibo", "text mid user.id"),
    *(Dialect("X API v1.1", "x", mark) for mark in ("id_str", "in_reply_to_status_id")),
    *(Dialect("", "weibo", mark) for mark in ("微博id", "mblogid", "微博正文", "微博内容")),
    *(Dialect("", "x", mark) for mark in ("tweet_id", "tweet", "tweet_text", "retweet_count")),
)
MARKS = frozenset(simple(mark) for dialect in DIALECTS for mark in dialect.marks.split())


def dialect_of(columns: list[str]) -> Dialect:
    # Only the underscore tells X's id_str from Weibo's idstr.
    def spelling(name: str) -> str:
        return name.strip().lower() if simple(name) == "idstr" else simple(name)

    present = set(map(spelling, columns))
    matching = (d for d in DIALECTS if present.issuperset(map(spelling, d.marks.split())))
    return next(matching, Dialect(""))
