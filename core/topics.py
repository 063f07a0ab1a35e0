"""Checks topics, wherever they come from, and finds where a post names one."""

from collections.abc import Collection, Sequence
from functools import lru_cache

from .errors import MoodvaneError
from .matcher import Matcher
from .nearest_words import texts_of
from .post import Post
from .query import QueryError, any_of, parse, parse_stored, plain
from .query_tree import WORD_FIELDS, signed_terms
from .settings.topics import Topic

MAX_TOPICS = 10_000
MAX_NAME_LENGTH = 100


def topic_from_option(option: str, replies: bool = False) -> Topic:
    """The topic of `--topic NAME=QUERY`. A query alone is its own name."""
    name, equals, query = option.partition("=")
    topic = Topic(name.strip(), query.strip() if equals else name.strip(), replies)
    check_topics([topic])
    return topic


def check_topics(topics: Sequence[Topic], stored: Collection[str] = ()) -> None:
    """Raises at the first fault. A `stored` query passes, as it did when it was stored."""
    if len(topics) > MAX_TOPICS:
        raise MoodvaneError(f"there are {len(topics):,} topics; the limit is {MAX_TOPICS:,}")
    names = set()
    for topic in topics:
        problem = "another topic has this name" if topic.name in names else _problem(topic, stored)
        if problem:
            raise MoodvaneError(f"topic {topic.name[:MAX_NAME_LENGTH]!r}: {problem}")
        names.add(topic.name)


@lru_cache(maxsize=MAX_TOPICS)
def has_words(query: str) -> bool:
    """Whether it looks for words or hashtags. Only those can have sentiment toward them."""
    terms = signed_terms(parse_stored(query))
    return any(term.field in WORD_FIELDS and not negated for term, negated in terms)


def first_mention(post: Post, query: str) -> str:
    """The query's words as the post first writes them, or "" if it doesn't."""
    for written in texts_of(post):
        folded, cased = plain(written), plain(written, keep_case=True)
        for start, end in _matcher(query).spans(folded, 0, written):
            return (cased if len(cased) == len(folded) else folded)[start:end]
    return ""


@lru_cache(maxsize=100)
def _matcher(query: str) -> Matcher:
    return Matcher([query])


def _problem(topic: Topic, stored: Collection[str]) -> str | None:
    if not topic.name.strip():
        return "it needs a name"
    if topic.name == "*":
        return "this name stands for all posts"
    if len(topic.name) > MAX_NAME_LENGTH or not topic.name.replace("\u3000", " ").isprintable():
        return f"a name is one line of at most {MAX_NAME_LENGTH} printable characters"
    if topic.alert_posts_per_hour is not None and topic.alert_posts_per_hour < 1:
        return "alert_posts_per_hour must be 1 or more"
    if topic.alert_negative_share is not None and not 0 < topic.alert_negative_share <= 1:
        return "alert_negative_share must be above 0 and at most 1 (0.4 means 40%)"
    read = parse_stored if topic.query in stored else parse
    try:
        read(topic.query)
    except QueryError as error:
        return str(error)
    try:
        read(any_of(topic.alert_words) or "*")
    except QueryError as error:
        return f"alert_words: {error}"
    return None
