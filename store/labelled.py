"""Copies of the posts that an analyst has labelled, kept for training after the posts expire."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from ..core.post import Label
from ..core.settings.topics import Measure
from .columns import StoredPost
from .redis.topic_set import TrackedTopic
from .redis.transaction import Transaction
from .redis.workspace import Workspace

LABELLED = "corrections"


class GivenLabel(Struct):
    """A correction toward a topic, or the answer to a check. With no label, it takes one back."""

    topic: str
    query: str
    replies: bool
    measure: Measure
    checked: bool
    label: Label | None

    @classmethod
    def of(
        cls, tracked: TrackedTopic, measure: Measure, label: Label | None, checked: bool
    ) -> "GivenLabel":
        topic = tracked.topic
        return cls(topic.name, topic.query, topic.replies, measure, checked, label)

    def replaces(self, other: "GivenLabel") -> bool:
        return replace(self, topic=other.topic, label=other.label) == other


class LabelledPost(StoredPost, kw_only=True):
    """If it is `corrected`, its `label` is a correction of mood."""

    given: list[GivenLabel] = msgspec.field(default_factory=list)


_decode = msgspec.json.Decoder(LabelledPost).decode


def labelled_posts(space: Workspace) -> list[LabelledPost]:
    """Oldest first."""
    posts = map(_decode, space.redis.hvals(space.key(LABELLED)))
    return sorted(posts, key=lambda post: (post.created_at, post.key))


def kept_copy(space: Workspace, key: bytes) -> LabelledPost | None:
    (held,) = space.fetch(LABELLED, [key])
    return _decode(held) if held else None


def keep_labelled(
    space: Workspace,
    transaction: Transaction,
    posts: Sequence[StoredPost],
    labels: Sequence[GivenLabel | None],
) -> None:
    """Keeps each post with the label beside it, and with those that it was given before."""
    keys = [post.key for post in posts]
    held = space.fetch(LABELLED, keys)
    transaction.expect(LABELLED, dict(zip(keys, held, strict=True)))
    for post, new, old in zip(posts, labels, held, strict=True):
        given = _decode(old).given if old else []
        if new:
            given = [one for one in given if not new.replaces(one)] + [new] * bool(new.label)
        if given or post.corrected:
            copy = msgspec.json.encode(asdict(post) | {"given": given})
            transaction.put(LABELLED, {post.key: copy})
        else:
            transaction.remove(LABELLED, [post.key])
