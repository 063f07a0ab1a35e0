"""Generates the demo's posts.

Each minute has a seed of its own, so any stretch of time gives the same posts whenever it is asked
for. The crisis is laid over the calm stream and changes none of its posts.
"""

import math
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache
from random import Random

from ...core.post import Original, Post
from .voices import CALM, CRISIS, Role, Voice

PLATFORM = "synthetic"

REPLY_SHARE, REPOST_SHARE = 0.2, 0.12
# Each voice starts a thread this often, and its last few threads stay open.
THREAD_MINUTES, OPEN_THREADS = 10, 12
BUSIEST_HOUR_UTC = {"zh": 12, "en": 17}
CRISIS_MINUTES = 720
# The calm stream repeats, so that a test can go through all of it. Random posts raise an alert now
# and then, so the seed is one whose three days have none.
CYCLE_MINUTES, SEED = 3 * 24 * 60, 1

Dated = tuple[float, Post]


def demo_posts(start: float, end: float, crisis_at: float) -> Iterator[Post]:
    """The posts of [start, end), in order. All times are Unix seconds."""
    for minute in range(int(start // 60), math.ceil(end / 60)):
        dated = _minute(minute, int(crisis_at // 60))
        yield from (post for time, post in dated if start <= time < end)


@lru_cache(maxsize=2)
def _minute(minute: int, crisis_minute: int) -> list[Dated]:
    dated, random = [], Random(SEED * CYCLE_MINUTES + minute % CYCLE_MINUTES)
    for voice in CALM:
        hours_from_peak = minute / 60 - BUSIEST_HOUR_UTC[voice.language]
        level = 1 + 0.5 * math.cos(hours_from_peak / 24 * math.tau)
        dated += _posts(voice, minute, level, random, since=0)
    if level := _crisis_level(minute - crisis_minute):
        for voice in CRISIS:
            dated += _posts(voice, minute, level, random, since=crisis_minute)
    return sorted(dated, key=lambda pair: pair[0])


def _crisis_level(minutes: int) -> float:
    """Rises for twenty minutes, holds until the third hour, then fades within half a day."""
    if not 0 <= minutes < CRISIS_MINUTES:
        return 0
    return min((minutes + 1) / 20, 1, math.exp((180 - minutes) / 100))


def _posts(voice: Voice, minute: int, level: float, random: Random, since: int) -> list[Dated]:
    thread, into_thread = divmod(minute - since, THREAD_MINUTES)
    dated = [] if into_thread else [(minute * 60.0, _root(voice, minute))]
    latest_replies: dict[str, Post] = {}
    second = 0.0
    while (second := second + random.expovariate(voice.rate * level / 60)) < 60:
        time, choice = minute * 60 + int(second * 1000) / 1000, random.random()
        role: Role = "reply" if choice < REPLY_SHARE else "post"
        post = _post(voice, f"{voice.name}-{minute}-{len(dated)}", time, random, role)
        if choice < REPLY_SHARE + REPOST_SHARE:
            age = min(int(OPEN_THREADS * random.random() ** 2), thread)
            root = _root(voice, minute - into_thread - age * THREAD_MINUTES)
            parent = latest_replies.get(root.id, root)
            if role == "reply":
                post.kind, post.conversation_id, post.parent_id = "reply", root.id, parent.id
                latest_replies[root.id] = post
            else:
                _repost(post, root, parent if voice.language == "zh" else root)
        dated.append((time, post))
    return dated


@lru_cache(maxsize=1024)
def _root(voice: Voice, minute: int) -> Post:
    random = Random(f"{voice.name}-{minute % CYCLE_MINUTES}")
    return _post(voice, f"{voice.name}-{minute}", minute * 60, random, "root")


def _post(voice: Voice, post_id: str, time: float, random: Random, role: Role) -> Post:
    author = voice.author(random)
    handle = f"demo_{voice.language}{author:04}"
    return Post(
        voice.write(random, author, role),
        post_id,
        datetime.fromtimestamp(time, UTC),
        author=handle,
        author_name=handle,
        platform=PLATFORM,
        lang=voice.language,
        likes=int(random.paretovariate(1.2)) - 1,
    )


def _repost(post: Post, root: Post, parent: Post) -> None:
    post.kind, post.conversation_id, post.parent_id = "repost", root.id, parent.id
    post.original = Original(root.text, root.id, root.author, root.author_name)
    post.text = "" if parent is root else f"//@{parent.author_name}:{parent.text}"
