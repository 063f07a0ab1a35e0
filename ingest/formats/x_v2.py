"""X's API v2: pages and stream lines, and tweets that twarc has flattened.

The API's specification spells several fields with both "tweet" and "post".
"""

from typing import Any

from msgspec import Struct

from ...core.post import Original, Post
from .markup import plain_text
from .numbers import count
from .x_v1 import as_retweet, tweet_time


class User(Struct, gc=False):
    id: str = ""
    username: str = ""


class NoteTweet(Struct, gc=False):
    text: str = ""


class Metrics(Struct, gc=False):
    like_count: int = 0
    retweet_count: int = 0
    repost_count: int = 0
    reply_count: int = 0


class Tweet(Struct, gc=False):
    """A tweet, or a reference to one, which has a `type` and, if flattened, the rest too."""

    id: str
    type: str = ""
    text: str | None = None
    note_tweet: NoteTweet | None = None
    note_post: NoteTweet | None = None
    created_at: str = ""
    author_id: str = ""
    author: User | None = None
    conversation_id: str = ""
    in_reply_to_user_id: str | None = None
    referenced_tweets: "list[Tweet] | None" = None
    referenced_posts: "list[Tweet] | None" = None
    edit_history_tweet_ids: list[str] | None = None
    edit_history_post_ids: list[str] | None = None
    public_metrics: Metrics | None = None
    lang: str = ""

    @property
    def first_id(self) -> str:
        return (self.edit_history_tweet_ids or self.edit_history_post_ids or [self.id])[0]

    @property
    def references(self) -> "list[Tweet]":
        return self.referenced_tweets or self.referenced_posts or []

    @property
    def has_v2_fields(self) -> bool:
        edits = self.edit_history_tweet_ids or self.edit_history_post_ids
        expanded = self.author_id and self.author
        note = self.note_tweet or self.note_post
        return bool(edits or expanded or note or self.references or self.public_metrics)


class Includes(Struct, gc=False):
    users: list[User] = []
    tweets: list[Tweet] = []
    posts: list[Tweet] = []


class PageMeta(Struct, gc=False):
    newest_id: str = ""


class Page(Struct, gc=False):
    data: Tweet | list[Tweet]
    includes: Includes | None = None
    meta: PageMeta | None = None
    matching_rules: Any = None


def page_posts(page: Page) -> list[Post] | None:
    tweets = page.data if isinstance(page.data, list) else [page.data]
    marked = page.includes or page.matching_rules or (page.meta and page.meta.newest_id)
    if any(tweet.text is None for tweet in tweets):
        return None
    if not marked and not any(tweet.author_id or tweet.has_v2_fields for tweet in tweets):
        return None
    includes = page.includes or Includes()
    names = {user.id: user.username for user in includes.users}
    known = {tweet.id: tweet for tweet in (*includes.tweets, *includes.posts, *tweets)}
    return [_post(tweet, known, names) for tweet in tweets]


def flattened_posts(tweet: Tweet) -> list[Post] | None:
    return [_post(tweet, {}, {})] if tweet.text is not None and tweet.has_v2_fields else None


def _original(tweet: Tweet, names: dict[str, str]) -> Original:
    note = tweet.note_tweet or tweet.note_post
    author = tweet.author or User(tweet.author_id, names.get(tweet.author_id, ""))
    text = plain_text((note and note.text) or tweet.text or "")
    return Original(text, tweet.first_id, tweet.author_id or author.id, author.username)


def _post(tweet: Tweet, known: dict[str, Tweet], names: dict[str, str]) -> Post:
    own = _original(tweet, names)
    root = tweet if tweet.conversation_id == tweet.id else known.get(tweet.conversation_id)
    post = Post(
        own.text,
        own.id,
        tweet_time(tweet.created_at, tweet.id),
        own.author,
        own.author_name,
        root.first_id if root else tweet.conversation_id,
        platform="x",
        action="create" if own.id == tweet.id else "edit",
        lang=tweet.lang,
    )
    others = {link.type: _original(known.get(link.id, link), names) for link in tweet.references}
    if retweeted := others.get("retweeted") or others.get("reposted"):
        # X makes each retweet a conversation of its own; ours is the original's.
        post.parent_id, post.conversation_id = retweeted.id, ""
        as_retweet(post, retweeted if retweeted.text else None)
        return post
    if quoted := others.get("quoted"):
        post.parent_id, post.kind = quoted.id, "quote"
        post.original = quoted if quoted.text else None
    if answered := others.get("replied_to"):
        post.parent_id, post.parent_text, post.kind = answered.id, answered.text, "reply"
        post.parent_author = tweet.in_reply_to_user_id or answered.author
        post.parent_author_name = answered.author_name or names.get(post.parent_author, "")
    if metrics := tweet.public_metrics:
        post.likes, post.replies = count(metrics.like_count), count(metrics.reply_count)
        post.reposts = count(metrics.retweet_count or metrics.repost_count)
    return post
