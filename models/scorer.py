"""Posts in, sentiment out: the one serving path."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ..core.errors import MoodvaneError
from ..core.history import Recall
from ..core.post import LABELS, Label, Post, ScoredPost
from ..core.scored import labels_of, scored_posts
from .contexts import MAX_AGE, Contexts, build_contexts
from .explain import Explanation, explain
from .given_texts import as_posts
from .model import Floats, Model
from .scores import Scores
from .text_batch import TextBatch

BATCH = 4096


class Scorer:
    def __init__(self, models: Mapping[str, Model]) -> None:
        for model in models.values():
            if not set(model.manifest.labels) <= set(LABELS):
                raise MoodvaneError(
                    f"the model in {model.folder} has the classes "
                    f"{', '.join(model.manifest.labels)}, and only {', '.join(LABELS)} can be "
                    "served: rename the labels and train again"
                )
        self.models = models
        self.id = "-".join(model.manifest.id[:8] for model in models.values())

    def score(self, texts: Iterable[str | Post | None]) -> list[ScoredPost]:
        """Score each text or post by itself, with no history."""
        pending = as_posts(texts)
        results: list[ScoredPost] = []
        while posts := list(islice(pending, BATCH)):
            table = self.read(posts)
            languages, probabilities = table.codes[table.own], table.probabilities[table.own]
            # Only the few whose records carry other posts have contexts to build.
            if len(carrying := np.flatnonzero(table.parent)):
                some = [posts[index] for index in carrying]
                scores = self.score_posts(some, texts=table.of_posts(carrying))
                languages[carrying] = scores.languages
                probabilities[carrying] = scores.probabilities
            results += scored_posts(posts, languages.tolist(), probabilities)
        return results

    def read(self, posts: Sequence[Post]) -> TextBatch:
        """The part of scoring that needs no history, and so can be done ahead."""
        return TextBatch(posts, self.models)

    def score_posts(
        self,
        posts: Sequence[Post],
        recall: Recall | None = None,
        max_age: float = MAX_AGE,
        texts: TextBatch | None = None,
    ) -> Scores:
        """Score distinct posts, in order of arrival, in the contexts that `recall` remembers."""
        texts = texts or self.read(posts)
        contexts = build_contexts(posts, texts, recall, max_age)
        probabilities = self.in_context(texts, contexts, contexts.members)
        entries = contexts.entries
        codes = entries["language"].astype("U2").tolist()
        return Scores(
            keys=contexts.keys,
            times=entries["time"].copy(),
            languages=["und" if code in ("", "un") else code for code in codes],
            probabilities=probabilities,
            alone=contexts.alone(),
            labels=labels_of(probabilities),
            context=contexts.pool["post"].copy()[contexts.members],
            entries=entries,
            appends=contexts.appends,
        )

    def explain(
        self, post: str | Post, label: Label | None = None, history: Sequence[Post] = ()
    ) -> Explanation:
        """Why a post, coming after `history`, gets its label, or what speaks for `label`."""
        return explain(self, post if isinstance(post, Post) else Post(post), label, history)

    def in_context(
        self, texts: TextBatch, contexts: Contexts, members: NDArray[np.int64]
    ) -> Floats:
        """Each post's probabilities given these members. With none, they are its own."""
        probabilities = contexts.alone()
        for language, reading in texts.readings.items():
            model = self.models[language]
            chosen = np.flatnonzero(members.any(axis=1) & (texts.codes[texts.own] == language))
            if model.has_context and len(chosen):
                rows = texts.place[texts.own[chosen]]
                inputs = contexts.inputs(members, chosen, model)
                logits = model.in_context(reading.logits[rows], *inputs)
                probabilities[chosen] = model.sentiment(logits)
        return probabilities
