"""Finds the root of a reply whose record, as in X's API v1.1, names only its parent."""

from collections import OrderedDict

from ..core.post import Post

_REMEMBERED_REPLIES = 200_000


class Roots:
    """Remembers the root of each recent reply, for the replies to it."""

    def __init__(self) -> None:
        self._roots: OrderedDict[str, str] = OrderedDict()

    def fill_in(self, post: Post) -> Post:
        """Gives a reply the root of its parent, which must have come before it."""
        if post.kind == "reply" and post.id:
            post.conversation_id = post.conversation_id or self._roots.get(post.parent_id, "")
            self._roots[post.id] = post.conversation_id or post.parent_id
            if len(self._roots) > _REMEMBERED_REPLIES:
                self._roots.popitem(last=False)
        return post
