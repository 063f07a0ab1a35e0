"""How large input may be. Each limit is well above what the platforms allow."""

from ..core.post import Post
from .batch import RowError

# A line or a Kafka value. A page of 500 tweets with every expansion takes about 4 MB.
MAX_RECORD_BYTES = 16_000_000
# One JSON value that wraps a whole file of posts. Arrays are streamed, so they have no limit.
MAX_DOCUMENT_BYTES = 256_000_000
MAX_ROW_LINES = 5_000
MAX_TEXT = 100_000
MAX_NAME = 1_000
MAX_COUNT = 10**12
# Archives within archives, each compression counting as one.
MAX_WRAPPINGS = 6
YEARS = range(1970, 3000)


def check(post: Post, need_time: bool) -> Post:
    """The post itself, if it is within the limits."""
    if post.created_at is None:
        if need_time and post.action != "delete":
            raise RowError("no time")
    elif post.created_at.year not in YEARS:
        raise RowError(f"dated outside the years {YEARS[0]} to {YEARS[-1]}")
    if (
        len(post.text) > MAX_TEXT
        or len(post.parent_text) > MAX_TEXT
        or (post.original and len(post.original.text) > MAX_TEXT)
    ):
        raise RowError(f"text longer than {MAX_TEXT:,} characters")
    names = f"{post.id}{post.author}{post.parent_id}{post.conversation_id}{post.platform}"
    if len(names) > MAX_NAME:
        raise RowError(f"ids longer than {MAX_NAME:,} characters in all")
    if post.action != "create" and not post.id:
        raise RowError("an edit or delete with no id")
    return post
