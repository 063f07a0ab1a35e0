"""Finds the root of a reply whose record, as in X's API v1.1, names only its parent."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator

from ..core.post import Post

_REMEMBERED_REPLIES = 200_000


def with_roots(posts: Iterable[Post]) -> Iterator[Post]:
    """The same posts, which must come in time order."""
    roots: OrderedDict[str, str] = OrderedDict()
    for post in posts:
        if post.kind == "reply" and post.id:
            post.conversation_id = post.conversation_id or roots.get(post.parent_id, "")
            roots[post.id] = post.conversation_id or post.parent_id
            if len(roots) > _REMEMBERED_REPLIES:
                roots.popitem(last=False)
        yield post
