"""Turns a scored batch into the store's columns."""

import time
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ..core.copies import copy_key
from ..core.matcher import searchable
from ..core.post import Post
from ..models.scores import Scores
from ..models.text_batch import TextBatch
from ..store.columns import post_columns, with_columns


def tabulate(posts: Sequence[Post], texts: TextBatch, scores: Scores, model: str) -> pa.Table:
    columns = {
        "key": np.frombuffer(b"".join(scores.keys), "<u8"),
        "time": scores.times,
        "arrival": time.time_ns() + np.arange(len(posts)),
        "searchable": searchable(posts),
        "language": scores.languages,
        "record_language": texts.codes[texts.spoken].tolist(),
        "label": scores.labels,
        "corrected": np.zeros(len(posts), bool),
        "probabilities": scores.probabilities,
        "alone": scores.alone,
        "emotion": scores.emotions,
        "genre": scores.genres,
        "context": scores.context,
        "model": [model] * len(posts),
        "copy": list(map(copy_key, posts)),
    }
    return with_columns(None, post_columns(posts) | columns)
