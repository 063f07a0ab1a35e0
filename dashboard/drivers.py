"""Why a span looks as it does: what was said, by whom, and what is new in it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..alerts.terms import rising_terms
from ..core.copies import fold_copies, said
from ..core.history import conversation_of
from ..core.post import id_key
from ..core.text import hashtags
from ..store.posts import StoredPost
from .scope import Scope

SAMPLE = 2_000
SHOWN = 8


@dataclass(frozen=True)
class Rise:
    """A term or a hashtag, with the share of posts that have it now and had it before."""

    text: str
    now: float
    before: float | None  # None where nothing came before


@dataclass(frozen=True)
class Group:
    """An author's posts, a thread, or copies of one text."""

    name: object
    post: StoredPost
    size: int
    negative: float


@dataclass(frozen=True)
class Drivers:
    total: int
    # If so, `total` and the groups' sizes are estimates.
    sampled: bool
    # Whether any posts came before, against which terms can have risen.
    compared: bool
    terms: list[Rise]
    hashtags: list[Rise]
    authors: list[Group]
    threads: list[Group]
    copies: list[Group]


def _rises(counts: Sequence[tuple[str, int, int]], now: int, before: int) -> list[Rise]:
    return [Rise(text, a / now, b / before if before else None) for text, a, b in counts]


def _rising_terms(now: list[StoredPost], before: list[StoredPost]) -> list[Rise]:
    texts, earlier = ([said(post) for post, _ in fold_copies(posts)] for posts in (now, before))
    return _rises(rising_terms(texts, earlier, SHOWN), len(texts), len(earlier))


def _rising_hashtags(now: list[StoredPost], before: list[StoredPost]) -> list[Rise]:
    def count(posts: list[StoredPost]) -> Counter[str]:
        return Counter(tag for text in map(said, posts) if "#" in text for tag in hashtags(text))

    tags, earlier = count(now), count(before)
    scale = len(now) / len(before) if before else 0
    gains = Counter({tag: n - scale * earlier[tag] for tag, n in tags.items()})
    # Beyond what counting noise would give.
    rose = [tag for tag, gain in gains.most_common() if gain**2 >= 4 * tags[tag] and gain > 0]
    return _rises([(tag, tags[tag], earlier[tag]) for tag in rose[:SHOWN]], len(now), len(before))


def _groups(posts: list[StoredPost], key: Callable[[StoredPost], object]) -> list[list[StoredPost]]:
    members = defaultdict(list)
    for post in posts:
        if name := key(post):
            members[name].append(post)
    return sorted(members.values(), key=len, reverse=True)


def drivers(scope: Scope, posts: int = 30) -> Drivers:
    """From an even sample of the view's span, set against as much time just before it."""
    start, end = scope.span
    stored = scope.store.posts
    found = stored.sample(scope.selection(), SAMPLE)
    before = stored.sample(scope.selection(start=2 * start - end, end=start), SAMPLE).posts
    now = sorted(found.posts, key=lambda post: post.created_at or 0)
    scale = found.total / len(now) if now else 1

    def group(name: object, members: list[StoredPost], face: StoredPost | None = None) -> Group:
        # One post in a sample says nothing about how many are like it.
        size = round(len(members) * scale) if len(members) > 1 else 1
        negative = sum(post.label == "negative" for post in members) / len(members)
        return Group(name, face or members[0], size, negative)

    authors = [each for each in _groups(now, lambda post: post.author)[:SHOWN] if len(each) > 1]
    threads = {
        id_key(each[0].platform, conversation_of(each[0])): each
        for each in _groups(now, conversation_of)[:SHOWN]
        if len(each) > 1
    }
    roots = stored.get(list(threads))
    return Drivers(
        total=found.total,
        sampled=scale > 1,
        compared=bool(before),
        terms=_rising_terms(now, before),
        hashtags=_rising_hashtags(now, before),
        authors=[group(members[0].author, members) for members in authors],
        threads=[
            group(conversation_of(members[0]), members, roots.get(key))
            for key, members in threads.items()
        ],
        copies=[group(0, members) for members in _groups(now, lambda post: post.copy)[:posts]],
    )
