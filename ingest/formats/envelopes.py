"""JSON objects that are no posts themselves: pages of posts, deletions and other notices."""

from typing import Any

from ...core.post import Post
from .jetstream import COLLECTION
from .times import api_time

# The keys under which pages and exports keep their posts.
_WRAPPERS = (
    *("statuses", "comments", "reposts", "weibo", "cards", "card_group", "mblog", "tweet"),
    *("tweets", "posts", "data", "list", "results", "items", "records", "rows", "_source"),
    *("feed", "children"),
)
_NOTICES = frozenset(
    [
        *("limit", "disconnect", "scrub_geo", "warning", "status_withheld", "user_withheld"),
        *("delete", "control", "info", "errors", "meta", "error_code", "card_type", "time_us"),
        *("noResults", "demo"),
    ]
)
# Lists within a page that are context, or no posts at all.
NO_POSTS = frozenset(["includes", "errors", "users", "user", "status", "retweeted_status"])
_EITHER = _NOTICES.union(_WRAPPERS)


def contents(record: dict[str, Any]) -> list[Any] | None:
    """The records that this one wraps, if it is a page. A notice wraps none."""
    if record.get("kind") == "more":  # Reddit's button for further comments
        return []
    if _EITHER.isdisjoint(record):
        return None
    inner = [record[key] for key in _WRAPPERS if isinstance(record.get(key), list | dict)]
    if inner:
        first: Any = next(filter(None, inner), [])
        return first if isinstance(first, list) else [first]
    # An event that names a collection of posts, and was not read as one, is damaged.
    if dig(record, "commit", "collection") == COLLECTION:
        return None
    return None if _NOTICES.isdisjoint(record) else []


def deletion(record: dict[str, Any]) -> Post | None:
    """The deletion that one of X's streams or compliance jobs reports."""
    if record.get("action") == "delete" and "reason" in record and "platform" not in record:
        post_id, when = record.get("id"), record.get("redacted_at")
    else:
        notice = dig(record, "delete", "status") or dig(record, "delete", "tweet")
        post_id = dig(notice, "id_str") or dig(notice, "id")
        when = dig(record, "delete", "timestamp_ms") or dig(record, "delete", "event_at")
    if not isinstance(post_id, str | int):
        return None
    return Post("", str(post_id), api_time(str(when)), platform="x", action="delete")


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
