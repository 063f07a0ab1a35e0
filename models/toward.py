"""The network that labels a post toward a target, as it is served."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from .graph import Graph
from .probabilities import Floats, softmax
from .runs import Runs
from .targets import positions, roles
from .vocabulary import StoredWords

# A mood is never taken as surer than this, so that the words round a target can overturn it.
LEAST_PROBABILITY = 1e-3


class TowardModel(StoredWords):
    """It has its own words, so it can start from the mood that any model of its language gives."""

    @cached_property
    def _graph(self) -> Graph:
        return Graph(self.folder / "toward.onnx")

    def forward(self, sentences: Sequence[Sequence[str]]) -> Floats:
        """For marked sentences: a shift of each label's logit, then the weight of the mood."""
        runs = Runs(sentences)
        ids = self.vocabulary.ids(runs.words)[runs.places]
        places = positions(roles(runs.words)[runs.places], runs.lengths)
        return runs.joined(
            [
                self._graph(
                    self.table.take(ids[run].reshape(count, -1), axis=0),
                    places[run].reshape(count, -1, 2),
                )
                for count, run in runs
            ]
        )


def mood_logits(mood: Floats) -> Floats:
    return np.log(mood.clip(min=LEAST_PROBABILITY))  # type: ignore[no-any-return]


def toward_probabilities(outputs: Floats, mood: Floats) -> Floats:
    """The network's outputs, applied to each post's mood."""
    return softmax(outputs[:, :-1] + outputs[:, -1:] * mood_logits(mood))
