"""One post in full: its thread, its context, and the words that drove its label."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from ..core.history import conversation_of
from ..core.post import LABELS, Label, Post
from ..models.scorer import Scorer
from ..store.columns import StoredPost
from ..store.search import Selection
from ..store.store import Store

REPLIES = 10
KEY_WORDS, LEAST_WEIGHT = 8, 0.05

_ADDRESSES = {"x": "https://x.com/i/status/{}", "weibo": "https://m.weibo.cn/detail/{}"}


@dataclass(frozen=True)
class PostDetail:
    post: StoredPost
    # The root, then the parent, where they are stored.
    above: list[StoredPost]
    # The thread's latest other posts that have words, and how many it has in all.
    thread: list[StoredPost]
    thread_size: int
    # The earlier posts that the model read with it, by kind of context.
    context: dict[str, list[StoredPost]]
    # Before any correction.
    model_label: Label | None
    # The strongest first. A weight above zero pushed towards the model's label.
    words: list[tuple[str, float]]


def original_address(post: Post) -> str:
    """Where the post is on its platform, or "". Only a web address can become a link."""
    if re.match(r"https?://", post.url):
        return post.url
    known = post.platform in _ADDRESSES and post.id.isdigit()
    return _ADDRESSES[post.platform].format(quote(post.id)) if known else ""


def post_detail(store: Store, scorer: Scorer, key: str) -> PostDetail | None:
    """The post with this hexadecimal key, or None where it is not stored."""
    found = store.posts.get([bytes.fromhex(key)]) if re.fullmatch("[0-9a-f]{16}", key) else {}
    if not found:
        return None
    (post,) = found.values()
    above = list(dict.fromkeys(key for key in (post.root, post.parent) if key))
    context = {
        "conversation": post.conversation,
        "author": post.author_history,
        "hashtag": post.hashtag_history,
    }
    related = store.posts.get([*above, *(key for keys in context.values() for key in keys)])

    def stored(keys: list[bytes]) -> list[StoredPost]:
        return [related[key] for key in keys if key in related]

    size, thread = 1, []
    if conversation := conversation_of(post):
        where = Selection(thread=conversation, platform=post.platform)
        members = store.posts.search(where, 10 * REPLIES)
        size = members.total
        others = [one for one in members.posts if one.text and one.key not in (post.key, *above)]
        thread = others[:REPLIES][::-1]
    label = max(LABELS, key=lambda name: getattr(post, name)) if post.alone else None
    weights = dict(scorer.explain(post, label=label).words) if label else {}
    telling = [pair for pair in weights.items() if abs(pair[1]) >= LEAST_WEIGHT]
    strongest = sorted(telling, key=lambda pair: -abs(pair[1]))[:KEY_WORDS]
    kept = {kind: posts for kind, keys in context.items() if (posts := stored(keys))}
    return PostDetail(post, stored(above), thread, size, kept, label, strongest)
