"""What the readers give: posts, and an account of every row that is not one."""

from msgspec import Struct

from ..core.errors import MoodvaneError
from ..core.post import Post

# How much of a rejected row is kept: any post within the limits, and its other fields.
MAX_RAW = 1_000_000


class RowError(MoodvaneError):
    """One row can't be read. The message is a fixed phrase, by which rejections are grouped."""


class NotPosts(MoodvaneError):
    """Nothing in a file looks like a post."""


class NoText(MoodvaneError):
    """A table has times, as one of posts would, but no column of texts that is known."""


class Rejected(Struct):
    place: str
    reason: str
    raw: str

    def __post_init__(self) -> None:
        self.raw = self.raw[:MAX_RAW]


class Batch(Struct):
    posts: list[Post] = []
    rejected: list[Rejected] = []
    # Records that are no posts: notices, likes, repeated headers, empty rows.
    ignored: int = 0
    # Only when labels are asked for: each post's label, score and target, as they were written.
    labels: list[tuple[str, str, str]] = []

    @property
    def read(self) -> int:
        return len(self.posts) + len(self.rejected) + self.ignored
