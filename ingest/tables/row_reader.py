"""Turns the rows of one table into posts."""

import re
from collections.abc import Callable
from operator import itemgetter
from typing import cast, get_args

from ...core.post import Action, Kind, Original, Post
from ..batch import Batch, RowError
from ..formats.escapes import unescaped
from ..formats.ids import author_in_link, clean_id, use_numeric_ids
from ..formats.markup import without_page_furniture
from ..formats.numbers import count
from ..formats.x_v1 import RETWEET, as_retweet
from ..limits import check
from ..reading import ReadState
from .columns import Row
from .layout import Layout, platform_named
from .names import LABEL_FIELDS
from .text_columns import under_title

_NUMBER = re.compile(r"\d+")
_USER_KEYS = re.compile(r"""["'](id|username|screen_name)["']: ["']?([\w.-]+)""")
_TRUE = ("true", "yes", "1")
_NOBODY = ("[deleted]", "NA")
# The fields about other posts: links, the reposted one, the quoted one, and whom a reply answers.
_CONTEXT = (
    "conversation_id parent_id parent_text repost_of reposted_from quote_of original_url",
    "original_text original_id original_author original_author_name",
    "quoted_text quote_of quoted_author quoted_author_name",
    "parent_author parent_author_name",
)


class RowReader:
    """Reads rows by a layout."""

    def __init__(self, layout: Layout, reading: ReadState) -> None:
        self.layout, self._reading, self._own = layout, reading, layout.dialect.own

        def cells(names: str) -> Callable[[Row], tuple[str, ...]]:
            first, second, *rest = (layout.fields.get(name, -1) for name in names.split())
            return itemgetter(first, second, *rest)

        self._core = cells("text author author_name url bid platform lang likes reposts replies")
        self._links, self._original, self._quoted, self._answered = map(cells, _CONTEXT)
        present = (layout.fields.get(name) for names in _CONTEXT for name in names.split())
        self._context = itemgetter(-1, -1, *(index for index in present if index is not None))
        self._tweet = cells("is_repost edits")
        self._labels = cells(" ".join(LABEL_FIELDS))
        self._state = cells("kind action date_only repeat")

    def add(self, row: Row, batch: Batch) -> None:
        batch.posts.append(post := check(self._post(row), self._reading.need_time))
        use_numeric_ids(post)
        if not post.id:
            self.layout.identity.tell_apart(post, row, self.layout.timing.is_spelt_out(row))
        if self._reading.labelled:
            label, score, target = self._labels(row)
            batch.labels.append((label, score, target))

    def _post(self, row: Row) -> Post:
        layout = self.layout
        text, author, name, url, bid, platform, lang, likes, reposts, replies = self._core(row)
        try:
            moment, date_only = layout.timing.read(row)
        except RowError:
            if self._reading.need_time:
                raise
            moment, date_only = None, False
        post = Post(
            text,
            layout.identity.post(row, bid or url),
            moment,
            clean_id(author) or "",
            name,
            platform=platform or layout.platform,
            lang=lang,
            url=url,
            likes=count(likes),
            reposts=count(reposts),
            replies=count(replies),
            date_only=date_only,
        )
        if any(self._context(row)):
            self._add_context(post, row)
        if self._own:
            self._restore(post, *self._state(row))
        else:
            self._tidy(post, row)
        return post

    def _add_context(self, post: Post, row: Row) -> None:
        # A repost of a quote has both, and it is the reposted one that counts.
        for carried in (self._original(row), self._quoted(row)):
            if post.original is None and (carried[0] or (self._own and any(carried))):
                post.original = self._carried(*carried)
        self._link(post, *self._links(row))
        author, name = self._answered(row)
        post.parent_author = clean_id(author) or ""
        post.parent_author_name = name if self._own else _name(name)

    def _carried(self, text: str, post_id: str, author: str, name: str) -> Original | None:
        if not self._own and clean_id(text[:10]) == "":  # such as R's NA
            return None
        words, name = (text, name) if self._own else (self.layout.texts.plain(text), _name(name))
        return Original(words, clean_id(post_id) or "", clean_id(author) or "", name)

    def _link(self, post: Post, *cells: str) -> None:
        root, answered, parent_text, reposted, hop, quoted, url = cells
        parent = self.layout.identity.parent
        post.conversation_id = parent(root)
        post.parent_text = parent_text if self._own else self.layout.texts.plain(parent_text)
        if reposted := parent(reposted, url if reposted else ""):
            # It is the original's likes that X gives with a retweet.
            if post.platform == "x":
                post.likes = post.reposts = post.replies = 0
            post.parent_id, post.kind = parent(hop) or reposted, "repost"
            # Weibo names the root of the chain, and X gives a retweet a conversation of its own.
            post.conversation_id = "" if post.platform == "x" else reposted
        elif quoted := parent(quoted, url):
            post.parent_id, post.kind = quoted, "quote"
        if post.original and not post.original.id:
            post.original.id = reposted or quoted
        answered = parent(answered)
        # Some tools give a first-level comment itself as its parent.
        if self.layout.are_comments and answered in ("", post.id):
            answered = post.conversation_id
        if answered and not reposted and (self._own or answered != post.id):
            post.parent_id, post.kind = answered, "reply"

    def _restore(self, post: Post, kind: str, action: str, date_only: str, repeat: str) -> None:
        """Sets the fields that only our own format has."""
        if action and action not in get_args(Action):
            raise RowError("an action other than create, edit or delete")
        post.kind = cast(Kind, kind) if kind in get_args(Kind) else "post"
        post.action = cast(Action, action or "create")
        post.date_only = post.date_only or date_only.lower() == "true"
        post.repeat = repeat

    def _tidy(self, post: Post, row: Row) -> None:
        """Undoes what platforms and tools do to a post."""
        layout, texts = self.layout, self.layout.texts
        post.text, post.lang, post.url = texts.body(row), post.lang.strip(), post.url.strip()
        if texts.title >= 0 and (title := texts.title_of(row)):
            self._add_title(post, title)
        if post.author.startswith("{"):  # pandas writes a user's whole record into one cell
            user = dict(reversed(_USER_KEYS.findall(post.author)))
            post.author = user.get("id", "")
            post.author_name = user.get("username") or user.get("screen_name") or post.author_name
        post.author_name = post.author_name and _name(post.author_name)
        post.author = (post.author and _name(post.author)) or post.author_name
        if not post.author and post.id and post.id in post.url:
            post.author = author_in_link(post.url)
        if post.platform != layout.platform:
            post.platform = platform_named(post.platform)
        if post.platform == "weibo":
            post.text = without_page_furniture(post.text, post.author_name)
        elif post.platform == "x":
            self._tidy_tweet(post, *self._tweet(row))
        elif post.url.startswith("/r/"):
            post.url = f"https://www.reddit.com{post.url}"
        if not (post.text or post.original or post.parent_id or post.created_at):
            raise RowError("no text")

    def _add_title(self, post: Post, title: str) -> None:
        """Joins a title to the text, unless it is that of the post which this one answers."""
        layout = self.layout
        # Where rows name their parents, one that names none is the post itself.
        commented = (layout.are_comments or layout.texts.shared_titles) and not layout.has_parents
        if not (post.kind == "reply" or (commented and post.text)):
            post.text = under_title(title, post.text)
        elif " " in title or not title.isascii():  # one word is more likely a category
            post.parent_text = post.parent_text or title

    def _tidy_tweet(self, post: Post, is_repost: str, edits: str) -> None:
        marked = RETWEET.match(post.text) or (is_repost and is_repost.lower() in _TRUE)
        if post.kind == "repost" or (post.kind == "post" and marked):
            as_retweet(post, post.original)
        if edits and (first := _NUMBER.search(edits)):
            post.action = "create" if first[0] == post.id or not post.id else "edit"
            post.id = first[0]


def _name(cell: str) -> str:
    name = cell if cell.isalnum() else unescaped(cell.strip())
    return "" if name in _NOBODY else name
