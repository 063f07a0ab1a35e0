"""An edit replaces a post's text. The post stays counted at the time of its first version."""

from collections.abc import Sequence

from msgspec.structs import replace
from xxhash import xxh3_64_digest

from ..core.post import Post, post_key
from ..models.scorer import Scorer
from ..store.redis.seen import Marks, marked_time
from ..store.redis.transaction import Transaction, retry_conflicts
from ..store.store import Store
from .tabulating import tabulate
from .topic_matching import TopicMatcher


def apply_edit(store: Store, scorer: Scorer, topic_matcher: TopicMatcher, edit: Post) -> None:
    """Scores the new text of a stored post, without context."""
    key, version = post_key(edit), _version(edit)

    def attempt() -> None:
        mark, applied = Marks(store).read([key, version])
        if applied or marked_time(mark) is None:
            return
        transaction = store.transaction()
        Marks(store).add_tombstones(transaction, [version])
        stored = store.posts.get([key]).get(key)
        if stored and stored.text != edit.text:
            post = replace(edit, created_at=stored.created_at)
            texts = scorer.read([post])
            scores = scorer.score_posts([post], texts=texts)
            row = topic_matcher.assign(tabulate([post], texts, scores, scorer.id))
            store.edits.replace(
                transaction, row, topic_matcher.marks(row)[0], scores.entries.tobytes()
            )
        transaction.commit()

    retry_conflicts(attempt)


def with_edits(
    store: Store, transaction: Transaction, posts: list[Post], changes: Sequence[Post]
) -> list[Post]:
    """New posts, with the edits that came in the same batch."""
    edits = [post for post in changes if post.action == "edit"]
    if not edits:
        return posts
    by_key, versions = {post_key(post): post for post in posts}, set()
    for edit in edits:
        key, version = post_key(edit), _version(edit)
        if key in by_key and version not in versions:
            by_key[key] = replace(edit, created_at=by_key[key].created_at)
            versions.add(version)
    Marks(store).add_tombstones(transaction, list(versions))
    return list(by_key.values())


def _version(edit: Post) -> bytes:
    """Marked once the edit is applied, so that a repeat of it can't undo a later one."""
    return xxh3_64_digest(post_key(edit) + f"{edit.created_at}{edit.text}".encode())
