"""Posts in, sentiment out: the one serving path."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

import numpy as np

from ..core.errors import MoodvaneError
from ..core.history import Recall, no_history, probabilities_of
from ..core.matcher import Matcher
from ..core.post import LABELS, Label, Post, ScoredPost, Sentiment, post_key
from ..core.scored import labels_of, scored_posts, sentiments
from .contexts import MAX_AGE, Contexts, build_contexts
from .explain import Explanation, explain_row
from .given_texts import as_posts
from .mentions import marked, target_queries
from .model import Model
from .probabilities import Floats
from .runs import Ints
from .scores import Scores
from .text_batch import TextBatch
from .toward import toward_probabilities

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

    def score(self, texts: Iterable[str | Post | None], toward: str = "") -> list[ScoredPost]:
        """Score each text or post by itself, with no history, and toward a target if given."""
        pending = as_posts(texts)
        results: list[ScoredPost] = []
        while posts := list(islice(pending, BATCH)):
            results += self.score_alone(posts, [toward] * len(posts) if toward else ())
        return results

    def score_alone(self, posts: Sequence[Post], targets: Sequence[str] = ()) -> list[ScoredPost]:
        """Score one batch with no history, and each post toward its target if it has one."""
        texts = self.read(posts)
        entries = texts.entries[texts.own]
        languages, mood = texts.codes[texts.own], probabilities_of(entries)
        # Only the few whose records carry other posts have contexts to build.
        if len(carrying := np.flatnonzero(texts.parent)):
            some = [posts[index] for index in carrying.tolist()]
            scores = self.score_posts(some, texts=texts.of_posts(carrying))
            languages[carrying], mood[carrying] = scores.languages, scores.probabilities
            entries[carrying] = scores.entries
        return scored_posts(
            posts,
            languages.tolist(),
            mood,
            emotions=entries["emotion"],
            genres=entries["genre"],
            toward=self.named_targets(texts, mood, targets) if targets else None,
        )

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
        # A bare repost may have taken its entry from history, where a model without heads left it.
        headed = np.isin(entries["model"], [m.tag for m in self.models.values() if m.heads])
        return Scores(
            keys=contexts.keys,
            times=entries["time"].copy(),
            languages=["und" if code in ("", "un") else code for code in codes],
            probabilities=probabilities,
            alone=contexts.alone(),
            labels=labels_of(probabilities),
            emotions=np.where(headed, entries["emotion"], -1),
            genres=np.where(headed, entries["genre"], -1),
            context=contexts.pool["post"].copy()[contexts.members],
            entries=entries,
            appends=contexts.appends,
        )

    def explain(
        self, post: str | Post, label: Label | None = None, history: Sequence[Post] = ()
    ) -> Explanation:
        """Why a post, coming after `history`, gets its label, or what speaks for `label`."""
        post = post if isinstance(post, Post) else Post(post)
        scores = self.score_posts([*history, post], no_history)
        ids = {post_key(earlier): earlier.id for earlier in history}
        return explain_row(self.models, post, scores, len(history), ids, label)

    def toward(
        self, texts: TextBatch, mood: Floats, matcher: Matcher, rows: Ints, queries: Ints
    ) -> Floats:
        """The probabilities of the posts in `rows`, each toward the matcher's query beside it.

        Where a post's words don't name the query, its mood stands in.
        """
        probabilities = mood[rows]
        for language, pairs, sentences, which in marked(texts, matcher, rows, queries):
            if (model := self.models.get(language)) and model.toward:
                outputs = model.toward.forward(sentences)[which]
                probabilities[pairs] = toward_probabilities(outputs, probabilities[pairs])
        return probabilities

    def toward_targets(self, texts: TextBatch, mood: Floats, targets: Sequence[str]) -> Floats:
        """Each post's probabilities toward the word or phrase beside it, or else its mood."""
        matcher, rows, queries = target_queries(targets)
        probabilities = mood.copy()
        probabilities[rows] = self.toward(texts, mood, matcher, rows, queries)
        return probabilities

    def named_targets(
        self, texts: TextBatch, mood: Floats, targets: Sequence[str]
    ) -> list[dict[str, Sentiment]]:
        """The same, as each scored post's `toward`."""
        found = sentiments(self.toward_targets(texts, mood, targets))
        return [{name: one} if name else {} for name, one in zip(targets, found, strict=True)]

    def in_context(self, texts: TextBatch, contexts: Contexts, members: Ints) -> Floats:
        """Each post's probabilities given these members. With none, they are its own."""
        probabilities = contexts.alone()
        for language, output in texts.outputs.items():
            model = self.models[language]
            chosen = np.flatnonzero(members.any(axis=1) & (texts.codes[texts.own] == language))
            if model.has_context and len(chosen):
                rows = texts.place[texts.own[chosen]]
                inputs = contexts.inputs(members, chosen, model)
                logits = model.in_context(output.logits[rows], *inputs)
                probabilities[chosen] = model.sentiment(logits)
        return probabilities
