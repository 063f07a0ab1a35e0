"""The text that vectors are trained on, kept on disk: a line of spaced words for each text."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from xxhash import xxh3_64_intdigest

from ...core.errors import MoodvaneError
from ...core.post import Post
from ...core.text import hops
from ..tokenize import words


@dataclass(frozen=True)
class EmbeddingCorpus:
    path: Path
    counts: Counter[str]

    def __iter__(self) -> Iterator[list[str]]:
        with self.path.open(encoding="utf-8") as lines:
            yield from map(str.split, lines)

    def common(self, min_count: int) -> dict[str, int]:
        """The counts of the words that occur often enough, commonest first."""
        counts = {word: count for word, count in self.counts.most_common() if count >= min_count}
        if len(counts) < 2:
            raise MoodvaneError(
                f"too little text: fewer than two words occur {min_count} times. "
                "Give more posts, or a lower --min-count"
            )
        return counts


@contextmanager
def spooled(sentences: Iterable[list[str]]) -> Iterator[EmbeddingCorpus]:
    with TemporaryDirectory(prefix="moodvane-") as folder:
        corpus = EmbeddingCorpus(Path(folder, "corpus.txt"), Counter())
        with corpus.path.open("w", encoding="utf-8", errors="replace") as file:
            for line in filter(None, map(" ".join, sentences)):
                corpus.counts.update(line.split())
                file.write(f"{line}\n")
        yield corpus


def sentences(posts: Iterable[Post]) -> Iterator[list[str]]:
    """The words of every text that the posts carry, each once however often it is reposted."""
    seen: set[int] = set()
    for post in posts:
        for text in (post.text, post.parent_text, post.original.text if post.original else ""):
            for hop in filter(None, map(str.strip, hops(text))):
                digest = xxh3_64_intdigest(hop.encode(errors="replace"))
                if digest not in seen:
                    seen.add(digest)
                    yield words(hop)
