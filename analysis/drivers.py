"""Why a period looks as it does: what was said, by whom, and what is new in it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..core.nearest_words import nearest_words
from ..core.post import Post, id_key
from ..core.text import hashtags
from ..store.columns import StoredPost
from ..store.top_groups import Tally, TopGroups, top_groups
from .net_sentiment import MIN_POSTS
from .rising_terms import rising_terms
from .scope import Scope

TEXTS = 1_200
SHOWN = 8
NOTHING = TopGroups(0, [], {})


@dataclass(frozen=True)
class Rise:
    """A term or a hashtag, with the share of posts that have it now and had it before."""

    text: str
    now: float
    before: float | None  # None for one that is merely common


@dataclass(frozen=True)
class Group:
    """An author's posts, a thread, or copies of one text, with a post that stands for them."""

    name: str | int
    post: StoredPost
    size: int
    negative: float


@dataclass(frozen=True)
class Drivers:
    total: int
    # Those that rose or, if none did, the most used.
    terms: list[Rise]
    hashtags: list[Rise]
    authors: list[Group]
    threads: list[Group]
    copies: list[Group]


def _rises(counts: Sequence[tuple[str, int, int]], now: int, before: int) -> list[Rise]:
    return [Rise(text, a / now, b / before if before else None) for text, a, b in counts]


def _nearest_words(text: str) -> str:
    """A stored text goes on with its repost chain and its original, which others wrote."""
    own, _, carried = text.partition("\n")
    return nearest_words(Post(own, parent_text=carried), str.strip)


def _rising_terms(now: TopGroups, before: TopGroups) -> list[Rise]:
    # Copies count once, or one viral post would fill the list with its words.
    texts, earlier = (list(map(_nearest_words, dict(s.texts).values())) for s in (now, before))
    return _rises(rising_terms(texts, earlier, SHOWN), len(texts), len(earlier))


def _rising_hashtags(now: TopGroups, before: TopGroups) -> list[Rise]:
    tags, earlier = (
        Counter(tag for _, text in each.texts if "#" in text for tag in hashtags(text))
        for each in (now, before)
    )
    sizes = len(now.texts), len(before.texts)
    scale = sizes[0] / max(sizes[1], 1)
    gains = Counter({tag: n - scale * earlier[tag] for tag, n in tags.items()})
    # By more than twice what counting noise would give.
    rose = [tag for tag, gain in gains.most_common() if gain >= 2 * tags[tag] ** 0.5]
    return _rises([(tag, tags[tag], earlier[tag]) for tag in rose[:SHOWN]], *sizes)


def drivers(scope: Scope, posts: int = 20) -> Drivers:
    """Finds what stands out in the period's posts, against as much time just before it."""
    store, (start, end) = scope.store, scope.period
    now = top_groups(
        store, scope.selection(), TEXTS, {"author": SHOWN, "thread": SHOWN, "copy": posts}
    )
    before = top_groups(store, scope.selection(start=2 * start - end, end=start), TEXTS, {})
    before = before if before.total >= MIN_POSTS else NOTHING
    authors, threads = (
        [t for t in now.groups[name] if t.size > 1] for name in ("author", "thread")
    )
    copies = now.groups["copy"]
    firsts = store.posts.get(tally.first for tally in [*authors, *threads, *copies])
    root_keys = {
        tally.first: id_key(firsts[tally.first].platform, str(tally.value))
        for tally in threads
        if tally.first in firsts and firsts[tally.first].id != tally.value
    }
    roots = store.posts.get(root_keys.values())
    openers = firsts | {first: roots[key] for first, key in root_keys.items() if key in roots}

    def groups(tallies: list[Tally], faces: dict[bytes, StoredPost]) -> list[Group]:
        kept = [tally for tally in tallies if tally.first in faces]  # unless just deleted
        return [Group(t.value, faces[t.first], t.size, t.negative / t.size) for t in kept]

    return Drivers(
        total=now.total,
        terms=_rising_terms(now, before) or _rising_terms(now, NOTHING),
        hashtags=_rising_hashtags(now, before) or _rising_hashtags(now, NOTHING),
        authors=groups(authors, firsts),
        threads=groups(threads, openers),
        copies=groups(copies, firsts),
    )
