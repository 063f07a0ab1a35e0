"""Removes a post's or an author's words from wherever a workspace holds them."""

import math
import time
from collections.abc import Collection
from typing import NamedTuple

import msgspec
import pyarrow as pa

from ..core.durations import DAY
from ..core.errors import MoodvaneError
from ..core.history import context_key
from ..core.post import Post, id_key, id_keys
from ..core.query import any_of
from ..core.weibo_ids import numeric_id, short_id
from .blocks import Block, Rows
from .carried_words import ERASED, Erased, Eraser
from .columns import POST_COLUMNS, keys_of, posts_of
from .disk.folder import TableError
from .redis.transaction import Transaction, retry_conflicts
from .rejected_rows import erase_rejected
from .sealing import publish, seal, vacuum
from .search import Selection
from .store import Store

# How many erased posts one pass over the stored posts looks for.
AT_ONCE = 100_000
DELETED_AT_ONCE = 20_000


class Forgotten(NamedTuple):
    removed: int
    # Other posts, that carried their words.
    cleaned: int


def forget(
    store: Store, post_ids: Collection[str] = (), authors: Collection[str] = ()
) -> Forgotten:
    """Deletes these posts and those of these authors, and takes their words out of all others.

    When it returns, no file of the table holds them. Redis's own files do until `purge_log`.
    """
    platforms = {platform for platform, _ in store.rollups.facets()}
    doomed: dict[bytes, Erased | None] = {
        id_key(platform, spelling): Erased(platform, spelling)
        for platform in platforms
        for id in post_ids
        for spelling in spellings(platform, id)
    }
    named = {(platform, name.removeprefix("@")) for platform in platforms for name in authors}
    ids = {*authors, *(_author_id(store, one) for one in authors)}
    for author in ids:
        for table in store.posts.tables(Selection(author=author), ["key", *POST_COLUMNS]):
            doomed |= dict.fromkeys(keys_of(table))
            named |= {pair for post in posts_of(table) for pair in _names(post)}
    for post in store.edits.corrections():
        if post.author in ids or post.key in doomed:
            doomed[post.key] = Erased.of(post)
            named |= _names(post) if post.author in ids else set()

    # Deleting comes after: if this is interrupted, a second run still finds the author's names.
    cleaned = _erase(store, Eraser([], named), spared=doomed) if named else set()
    transaction = store.transaction()
    transaction.remove("history", [context_key("author", on, id) for on in platforms for id in ids])
    transaction.commit(frees_memory=True)
    keys, removed = list(doomed), 0
    for start in range(0, len(keys), DELETED_AT_ONCE):
        removed += store.edits.delete({key: doomed[key] for key in keys[start:][:DELETED_AT_ONCE]})
    cleaned |= erase_queued(store)
    purge_files(store)
    return Forgotten(removed, len(cleaned))


def spellings(platform: str, post_id: str) -> set[str]:
    """A Weibo post has a short id and a numeric one, and release 0.1 stored either."""
    if len(id_keys(platform, post_id)) == 1:
        return {post_id}
    numeric = numeric_id(post_id) or post_id
    return {post_id, numeric, short_id(numeric) or numeric}


def erase_queued(store: Store) -> set[bytes]:
    """Takes the words of deleted posts out of the others, and returns the keys of those cleaned."""
    cleaned: set[bytes] = set()
    queued = list(store.redis.hgetall(store.key(ERASED)).items())
    for start in range(0, len(queued), AT_ONCE):
        some = dict(queued[start : start + AT_ONCE])
        posts = [msgspec.msgpack.decode(one, type=Erased) for one in some.values()]
        found = _erase(store, Eraser(posts))
        transaction = store.transaction()
        transaction.remove(ERASED, list(some))
        if found or any(post.words for post in posts):
            transaction.update("lowest", "status", {"unpurged_since": time.time()})
        transaction.commit(frees_memory=True)
        cleaned |= found
    return cleaned


def without_deleted_words(store: Store, table: pa.Table) -> pa.Table:
    """New posts without the originals and parents that they carry, where those were deleted."""
    if not any(block.keys_only for block in store.blocks.index()):
        return table
    platforms = table["platform"].to_pylist()
    links = {
        id_key(platform, id): Erased(platform, id)
        for name in ("parent_id", "original_id")
        for platform, id in set(zip(platforms, table[name].to_pylist(), strict=True))
        if id
    }
    deleted = store.lookup.deleted(list(links))
    return Eraser(map(links.__getitem__, deleted)).clean_table(table)[0] if deleted else table


def purge_files(store: Store) -> None:
    """Leaves the table with no file that holds an old version of any post."""
    if store.folder():
        retry_conflicts(lambda: seal(store))
        if publish(store):
            raise TableError(
                f"the table of workspace {store.name!r} holds posts that Redis has lost: start "
                "`moodvane run` or a worker, which restores them, and then try again"
            )
        retry_conflicts(lambda: vacuum(store, grace=0))


def _erase(store: Store, eraser: Eraser, spared: Collection[bytes] = ()) -> set[bytes]:
    """One pass over the stored posts, the corrections and the rejected rows."""
    cleaned: set[bytes] = set()

    def choose(block: Block) -> Rows:
        rows = block.current()
        rows = rows[eraser.suspects(store.blocks.read(block, eraser.columns, rows))]
        if not len(rows):
            return rows
        return rows[eraser.clean_table(store.blocks.read(block, POST_COLUMNS, rows))[1]]

    def clean(transaction: Transaction, rows: pa.Table) -> pa.Table:
        rows = eraser.clean_table(rows)[0]
        cleaned.update(keys_of(rows))
        # A repost with no words of its own is remembered by the keywords of what it passes on.
        texts = zip(keys_of(rows), rows["text"].to_pylist(), strict=True)
        transaction.remove("history", [key for key, text in texts if not text.strip()])
        return rows

    # Nothing carries a post before it is written, though clocks and zones can be wrong.
    times = [post.time or -math.inf for post in eraser.posts]
    since = -math.inf if eraser.authors else min(times) - DAY
    store.rewrite.every_block(clean, choose, since, recount=False)
    # Words that were learned from one block may have been carried in an earlier one.
    if any(post.time is None and post.words for post in eraser.posts):
        store.rewrite.every_block(clean, choose, since, recount=False)

    transaction = store.transaction()
    for post in store.edits.corrections():
        if (without := eraser.clean(post)) != post:
            transaction.put("corrections", {post.key: msgspec.json.encode(without)})
    transaction.commit(frees_memory=True)
    erase_rejected(store, eraser)
    return cleaned.difference(spared)


def _names(post: Post) -> set[tuple[str, str]]:
    return {(post.platform, name) for name in (post.author, post.author_name) if name}


def _author_id(store: Store, given: str) -> str:
    """Users know an author's handle more often than the id."""
    written_by = Selection(query="from:" + any_of([given.removeprefix("@")]))
    ids = set(store.posts.table(written_by, ["author"])["author"].to_pylist()) - {""}
    if len(ids) > 1 and given not in ids:
        choices = ", ".join(sorted(ids)[:10])
        raise MoodvaneError(f"several authors go by {given!r}: give one of their ids ({choices})")
    return ids.pop() if len(ids) == 1 else given
