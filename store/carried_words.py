"""Takes an erased post's words out of the posts that carry them.

Another post can carry them as its original, as its parent's text, or as a hop at any depth of a
`//@name:` chain. A hop has no id, so it is known by its author's name, or by having the same words
in the same thread.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from ..core.history import conversation_of
from ..core.matcher import searchable
from ..core.post import Original, Post
from ..core.text import HOP, fold, own_words
from .columns import any_literal, post_columns, posts_of, with_columns

# The hash of erased posts whose words have yet to be taken out.
ERASED = "erased"
# Stands for a hop in the middle of a chain, so that the next is not taken for the parent's.
EMPTY_HOP = "//@…:"
# Fewer letters than this are too common to tell one post from another by.
TELLING = 6
# The most names in one regular expression.
NAMES_AT_ONCE = 2000

ID_COLUMNS = ("thread", "parent_id", "original_id")
NAME_COLUMNS = ("original_author", "original_author_name", "parent_author", "parent_author_name")
CARRIED_COLUMNS = ("parent_text", "original_text")
TEXT_COLUMNS = ("text", *CARRIED_COLUMNS)


class Erased(Struct, omit_defaults=True):
    """A post that was deleted or forgotten. Of one that was never stored, only the id is known."""

    platform: str
    id: str
    words: str | None = None
    author_name: str = ""
    thread: str = ""
    time: float | None = None

    @classmethod
    def of(cls, post: Post) -> "Erased":
        time = post.created_at.timestamp() if post.created_at else None
        words, thread = own_words(post.text).strip(), conversation_of(post)
        return cls(post.platform, post.id, words, post.author_name, thread, time)


class Eraser:
    """`authors` are pairs of a platform and an id or name, all of whose words go."""

    def __init__(self, posts: Iterable[Erased], authors: Collection[tuple[str, str]] = ()) -> None:
        self.posts, self.authors = list(posts), {(on, fold(name)) for on, name in authors}
        self._by_id = {(post.platform, post.id): post for post in self.posts if post.id}
        # The erased posts that a post is near to, if it answers this id or is in its thread.
        self._near: defaultdict[tuple[str, str], list[Erased]] = defaultdict(list)
        self._by_name: defaultdict[tuple[str, str], list[Erased]] = defaultdict(list)
        for post in self.posts:
            for id in {post.id, post.thread} - {""}:
                self._near[post.platform, id].append(post)
            if post.author_name and post.words:
                self._by_name[post.platform, fold(post.author_name)].append(post)
        self._words = {(p.platform, p.words) for p in self.posts if len(p.words or "") >= TELLING}
        names = {name for _, name in [*authors, *self.authors, *self._by_name]}
        self._names = sorted(names | {post.author_name for post in self.posts} - {""})

    @property
    def columns(self) -> list[str]:
        """What `suspects` reads. Texts are read only if there is something to look for in them."""
        columns = ["platform", "id", "conversation_id", *ID_COLUMNS]
        columns += CARRIED_COLUMNS if self._words else ()
        return [*columns, *NAME_COLUMNS, *TEXT_COLUMNS] if self._names else columns

    def suspects(self, table: pa.Table) -> NDArray[np.bool_]:
        """Which rows may carry erased words. Give it tables oldest first: it follows threads."""
        while True:
            ids = pa.array({id for _, id in self._near}, pa.string())
            found = np.any([pc.is_in(table[name], ids).to_numpy() for name in ID_COLUMNS], axis=0)
            if not self._follow(table.filter(found)):
                break
        for column in CARRIED_COLUMNS if self._words else ():
            found |= pc.is_in(
                table[column], pa.array({words for _, words in self._words})
            ).to_numpy()
        for start in range(0, len(self._names), NAMES_AT_ONCE):
            names = any_literal(self._names[start : start + NAMES_AT_ONCE])
            for column in (*NAME_COLUMNS, *TEXT_COLUMNS):
                pattern = f"@(?:{names})" if column in TEXT_COLUMNS else f"^(?:{names})$"
                named = pc.match_substring_regex(table[column], pattern, ignore_case=True)
                found |= named.fill_null(False).to_numpy()
        return np.asarray(found)

    def clean_table(self, table: pa.Table) -> tuple[pa.Table, list[int]]:
        """The rows without the erased words, and which of them had any."""
        posts = posts_of(table)
        clean = list(map(self.clean, posts))
        changed = [row for row, post in enumerate(posts) if post != clean[row]]
        if not changed:
            return table, []
        columns = post_columns(clean) | {"searchable": searchable(clean)}
        return with_columns(table, columns), changed

    def clean(self, post: Post) -> Post:
        """The post without the erased words."""
        on, original, text, parent_text = post.platform, post.original, post.text, post.parent_text
        parent = self._by_id.get((on, post.parent_id))
        if original and self._is_erased(on, original):
            parent_text = "" if post.parent_id in ("", original.id) else parent_text
            text = _without_first_hop(text) if text.startswith("RT @") else text
            # Its thread may be known only through the original.
            post = replace(post, conversation_id=post.conversation_id or original.id)
            original = None
        answered = Original(
            parent_text, post.parent_id, post.parent_author, post.parent_author_name
        )
        if self._is_erased(on, answered):
            parent_text = ""
        if parent and self._is_first_hop(parent, post, text):
            if parent.words is None:
                parent.words = [*HOP.split(text), ""][1].strip() or None
                self._near[on, conversation_of(post)].append(parent)
            text = _without_first_hop(text)
        ids = {conversation_of(post), post.parent_id}
        near = [erased for id in ids for erased in self._near.get((on, id), ())]
        return replace(
            post,
            text=self._clean_chain(text, on, near),
            parent_text=self._clean_chain(parent_text, on, near),
            original=original
            and replace(original, text=self._clean_chain(original.text, on, near)),
        )

    def _follow(self, near: pa.Table) -> bool:
        """Takes in posts that name only their parent, since their replies name only them."""
        known = len(self._near)
        near = near.filter(pc.equal(near["conversation_id"], ""))
        links = (near[name].to_pylist() for name in ("platform", "id", "parent_id"))
        for on, id, parent in zip(*links, strict=True):
            if id and (on, id) not in self._near and (on, parent) in self._near:
                self._near[on, id] = self._near[on, parent]
        return len(self._near) > known

    def _is_erased(self, platform: str, carried: Original) -> bool:
        """Whether a carried post is erased: by its id, its author or, with no id, its words."""
        names = (carried.author, carried.author_name) if self.authors else ()
        return (
            (platform, carried.id) in self._by_id
            or any((platform, fold(name)) in self.authors for name in names)
            or (not carried.id and (platform, carried.text) in self._words)
        )

    def _is_first_hop(self, parent: Erased, post: Post, text: str) -> bool:
        """Weibo often names the root as the parent of a repost, whose chain is then of others."""
        root = post.conversation_id or (post.original and post.original.id) or parent.thread
        return text.startswith("RT @") or (root != parent.id and parent.words != "")

    def _clean_chain(self, text: str, platform: str, near: list[Erased]) -> str:
        marks = HOP.findall(text) if "@" in text else []
        if not marks:
            return text
        own, *said = HOP.split(text)
        hops = []
        for mark, words in zip(marks, said, strict=True):
            name = fold(mark.partition("@")[2].rstrip(":： "))
            gone = (platform, name) in self.authors or (
                any(_same(one, words) for one in self._by_name.get((platform, name), ()))
                or any(_same(one, words) for one in near if _known_by_words(one))
            )
            hops.append(EMPTY_HOP if gone else mark + words)
        return _chain(own, hops)


def _known_by_words(erased: Erased) -> bool:
    """Whether a hop under another name can be it. Names change, and some sources have none."""
    return len(erased.words or "") >= TELLING or not erased.author_name


def _same(erased: Erased, hop: str) -> bool:
    """Whether a hop has the erased words, perhaps cut short or with more after them."""
    words, hop = (re.sub(r"\s+", "", fold(one)).rstrip(".") for one in (erased.words or "", hop))
    telling = min(len(words), len(hop)) >= TELLING
    return bool(words) and (hop == words or (telling and (words.startswith(hop) or words in hop)))


def _without_first_hop(text: str) -> str:
    own, *said = HOP.split(text)
    hops = [mark + words for mark, words in zip(HOP.findall(text), said, strict=True)]
    return _chain(own, [EMPTY_HOP, *hops[1:]])


def _chain(own: str, hops: list[str]) -> str:
    while hops and hops[-1] == EMPTY_HOP:
        hops.pop()
    return own + "".join(hops)
