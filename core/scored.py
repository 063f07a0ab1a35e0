"""From a batch's probabilities to labels and ScoredPosts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import astuple
from numpy.typing import NDArray

from .post import EMOTIONS, GENRES, LABELS, Post, ScoredPost, Sentiment

UNSCORED = -1


def labels_of(probabilities: NDArray[np.float32]) -> NDArray[np.int8]:
    unscored = np.isnan(probabilities[:, 0])
    return np.where(unscored, UNSCORED, probabilities.argmax(axis=1)).astype(np.int8)


def sentiments(
    probabilities: NDArray[np.float32], labels: NDArray[np.int8] | None = None
) -> list[Sentiment]:
    """Each row's label and rounded probabilities. `labels` is for corrected labels."""
    return list(map(Sentiment, *_sentiment_columns(probabilities, labels)))


def scored_posts(
    posts: Sequence[Post],
    languages: Sequence[str],
    probabilities: NDArray[np.float32],
    topics: Sequence[list[str]] | None = None,
    labels: NDArray[np.int8] | None = None,
    *,
    emotions: NDArray[np.int8] | None = None,
    genres: NDArray[np.int8] | None = None,
    toward: Sequence[dict[str, Sentiment]] | None = None,
) -> list[ScoredPost]:
    """Join posts to their results. Labels, emotions and genres are indexes, with -1 for none."""
    nothing, fields = np.full(len(posts), -1, np.int8), len(Post.__struct_fields__)
    columns = (
        *_sentiment_columns(probabilities, labels),
        _names(EMOTIONS, nothing if emotions is None else emotions),
        _names(GENRES, nothing if genres is None else genres),
    )
    return [
        ScoredPost(
            *astuple(post)[:fields],
            language=language,
            label=label,
            negative=negative,
            neutral=neutral,
            positive=positive,
            topics=topics[index] if topics else [],
            toward=toward[index] if toward else {},
            emotion=emotion,
            genre=genre,
        )
        for index, (
            post,
            language,
            label,
            negative,
            neutral,
            positive,
            emotion,
            genre,
        ) in enumerate(zip(posts, languages, *columns, strict=True))
    ]


def _sentiment_columns(
    probabilities: NDArray[np.float32], labels: NDArray[np.int8] | None
) -> list[list[Any]]:
    rounded: NDArray[Any] = probabilities.astype(np.float64).round(4).astype(object)
    rounded[np.isnan(probabilities)] = None
    labels = labels_of(probabilities) if labels is None else labels
    return [_names(LABELS, labels), *rounded.T.tolist()]


def _names(names: Sequence[str], indexes: NDArray[np.int8]) -> list[Any]:
    return np.array([*names, None])[indexes].tolist()  # type: ignore[no-any-return]
