"""Reads files through and says how they were read, storing nothing."""

from array import array
from collections import Counter
from datetime import datetime

import numpy as np
from msgspec import Struct

from ..core.post import Post, id_key, post_key
from .archives import Archives, Progress
from .batch import Rejected
from .reading import Findings

EXAMPLES = 3


class Inspection(Struct):
    files: list[Findings] = []
    read: int = 0
    posts: int = 0
    distinct: int = 0
    deletes: int = 0
    ignored: int = 0
    rejected: int = 0
    reasons: dict[str, int] = {}
    first: datetime | None = None
    last: datetime | None = None
    date_only: int = 0
    damaged_ids: int = 0
    with_parent: int = 0
    # In the files, or carried by the post's own record.
    parents_found: int = 0
    platforms: dict[str, int] = {}
    examples: list[Post] = []
    # The first row rejected for each reason.
    rejected_examples: list[Rejected] = []
    notes: list[str] = []


def inspect(archives: Archives, progress: Progress | None = None) -> Inspection:
    found = Inspection()
    platforms: Counter[str] = Counter()
    keys, wanted = array("Q"), array("Q")  # 8 bytes a post, however many there are
    for batch in archives.batches(progress):
        posts = [post for post in batch.posts if post.action != "delete"]
        found.read += batch.read
        found.ignored += batch.ignored
        found.deletes += len(batch.posts) - len(posts)
        for row in batch.rejected:
            if row.reason not in found.reasons:
                found.rejected_examples.append(row)
            found.reasons[row.reason] = found.reasons.get(row.reason, 0) + 1
        found.examples += posts[: EXAMPLES - len(found.examples)]
        found.date_only += sum(post.date_only for post in posts)
        platforms.update(post.platform for post in posts)
        times = [*filter(None, [found.first, found.last, *(post.created_at for post in posts)])]
        found.first, found.last = min(times, default=None), max(times, default=None)
        keys.frombytes(b"".join(map(post_key, posts)))
        children = [post for post in posts if post.parent_id]
        found.with_parent += len(children)
        absent = (post for post in children if not _carries_parent(post))
        wanted.frombytes(b"".join(id_key(post.platform, post.parent_id) for post in absent))

    found.files, found.notes = archives.findings, archives.notes()
    found.posts, found.distinct = len(keys), len(np.unique(keys))
    found.parents_found = found.with_parent - int(np.isin(wanted, keys, invert=True).sum())
    found.rejected = sum(found.reasons.values())
    found.damaged_ids = sum(file.damaged_ids for file in found.files)
    found.platforms = dict(platforms.most_common())
    return found


def _carries_parent(post: Post) -> bool:
    return bool(post.parent_text or (post.original and post.original.id == post.parent_id))
