"""The names under which each field goes.

Case, spaces and punctuation don't count, and `user.id` is the key `id` within the object `user`.
"""

import re
import unicodedata
from functools import lru_cache


def _within(parents: str, keys: str) -> str:
    return " ".join(f"{parent}.{key}" for key in keys.split() for parent in parents.split())


_COMMENT_TEXT = "comment_text comment_content comment_body 评论内容 评论正文 评论文本 回复内容"
_POST_TEXT = "微博正文 微博内容 微博中文内容 微博文本 博文内容 博文 推文内容 推文 帖子内容 笔记内容"
_LONG_TEXT = "extended_tweet.full_text note_tweet.text longText.longTextContent full_text text_raw"
_POST_ID = "tweet_id status_id post_id note_id weibo_id 微博id 推文id 帖子id 博文id 笔记id"
# What else a comment may be under. In a table of posts, these may be the ids of attachments.
_HOST_ID = "aweme_id video_id content_id article_id submission_id 视频id"
_COMMENT_ID = "comment_id 评论id 评论标识号 评论编号"
_USERS = "user author comment_user account owner"
_REPOSTED = "original retweeted_status retweet retweetedTweet retweeted reblog"
_QUOTED = "quoted_status quotedTweet quote quoted"
_ANSWERED = "in_reply_to reply_to inReplyToUser reply_comment.user"
_WORDS = f"{_LONG_TEXT} rawContent text content body"
_USER_ID = "user.id_str user.id author.id user_id"
_USER_NAME = "user.screen_name user.username author.username screen_name username author_name"

