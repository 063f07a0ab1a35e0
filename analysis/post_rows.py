"""Stored posts as rows: all of a query's, the newest, or one in full."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct, convert
from msgspec.structs import asdict

from ..core.errors import NotFoundError, ParameterError
from ..core.post import LABELS, Label, ScoredPost, id_key
from ..store.columns import SCORED_COLUMNS, StoredPost, scored_posts_of
from .post_detail import original_address, post_detail
from .scope import Scope

NEWEST = 20


class KeyedPost(ScoredPost, kw_only=True):
    """A scored post, with the key that finds it again and which labels an analyst set."""

    key: str
    corrected: bool
    corrected_toward: list[str]


class Search(Struct):
    total: int
    posts: list[KeyedPost]


class WordWeight(Struct):
    word: str
    weight: float


class PostInFull(Struct):
    post: KeyedPost
    link: str
    model_label: Label | None
    without_context: dict[Label, float] | None
    words: list[WordWeight]
    above: list[KeyedPost]
    thread: list[KeyedPost]
    thread_size: int
    context: dict[str, list[KeyedPost]]


def keyed(posts: Sequence[StoredPost]) -> list[KeyedPost]:
    return [convert(asdict(post) | {"key": post.key.hex()}, KeyedPost) for post in posts]


def post_rows(scope: Scope) -> Iterator[list[ScoredPost]]:
    """The stored posts with their sentiment and topics, oldest first."""
    names = scope.store.topics.current().names()
    for table in scope.store.posts.tables(scope.selection(), SCORED_COLUMNS):
        yield scored_posts_of(table, names)


def search(scope: Scope) -> Search:
    """The exact number of stored posts that match, and the newest of them."""
    found = scope.store.posts.search(scope.selection(), scope.query.limit or NEWEST)
    return Search(found.total, keyed(found.posts))


def read_key(text: str) -> bytes:
    if not re.fullmatch("[0-9a-f]{16}", str(text)):
        raise NotFoundError("key", "no such post is stored")
    return bytes.fromhex(text)


def post_key(scope: Scope) -> bytes:
    """The key of the one stored post that the query's `id` or `key` names."""
    query = scope.query
    if query.id:
        platforms = [query.platform] if query.platform else ["", *scope.facets["platform"]]
        keys = [id_key(platform, query.id) for platform in platforms]
    elif query.key:
        keys = [read_key(query.key)]
    else:
        raise ParameterError("id", "give the post's `id`, or its `key`")
    found = list(scope.store.posts.get(keys))
    if len(found) > 1:
        raise ParameterError("platform", "several platforms have this id: give the `platform` too")
    if not found:
        raise _not_stored(scope)
    return found[0]


def post_in_full(scope: Scope) -> PostInFull:
    """One post with its thread, its context, and the words for (+) and against (-) its label."""
    found = post_detail(scope.store, scope.scorer(), post_key(scope).hex())
    if found is None:
        raise _not_stored(scope)
    post = found.post
    return PostInFull(
        post=keyed([post])[0],
        link=original_address(post),
        model_label=found.model_label,
        without_context=dict(zip(LABELS, post.alone, strict=True)) if post.alone else None,
        words=[WordWeight(word, round(weight, 2)) for word, weight in found.words],
        above=keyed(found.above),
        thread=keyed(found.thread),
        thread_size=found.thread_size,
        context={kind: keyed(posts) for kind, posts in found.context.items()},
    )


def _not_stored(scope: Scope) -> NotFoundError:
    return NotFoundError("id" if scope.query.id else "key", "no such post is stored")
