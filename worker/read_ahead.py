"""Uses a second core: the next batch's texts are read while this one is scored and committed.

Reading a text needs no history, and both the network and the wait for Redis release the GIL.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

import numpy as np

from ..core.post import Post
from ..models.scorer import Scorer
from ..models.text_batch import TextBatch
from .admission import Delivery

ReadTexts = Callable[[Sequence[Post]], TextBatch]


def read_ahead(
    scorer: Scorer, deliveries: Iterable[Delivery], ahead: int
) -> Iterator[tuple[Delivery, ReadTexts]]:
    """Each delivery, with a function that gives the texts of whichever of its posts are new."""
    with ThreadPoolExecutor(1, "read-ahead") as thread:
        waiting: list[tuple[Delivery, ReadTexts]] = []
        for delivery in deliveries:
            texts = thread.submit(scorer.read, delivery.posts)
            waiting.append((delivery, partial(_of_posts, scorer, texts, delivery.posts)))
            if len(waiting) > ahead:
                yield waiting.pop(0)
        yield from waiting


def _of_posts(
    scorer: Scorer, texts: Future[TextBatch], delivered: Sequence[Post], posts: Sequence[Post]
) -> TextBatch:
    places = {id(post): place for place, post in enumerate(delivered)}
    if not all(id(post) in places for post in posts):  # one was merged with another version
        return scorer.read(posts)
    return texts.result().of_posts(np.array([places[id(post)] for post in posts]))
