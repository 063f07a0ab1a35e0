"""Scores texts that are in no workspace: for `moodvane.score`, HTTP and MCP."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from msgspec import Struct

from ..core.post import Emotion, Genre, Label, Sentiment
from ..core.settings.models import ModelSettings
from ..models import load
from .opening import PathLike, settings

if TYPE_CHECKING:
    import pandas as pd

    from ..models.scorer import Scorer


class ScoreRow(Struct):
    """One text's sentiment. The label and probabilities are null when it is unscored."""

    language: str
    label: Label | None
    negative: float | None
    neutral: float | None
    positive: float | None
    emotion: Emotion | None
    genre: Genre | None
    # Toward the target, if one was given.
    toward: Sentiment | None


@lru_cache(maxsize=2)
def scorer_for(models: ModelSettings) -> Scorer:
    """Loads the models once, however often they are asked for."""
    return load(models.folder, en=models.en, zh=models.zh)


def score_rows(
    texts: Iterable[str | None], models: ModelSettings, toward: str | None = None
) -> list[ScoreRow]:
    return [
        ScoreRow(p.language, p.label, p.negative, p.neutral, p.positive, p.emotion, p.genre, aimed)
        for p in scorer_for(models).score(texts, toward or "")
        for aimed in [p.toward.get(toward or "")]
    ]


def score(
    texts: Iterable[str | None],
    *,
    toward: str | None = None,
    model: PathLike | None = None,
    config: PathLike | None = None,
) -> pd.DataFrame:
    """Scores each text by itself, and returns a row for each, on the same index as a Series.

    A missing text is left unscored. With `toward`, a word or phrase, the `toward_` columns give
    the sentiment toward it. `model` is a model folder, for its own language.
    """
    import pandas as pd

    from .frames import frame_of

    frame = frame_of([score_rows(texts, settings(config, model=model).models, toward)], ScoreRow)
    if not toward:
        frame = frame.drop(columns=frame.filter(like="toward_"))
    return frame.set_axis(texts.index) if isinstance(texts, pd.Series) else frame
