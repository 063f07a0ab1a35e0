"""The queue of "Check labels": random posts of a topic, for an analyst to label unprompted.

A drawn post waits in the store until it is answered, so that asking again gives the same one and
nobody can pick which posts enter the sample.
"""

import math
import time
from collections.abc import Iterator
from datetime import datetime

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ..core.durations import DAY
from ..core.errors import NotFoundError
from ..core.settings.topics import Measure
from ..store.checks import TRAIT_COLUMNS, Answer, Check, Frame, Traits, traits_of
from ..store.columns import StoredPost
from ..store.labelled import GivenLabel, keep_labelled, kept_copy
from ..store.redis.transaction import retry_conflicts
from ..store.search import Selection
from .scope import Scope

# Drawing reads through the whole period, so it is done for this many posts at least.
DRAWN_AT_ONCE, MOST_AT_ONCE = 20, 1_000
# A rolling period moves. Draws still serve until it has moved by this share of its length.
DRIFT = 0.02
WAIT_SECONDS = DAY


class PostToCheck(Struct):
    """A post with all that a reader would see, and nothing that the model said."""

    key: str
    id: str
    topic: str
    # What to judge: the post's sentiment toward the topic, or the mood of the whole post.
    sentiment: Measure
    created_at: datetime
    platform: str
    author_name: str
    text: str
    # The post that it answers, reposts or quotes, where its record or the store has it.
    context: str


def posts_to_check(
    scope: Scope, count: int, random: np.random.Generator | None = None
) -> list[PostToCheck]:
    """The next posts of the queue. There are fewer only once the rest have been checked."""
    store, measure = scope.store, scope.measure()
    waiting = retry_conflicts(lambda: _waiting(scope, count, random or np.random.default_rng()))
    posts = store.posts.get(check.key for check in waiting)
    if gone := [check.key for check in waiting if check.key not in posts]:
        transaction = store.transaction()
        store.checks.remove(transaction, waiting[0].sample, gone)
        transaction.commit()
        return posts_to_check(scope, count, random)
    parents = store.posts.get(post.parent for post in posts.values() if post.parent)

    def shown(post: StoredPost) -> PostToCheck:
        parent = parents[post.parent].text if post.parent in parents else ""
        return PostToCheck(
            key=post.key.hex(),
            id=post.id,
            topic=scope.topic,
            sentiment=measure,
            created_at=scope.local(post.created_at.timestamp() if post.created_at else 0),
            platform=post.platform,
            author_name=post.author_name,
            text=post.text,
            context=post.original.text if post.original else post.parent_text or parent,
        )

    return [shown(posts[check.key]) for check in waiting]


def answer_check(scope: Scope, key: bytes | None, answer: Answer | None) -> None:
    """Answers a drawn post. None puts it back at the head of the queue; no key means the latest."""
    store, (tracked,) = scope.store, scope.store.topics.named([scope.topic])

    def attempt() -> None:
        checks = [
            check
            for sample, some in store.checks.by_sample().items()
            if sample.series == tracked.series
            and (not scope.query.sentiment or sample.measure == scope.measure())
            for check in some
            if (check.key == key if key else check.answer)
        ]
        if not checks:
            problem = "that post was not drawn" if key else "no post has been checked"
            raise NotFoundError("key", f"{problem} for the topic {scope.topic!r}")
        # A post may have been drawn for both measures: the one that waits, or the latest.
        check = max(
            checks,
            key=lambda one: (bool(answer) != bool(one.answer), one.answered_at, one.drawn_at),
        )
        transaction = store.transaction()
        check = store.checks.answer(transaction, check, answer)
        if post := store.posts.get([check.key]).get(check.key) or kept_copy(store, check.key):
            given = GivenLabel.of(tracked, check.measure, check.label, checked=True)
            keep_labelled(store, transaction, [post], [given])
        transaction.commit()

    retry_conflicts(attempt)


def _waiting(scope: Scope, count: int, random: np.random.Generator) -> list[Check]:
    """The unanswered checks for this period and these filters, after drawing more if need be."""
    store, status, now = scope.store, scope.status, time.time()
    start = max(scope.period[0], status.posts_from, status.first or -math.inf)
    frame = Frame(start, min(scope.period[1], (status.newest or start) + 1), scope.filters)
    sample = scope.selection().measure(store.topics)
    known = {check.key: check for check in store.checks.by_sample().get(sample, [])}
    unanswered = [check for check in known.values() if not check.answer]
    waiting = [check for check in unanswered if _is_near(check.frame, frame)]
    if len(waiting) >= count:
        return waiting[:count]

    taken = {check.key for check in waiting}
    taken |= {k for k, c in known.items() if c.answer and c.frame.filters.takes_in(frame.filters)}
    filters = frame.filters
    where = Selection(frame.start, frame.end, scope.topic, sentiment=sample.measure)
    where = replace(
        where, platform=filters.platform, language=filters.language, genre=filters.genre
    )
    new: list[Check] = []
    for key, traits in _shuffled(scope, where, random):
        if key not in taken:
            # One that was answered under narrower filters keeps its answer, now for these.
            answer = known[key].answer if key in known else None
            new.append(Check(key, *sample, frame, traits, now + len(new) * 1e-6, answer))
            waiting += [] if answer else new[-1:]
            if len(waiting) >= max(count, DRAWN_AT_ONCE):
                break
    keep = {check.key for check in (*waiting, *new)}
    stale = [c.key for c in unanswered if c.drawn_at < now - WAIT_SECONDS and c.key not in keep]
    transaction = store.transaction()
    store.checks.save(transaction, new, in_place_of=known)
    store.checks.remove(transaction, sample, stale)
    transaction.commit()
    return waiting[:count]


def _is_near(drawn: Frame, wanted: Frame) -> bool:
    moved = abs(drawn.start - wanted.start) + abs(drawn.end - wanted.end)
    return drawn.filters == wanted.filters and moved <= DRIFT * (wanted.end - wanted.start)


def _shuffled(
    scope: Scope, where: Selection, random: np.random.Generator
) -> Iterator[tuple[bytes, Traits]]:
    """Every scored post of a selection, in random order, read a few at a time."""
    posts, sample = scope.store.posts, where.measure(scope.store.topics)
    hits = posts.hits(where)
    order = random.permutation(sum(len(hit.rows) for hit in hits))
    done, size = 0, 2 * DRAWN_AT_ONCE
    while len(chosen := order[done : done + size]):
        table = posts.at(hits, np.sort(chosen), TRAIT_COLUMNS)
        yield from traits_of(table.take(chosen.argsort().argsort()), sample).items()
        done, size = done + size, 2 * size