# For each field, the best name comes first.
_NAMES = {
    "text": f"""{_COMMENT_TEXT} {_LONG_TEXT} rawContent text tweet_text post_text status_text
        record.text legacy.full_text note_tweet.note_tweet_results.result.text tweet_content
        post_content content content_text {_POST_TEXT} 正文 内容 文本 文本内容 发布内容 评论 tweet
        body selftext message comment review review_text sentence text_a sentiment_text
        original_tweet textOriginal textDisplay caption caption.text tweets post headline spans 句子
        desc description 描述 title""",
    "title": "title subject post_title review_title 标题 帖子标题 笔记标题 视频标题",
    "id": f"{_COMMENT_ID} id_str idstr rest_id mid {_POST_ID} id ids uri cid post_uri {_HOST_ID}",
    "time": """create_date_time full_created_at 完整日期 评论时间 created_at record.created_at
        发布时间 微博发布时间 发表时间 发帖时间 创建时间 tweet_created_at tweet_created published_at
        publish_time posted_at post_time post_date created_utc created created_time create_time
        legacy.created_at createTimeISO pub_ts datetime timestamp timestamp_ms 发布日期 date 日期
        time 时间""",
    "zone": "timezone",
    "crawled_at": "crawl_time crawled_at scraped_at collected_at 爬取时间 抓取时间 采集时间",
    "author": f"""{_within(_USERS, "id_str idstr id")} author.did uid legacy.user_id_str
        user_info.user_id from_user_id_str from_user_id creator_hash 评论者id 评论用户id 用户id
        用户标识符 作者id 发布者id 博主id author user 作者 用户""",
    "author_name": f"""{_within(_USERS, "screen_name username nick_name handle unique_id")}
        screen_name username nickname handle from_user 评论者昵称 评论用户名 用户昵称 发布者昵称
        博主昵称 作者昵称 昵称 用户名 用户名称 发布人账号 发布者 发布人 微博作者 博主
        {_within(_USERS, "name display_name")} authorMeta.name user_info.nickname
        {_within("core.user_results.result", "core.screen_name legacy.screen_name")} name""",
    "conversation_id": f"""conversation_id thread_id status.idstr status.id root_id rootidstr
        record.reply.root.uri link_id {_POST_ID} mid {_HOST_ID}""",
    "parent_id": """parent_id in_reply_to_status_id_str in_reply_to_status_id in_reply_to_tweet_id
        referenced_tweets.replied_to.id reply_to_status_id reply_to_id in_reply_to_id replyToSID
        in_response_to_tweet_id record.reply.parent.uri parent_comment_id reply_comment.id
        legacy.in_reply_to_status_id_str reply_id 父评论id 上级评论 上级评论id""",
    "parent_text": f"parent_text reply_comment.text status.text {_POST_TEXT}",
    "parent_author": f"""parent_author {_within(_ANSWERED, "user_id_str user_id")} replyToUID
        inReplyToUser.id reply_comment.user.id""",
    "parent_author_name": f"""parent_author_name {_within(_ANSWERED, "screen_name username")}
        replyToSN replied_author""",
    "repost_of": f"""{_within("retweeted_status retweet retweetedTweet reblog", "id_str idstr id")}
        retweeted_status.mid retweet.mid referenced_tweets.retweeted.id retweet_status_id
        retweet_tweet_id 源微博id 原微博id""",
    "is_repost": "is_retweet",
    "reposted_from": "pid",
    "quote_of": """quoted_status_id_str quoted_status_id quotedTweet.id referenced_tweets.quoted.id
        quote_id quote_tweet_id""",
    "original_id": "original.id",
    "original_text": f"{_within(_REPOSTED, _WORDS)} 源微博正文 源微博内容 原微博正文 原微博内容",
    "original_author": f"""{_within(_REPOSTED, _USER_ID)} original.author retweeted_uid
        源用户id 原作者id""",
    "original_author_name": f"{_within(_REPOSTED, _USER_NAME)} 源用户昵称",
    "original_url": "原微博url quote_url",
    "quoted_text": _within(_QUOTED, _WORDS),
    "quoted_author": _within(_QUOTED, _USER_ID),
    "quoted_author_name": f"{_within(_QUOTED, _USER_NAME)} quote_author",
    "edits": "edit_history_tweet_ids",
    "bid": "bid mblogid 微博bid",
    "url": """tweet_url post_url status_url note_url weibo_url aweme_url content_url permalink url
        link 微博url 微博链接 页面网址""",
    "platform": "platform 平台",
    "lang": "lang language language_guess 语言",
    "likes": """likes like_count like_counts likes_count liked_count comment_like_count
        favorite_count favorites like_num up_num digg_count voteup_count ups
        upvotes attitudes_count public_metrics.like_count 评论点赞数 点赞数 点赞量 点赞""",
    "reposts": """reposts reposts_count repost_count retweet_count retweets_count retweets
        reblogs_count repost_num retweet_num shared_count share_count video_share_count shares
        public_metrics.retweet_count 转发数 转发量 转发""",
    "replies": """replies reply_count replies_count comments_count comment_count sub_comment_count
        comment_num num_comments comms_num public_metrics.reply_count 评论回复数 评论数 评论量
        回复数 评论""",
    "label": """label sentiment sentiment_label airline_sentiment polarity class 标签 情感倾向
        情感标签 情感极性 情感 情绪 类别""",
    "score": "score sentiment_score 情感得分 情感分数 得分",
    "target": "target company cashtag entity aspect 对象",
    # Read only from our own format: elsewhere these names mean other things.
    "kind": "kind",
    "action": "action",
    "date_only": "date_only",
    "repeat": "repeat",
}


@lru_cache(maxsize=8192)
def simple(name: str) -> str:
    """A name without what doesn't count. "@用户", the users mentioned, is not "用户"."""
    return re.sub(r"[^\w@]|_", "", unicodedata.normalize("NFKC", name[:100]).casefold())


def _set(names: str) -> frozenset[str]:
    return frozenset(map(simple, names.split()))


NAMES = {field: list(dict.fromkeys(map(simple, names.split()))) for field, names in _NAMES.items()}
# For each name, the fields that it suits, and how well: 0 is best.
SUITS: dict[str, list[tuple[str, int]]] = {}
for _field, _names in NAMES.items():
    for _rank, _name in enumerate(_names):
        SUITS.setdefault(_name, []).append((_field, _rank))
# Any of these marks a table of comments.
COMMENT_NAMES = _set(f"{_COMMENT_TEXT} {_COMMENT_ID} status.id floor_number link_id")
POST_ID_NAMES = _set(_POST_ID)
HOST_ID_NAMES = _set(_HOST_ID)
# These are a post's text only beside a title and a time: they are as likely a user's profile.
DESCRIPTION_NAMES = _set("desc description 描述")
# Columns that tools often write, and that hold no field.
OTHER_NAMES = _set(
    """source statusSource query keyword source_keyword hashtags mentions location ip_location
    gender sex type avatar subreddit fid 工具 发布工具 来源 话题 位置 发布位置 性别 地区 关键词
    序号 页码"""
)
LABEL_FIELDS = ("label", "score", "target")
