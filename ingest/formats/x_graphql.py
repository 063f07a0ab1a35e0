"""Tweets as X's web client gets them, which Zeeschuimer, twikit and others save.

Each wraps a tweet of API v1.1, as `legacy`, and keeps its user, its long text and the tweets that
it carries beside that.
"""

from typing import Any

import msgspec

from ...core.post import Post
from . import x_v1
from .envelopes import dig

NAME = "X GraphQL"
# Where a tweet holds another, which is context and no post of the file.
CARRIED = ("retweeted_status_result", "quoted_status_result", "quotedRefResult")


def is_tweet(record: dict[str, Any]) -> bool:
    legacy = record.get("legacy")
    return isinstance(legacy, dict) and ("full_text" in legacy or "conversation_id_str" in legacy)


def posts(record: dict[str, Any]) -> list[Post] | None:
    return x_v1.posts(msgspec.convert(_as_v1(record), x_v1.Tweet, strict=False))


def adaptive_posts(objects: dict[str, Any]) -> list[Post]:
    """The tweets in the `globalObjects` of the older web API, which names others by id."""
    tweets, users = objects["tweets"], objects.get("users")
    retweeted = {str(dig(tweet, "retweeted_status_id_str")) for tweet in tweets.values()}

    def whole(tweet_id: Any, depth: int) -> dict[str, Any] | None:
        if not isinstance(tweet := tweets.get(str(tweet_id)), dict):
            return None
        carried = {
            key: whole(tweet.get(f"{key}_id_str"), depth - 1)
            for key in ("retweeted_status", "quoted_status")
            if depth
        }
        return tweet | carried | {"user": dig(users, str(tweet.get("user_id_str")))}

    own = filter(None, (whole(key, 1) for key in tweets if key not in retweeted))
    return [post for tweet in own for post in posts({"legacy": tweet}) or []]


def _as_v1(record: dict[str, Any]) -> dict[str, Any]:
    tweet = dict(record["legacy"])
    tweet["id_str"] = tweet.get("id_str") or record.get("rest_id")
    user = dig(record, "core", "user_results", "result") or dig(
        record, "core", "user_result", "result"
    )
    user = user or record.get("user") or tweet.get("user")
    names = (dig(user, *place, "screen_name") for place in (["core"], ["legacy"], []))
    tweet["user"] = {
        "id_str": tweet.get("user_id_str") or dig(user, "rest_id") or dig(user, "id_str") or "",
        "screen_name": next(filter(None, names), ""),
    }
    if text := dig(record, "note_tweet", "note_tweet_results", "result", "text"):
        tweet["extended_tweet"] = {"full_text": text}
    elif article := dig(record, "article", "article_results", "result"):
        # The tweet itself is only a link to the article.
        parts = (dig(article, "title"), dig(article, "preview_text"), tweet.get("full_text"))
        tweet["extended_tweet"] = {"full_text": "\n".join(map(str, filter(None, parts)))}
    versions = dig(record, "edit_control", "edit_tweet_ids")
    first = versions[0] if versions and isinstance(versions, list) else None
    if first := dig(record, "edit_control", "initial_tweet_id") or first:
        tweet["edit_history"] = {"initial_tweet_id": first}
    for key in ("retweeted_status", "quoted_status"):
        carried = dig(record, f"{key}_result", "result") or dig(tweet, f"{key}_result", "result")
        # A tweet whose replies are limited is wrapped once more.
        carried = dig(carried, "tweet") or carried
        if isinstance(carried, dict) and is_tweet(carried):
            tweet[key] = _as_v1(carried)
    return tweet
