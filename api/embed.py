"""Trains word vectors on archives, and writes them to a file."""

from collections.abc import Callable, Iterator
from pathlib import Path

from ..core.post import Post
from ..ingest.archives import Archives
from ..models.embeddings.corpus import EmbeddingCorpus, sentences, spooled
from ..models.embeddings.vectors import WordVectors, write_vectors

Method = Callable[[EmbeddingCorpus], WordVectors]


def embed(
    archives: Archives, out: Path, train: Method, progress: Callable[[int], object]
) -> dict[str, int]:
    """Returns the numbers of rows, words and vectors."""
    counts = {"read": 0, "rejected": 0}

    def posts() -> Iterator[Post]:
        for batch in archives.batches(progress=progress):
            counts["read"] += batch.read
            counts["rejected"] += len(batch.rejected)
            yield from batch.posts

    with spooled(sentences(posts())) as corpus:
        vectors = train(corpus)
    write_vectors(vectors, out)
    sizes = {"words": corpus.counts.total(), "vectors": len(vectors.words), "width": vectors.width}
    return counts | sizes
