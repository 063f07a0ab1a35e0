"""Posts as Bluesky's API gives them: in searches, feeds, threads and a user's own records."""

from datetime import datetime
from typing import Any

import msgspec

from ...core.post import Original, Post
from .envelopes import dig
from .jetstream import COLLECTION, Record, author_of, from_record
from .numbers import count
from .times import api_time

NAME = "Bluesky API"


def is_post(view: Any) -> bool:
    record = dig(view, "record") or dig(view, "value")
    return isinstance(record, dict) and f"/{COLLECTION}/" in str(view.get("uri"))


def item_posts(item: dict[str, Any]) -> list[Post]:
    """The post of a feed's item, or the repost that put it in the feed."""
    post = _post(item["post"])
    if is_post(parent := dig(item, "reply", "parent")):
        answered = _original(parent)
        post.parent_text, post.parent_author_name = answered.text, answered.author_name
    if not isinstance(reposter := dig(item, "reason", "by", "did"), str):
        return [post]
    reason = item["reason"]
    # Only newer replies give the repost's own address. A user can repost a post just once.
    uri = reason.get("uri") or f"at://{reposter}/app.bsky.feed.repost/{post.id.rpartition('/')[2]}"
    repost = Post("", str(uri), _time(reason), reposter, _handle(reason["by"]), platform="bluesky")
    repost.kind, repost.parent_id, repost.original = "repost", post.id, _original(item["post"])
    repost.lang = post.lang
    return [repost]


def posts(view: dict[str, Any]) -> list[Post]:
    return [_post(view)]


def _post(view: dict[str, Any]) -> Post:
    record = view.get("record") or view["value"]
    record = record | {"createdAt": _either(record, "createdAt", "created_at") or ""}
    post = from_record(str(view["uri"]), msgspec.convert(record, Record), _time(view))
    post.author_name = _handle(view.get("author"))
    post.likes, post.reposts, post.replies = (
        count(str(_either(view, f"{name}Count", f"{name}_count")))
        for name in ("like", "repost", "reply")
    )
    # A quote with pictures wraps the quoted post once more.
    quoted = dig(view, "embed", "record", "record") or dig(view, "embed", "record")
    post.original = _original(quoted) if is_post(quoted) else None
    return post


def _original(view: dict[str, Any]) -> Original:
    text, uri = (view.get("record") or view["value"]).get("text"), str(view["uri"])
    return Original(str(text or ""), uri, author_of(uri), _handle(view.get("author")))


def _handle(profile: Any) -> str:
    return str(dig(profile, "handle") or "")


def _time(view: dict[str, Any]) -> datetime | None:
    return api_time(str(_either(view, "indexedAt", "indexed_at")))


def _either(record: dict[str, Any], name: str, python_name: str) -> Any:
    """A key as the API spells it, or as the Python client saves it."""
    return record.get(name) or record.get(python_name)
