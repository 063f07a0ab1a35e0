"""Tweets of X's API v1.1, which the account archive also uses."""

import re
from datetime import UTC, datetime

from msgspec import Struct

from ...core.post import Original, Post
from .ids import id_time
from .markup import plain_text
from .numbers import count
from .times import api_time

RETWEET = re.compile(r"RT @(\w+): ?")


class User(Struct, gc=False):
    id_str: str = ""
    id: int | str = ""
    screen_name: str = ""


class Extended(Struct, gc=False):
    full_text: str = ""


class EditHistory(Struct, gc=False):
    initial_tweet_id: str = ""


class Entities(Struct, gc=False):
    """A tweet's links and tags, of which only the presence matters."""


class Tweet(Struct, gc=False):
    id_str: str
    created_at: str = ""
    text: str | None = None
    full_text: str | None = None
    extended_tweet: Extended | None = None
    user: User | None = None
    user_id_str: str | None = None
    entities: Entities | None = None
    conversation_id_str: str | None = None
    in_reply_to_user_id_str: str | None = None
    in_reply_to_screen_name: str | None = None
    in_reply_to_status_id_str: str | None = None
    in_reply_to_status_id: int | str | None = None
    retweeted_status: "Tweet | None" = None
    quoted_status: "Tweet | None" = None
    quoted_status_id_str: str | None = None
    edit_history: EditHistory | None = None
    lang: str | None = None
    favorite_count: int | str | None = None
    retweet_count: int | str | None = None
    reply_count: int | str | None = None


def tweet_time(created_at: str, tweet_id: str) -> datetime | None:
    if moment := api_time(created_at):
        return moment
    issued = id_time(tweet_id)
    return datetime.fromtimestamp(issued.seconds, UTC) if issued else None


def as_retweet(post: Post, original: Original | None) -> None:
    """Moves the words of a retweet, which are not its author's, into `original`."""
    marked = RETWEET.match(post.text)
    if original is None:
        words = post.text[marked.end() :] if marked else post.text
        original = Original(words, post.parent_id)
    if marked and not original.author_name:
        original.author_name = marked[1]
    post.text, post.kind, post.original = "", "repost", original


def _original(tweet: Tweet) -> Original:
    user = tweet.user or User()
    text = tweet.extended_tweet and tweet.extended_tweet.full_text
    text = text or max(tweet.full_text or "", tweet.text or "", key=len)
    first_id = (tweet.edit_history and tweet.edit_history.initial_tweet_id) or tweet.id_str
    author = user.id_str or str(user.id) or tweet.user_id_str or ""
    return Original(plain_text(text), first_id, author, user.screen_name)


def posts(tweet: Tweet) -> list[Post] | None:
    if not (tweet.user or tweet.entities) or (tweet.text is None and tweet.full_text is None):
        return None
    own = _original(tweet)
    post = Post(
        own.text,
        own.id,
        tweet_time(tweet.created_at, tweet.id_str),
        own.author,
        own.author_name,
        platform="x",
        action="create" if own.id == tweet.id_str else "edit",
        lang=tweet.lang or "",
    )
    if tweet.retweeted_status:
        original = _original(tweet.retweeted_status)
        post.parent_id = original.id
        as_retweet(post, original)
        # Its counts are the original's, and are not counted again.
        return [post]
    if tweet.quoted_status or tweet.quoted_status_id_str:
        post.original = _original(tweet.quoted_status) if tweet.quoted_status else None
        post.parent_id = post.original.id if post.original else tweet.quoted_status_id_str or ""
        post.kind = "quote"
    if answered := tweet.in_reply_to_status_id_str or tweet.in_reply_to_status_id:
        post.parent_id, post.kind = str(answered), "reply"
        post.conversation_id = tweet.conversation_id_str or ""
    post.parent_author = tweet.in_reply_to_user_id_str or ""
    post.parent_author_name = tweet.in_reply_to_screen_name or ""
    if post.kind == "post" and RETWEET.match(post.text):
        as_retweet(post, None)
    post.likes = count(tweet.favorite_count)
    post.reposts = count(tweet.retweet_count)
    post.replies = count(tweet.reply_count)
    return [post]
