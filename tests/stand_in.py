"""A scorer that reads its answers off the text, so that tests of counting don't rest on weights.

"acme+ bolt- gloomy #news scared" is positive toward acme and negative toward bolt. Its mood is
negative, its genre news and its emotion fear.
"""

import dataclasses
import re

import numpy as np
from redis_server import shipped_scorer

from moodvane.core.post import EMOTIONS, GENRES
from moodvane.core.query import plain
from moodvane.core.scored import labels_of
from moodvane.models.scorer import Scorer

NEGATIVE, NEUTRAL, POSITIVE = (0.7, 0.2, 0.1), (0.2, 0.6, 0.2), (0.1, 0.1, 0.8)
MOODS, SIGNS = {"gloomy": NEGATIVE, "sunny": POSITIVE}, {"-": NEGATIVE, "+": POSITIVE}


class StandIn(Scorer):
    def __init__(self, id="stand-in"):
        super().__init__(shipped_scorer().models)
        self.id = id

    def score_posts(self, posts, *args, **kwargs):
        scores = super().score_posts(posts, *args, **kwargs)
        words = [set(re.findall(r"\w+", post.text)) for post in posts]
        moods = [next((MOODS[w] for w in some if w in MOODS), NEUTRAL) for some in words]
        moods = np.where(np.isnan(scores.probabilities), np.nan, moods).astype(np.float32)
        genres = [GENRES.index("news" if "news" in some else "personal") for some in words]
        emotions = [EMOTIONS.index("fear") if "scared" in some else -1 for some in words]
        return dataclasses.replace(
            scores,
            probabilities=moods,
            labels=labels_of(moods),
            genres=np.int8(genres),
            emotions=np.int8(emotions),
        )

    def toward(self, texts, mood, matcher, rows, queries):
        found = mood[rows]
        for pair, (row, query) in enumerate(zip(rows, queries, strict=True)):
            text = plain(texts.texts[texts.spoken[row]])
            for _, end in matcher.spans(text, int(query)):
                found[pair] = SIGNS.get(text[end : end + 1], found[pair])
        return found
