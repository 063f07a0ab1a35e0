"""The post, as it travels from a reader through Kafka to the store."""

from datetime import UTC, datetime
from typing import Literal, get_args

from msgspec import Struct, field
from xxhash import xxh3_64_digest

from .durations import DAY
from .weibo_ids import numeric_id, short_id

RECORD_VERSION = 1
# No post is older. Earlier dates, such as 1970-01-01, are what programs write for a missing one.
EARLIEST = datetime(1981, 1, 1, tzinfo=UTC)

Label = Literal["negative", "neutral", "positive"]
LABELS: tuple[Label, Label, Label] = ("negative", "neutral", "positive")
# What posts are counted under.
CLASSES = (*LABELS, "unscored")

Emotion = Literal["anger", "fear", "sadness", "joy", "surprise"]
EMOTIONS: tuple[Emotion, ...] = get_args(Emotion)
Genre = Literal["personal", "news", "promotion"]
GENRES: tuple[Genre, ...] = get_args(Genre)

Kind = Literal["post", "reply", "repost", "quote"]
Action = Literal["create", "edit", "delete"]


class Original(Struct, omit_defaults=True, gc=False):
    """A reposted or quoted post that a record carries. It is context, never volume."""

    text: str
    id: str = ""
    author: str = ""
    author_name: str = ""


class Post(Struct, omit_defaults=True, gc=False):
    """One post. An empty string means that the source didn't say."""

    # The author's own words, then any `//@name:` chain. Empty for a bare repost.
    text: str
    # The first id of an edit chain. Empty where the source's id is missing or damaged.
    id: str = ""
    # Always with a zone.
    created_at: datetime | None = None
    author: str = ""
    author_name: str = ""
    conversation_id: str = ""
    # The post that this one answers, reposts or quotes.
    parent_id: str = ""
    parent_text: str = ""
    platform: str = ""
    kind: Kind = "post"
    original: Original | None = None
    action: Action = "create"
    # The language that the platform claims. ScoredPost.language is the one that counts.
    lang: str = ""
    url: str = ""
    likes: int = 0
    reposts: int = 0
    replies: int = 0
    date_only: bool = False
    # Whom a reply answers.
    parent_author: str = ""
    parent_author_name: str = ""
    # Tells a post with no id from an earlier one that has the same author, day and text.
    repeat: str = ""
    version: int = RECORD_VERSION


class Sentiment(Struct, gc=False):
    """A label with its probabilities. All are null for an unscored post."""

    label: Label | None
    negative: float | None
    neutral: float | None
    positive: float | None


class ScoredPost(Post, kw_only=True):
    """A post with the mood of its whole text, which is null when it is unscored."""

    language: str
    label: Label | None
    negative: float | None
    neutral: float | None
    positive: float | None
    topics: list[str]
    # Its sentiment toward each of its topics, or toward the target that was asked about.
    # These defaults are functions so that, unlike a Post's, they are written out in JSON.
    toward: dict[str, Sentiment] = field(default_factory=lambda: {})
    emotion: Emotion | None = field(default_factory=lambda: None)
    genre: Genre | None = field(default_factory=lambda: None)


def id_key(platform: str, post_id: str) -> bytes:
    """The 8-byte key of the post with this id."""
    return xxh3_64_digest(f"post\0{platform}\0{post_id}".encode())


def id_keys(platform: str, post_id: str) -> list[bytes]:
    """The keys that a post may be stored under: release 0.1 kept Weibo's short ids as they came."""
    if platform != "weibo":
        return [id_key(platform, post_id)]
    numeric = numeric_id(post_id) or post_id
    return [id_key(platform, spelling) for spelling in (numeric, short_id(numeric)) if spelling]


def post_key(post: Post) -> bytes:
    """A post's identity: two records with the same key are the same post."""
    if post.id:
        return id_key(post.platform, post.id)
    # Two crawls date one post seconds apart, so only the day tells an author's repeats apart.
    # Without an author, the exact time is all that separates two people saying the same thing.
    seconds = int(post.created_at.timestamp()) if post.created_at else 0
    when = seconds // DAY if post.author else seconds
    about = post.original.text if post.original else post.parent_text
    content = f"{post.platform}\0{post.author}\0{when}\0{post.parent_id}\0{about}\0{post.text}"
    return xxh3_64_digest((f"{content}\0{post.repeat}" if post.repeat else content).encode())
