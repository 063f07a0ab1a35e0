"""Events of Bluesky's Jetstream. Only commits to the collection of posts are posts."""

from datetime import UTC, datetime, timedelta
from typing import Annotated

from msgspec import Meta, Struct

from ...core.post import Post
from .times import api_time

COLLECTION = "app.bsky.feed.post"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Link(Struct, gc=False):
    uri: str = ""
    # A quote with pictures wraps its link once more.
    record: "Link | None" = None


class Reply(Struct, gc=False):
    root: Link
    parent: Link


class Record(Struct, rename="camel", gc=False):
    text: str = ""
    created_at: str = ""
    langs: list[str] | None = None
    reply: Reply | None = None
    embed: Link | None = None


class Commit(Struct, gc=False):
    operation: str
    collection: str
    rkey: str
    record: Record | None = None


class Event(Struct, gc=False):
    did: str
    time_us: Annotated[int, Meta(ge=0, le=10**17)]
    commit: Commit | None = None


def posts(event: Event) -> list[Post] | None:
    commit = event.commit
    if commit is None or commit.collection != COLLECTION:
        return []
    relayed = _EPOCH + timedelta(microseconds=event.time_us)
    uri = f"at://{event.did}/{COLLECTION}/{commit.rkey}"
    if commit.operation == "delete":
        return [Post("", uri, relayed, event.did, platform="bluesky", action="delete")]
    if commit.record is None:
        return None
    post = from_record(uri, commit.record, relayed)
    post.action = "edit" if commit.operation == "update" else "create"
    return [post]


def from_record(uri: str, record: Record, seen_at: datetime | None) -> Post:
    """The post at this address, which the network first saw at `seen_at`."""
    # The client may claim any time, but it can't have posted after the post was seen.
    created_at = min(filter(None, [api_time(record.created_at), seen_at]), default=None)
    post = Post(record.text, uri, created_at, author_of(uri), platform="bluesky")
    post.lang = record.langs[0].partition("-")[0] if record.langs else ""
    quoted = record.embed and record.embed.record
    quoted_uri = (quoted.record or quoted).uri if quoted else ""
    if record.reply:
        post.conversation_id, post.parent_id = record.reply.root.uri, record.reply.parent.uri
        post.kind, post.parent_author = "reply", author_of(post.parent_id)
    elif COLLECTION in quoted_uri:
        post.parent_id, post.kind = quoted_uri, "quote"
    return post


def author_of(uri: str) -> str:
    return uri.removeprefix("at://").partition("/")[0]
