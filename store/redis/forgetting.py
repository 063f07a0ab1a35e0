"""Removes a post's or an author's words from wherever a workspace holds them."""

import re
import time
from collections.abc import Collection
from contextlib import suppress

import msgspec
from redis import ResponseError

from ...core.errors import MoodvaneError
from ...core.history import context_key
from ...core.matcher import searchable
from ...core.post import Post, id_key
from ...core.query import any_of
from ...core.text import own_words
from ..columns import keys_of, post_columns, posts_of, with_columns
from ..search import Selection
from ..store import Store
from .blocks import Blocks
from .transaction import retry_conflicts

_REWRITING = ("aof_rewrite_in_progress", "aof_rewrite_scheduled")


def forget(store: Store, post_ids: Collection[str] = (), authors: Collection[str] = ()) -> int:
    """Deletes these posts and those of these authors, and returns how many were stored."""
    platforms = {platform for platform, _ in store.rollups.facets()}
    keys = {id_key(platform, id) for platform in platforms for id in post_ids}
    ids, authors = set(post_ids), {*authors, *(_author_id(store, one) for one in authors)}
    for author in authors:
        for table in store.posts.tables(Selection(author=author), ["key", "record"]):
            keys.update(keys_of(table))
            ids.update(post.id for post in posts_of(table) if post.id)
    corrections = store.edits.corrections()
    keys.update(post.key for post in corrections if post.author in authors)

    # Deleting comes last: if this is interrupted, a second run still finds the author's posts.
    retry_conflicts(lambda: _scrub_blocks(store, ids, authors))
    transaction = store.transaction()
    for post in corrections:
        if post.key not in keys and (clean := _without_copies(post, ids, authors)) != post:
            transaction.put("corrections", {post.key: msgspec.json.encode(clean)})
    histories = [context_key("author", on, author) for on in platforms for author in authors]
    transaction.remove("history", histories)
    transaction.commit(frees_memory=True)
    names = "|".join(map(re.escape, [*post_ids, *authors]))
    store.health.forget_rejects(re.compile(rf"(?<!\w)(?:{names})(?!\w)").search)
    return store.edits.delete(sorted(keys))


def _author_id(store: Store, given: str) -> str:
    """Users know an author's handle more often than the id."""
    written_by = Selection(query="from:" + any_of([given.removeprefix("@")]))
    ids = set(store.posts.table(written_by, ["author"])["author"].to_pylist()) - {""}
    if len(ids) > 1 and given not in ids:
        choices = ", ".join(sorted(ids)[:10])
        raise MoodvaneError(f"several authors go by {given!r}: give one of their ids ({choices})")
    return ids.pop() if len(ids) == 1 else given


def rewrite_log(store: Store) -> None:
    """Redis's log on disk holds all that was ever written, until it is made anew."""
    # A hosted Redis may not allow this.
    with suppress(ResponseError):
        # A rewrite that is under way began with what was there before.
        _await_rewrite(store)
        store.redis.bgrewriteaof()
        _await_rewrite(store)


def _await_rewrite(store: Store) -> None:
    while any(map(store.redis.info("persistence").get, _REWRITING)):
        time.sleep(0.05)


def _scrub_blocks(store: Store, ids: Collection[str], authors: Collection[str]) -> None:
    """Reposts and replies carry the text of what they answer."""
    blocks = Blocks(store)
    for block, table in blocks.read(blocks.between()):
        posts = posts_of(table)
        clean = [_without_copies(post, ids, authors) for post in posts]
        if clean != posts:
            columns = post_columns(clean) | {"searchable": searchable(clean)}
            transaction = store.transaction()
            blocks.replace(transaction, block, with_columns(table, columns))
            transaction.commit(frees_memory=True)


def _without_copies(post: Post, ids: Collection[str], authors: Collection[str]) -> Post:
    original = post.original
    quoted = original and (
        original.id in ids or original.author in authors or original.author_name in authors
    )
    if original and quoted:
        post = msgspec.structs.replace(post, original=None)
    if post.parent_id in ids or (original and quoted and post.parent_id in ("", original.id)):
        post = msgspec.structs.replace(post, text=own_words(post.text), parent_text="")
    return post
