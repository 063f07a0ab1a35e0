"""The settings of a context part's training."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ContextSettings:
    epochs: int = 2
    # The chance that all of a post's contexts are dropped.
    alone: float = 0.3
    # Below 1 where labelled contexts are few, or their keywords would be learnt by heart.
    keyword_pace: float = 1.0
    # How far a logit can be moved. Near 1, contexts settle doubts and leave sure labels be.
    most_shift: float = 100.0


DEFAULT_CONTEXT_SETTINGS = ContextSettings()
