"""Scores texts that are in no workspace: for `moodvane.score`, HTTP and MCP."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from msgspec import Struct, convert

from ..core.post import Label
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


@lru_cache(maxsize=2)
def scorer_for(models: ModelSettings) -> Scorer:
    """Loads the models once, however often they are asked for."""
    return load(models.folder, en=models.en, zh=models.zh)


def score_rows(texts: Iterable[str | None], models: ModelSettings) -> list[ScoreRow]:
    return convert(scorer_for(models).score(texts), list[ScoreRow], from_attributes=True)


def score(
    texts: Iterable[str | None], *, model: PathLike | None = None, config: PathLike | None = None
) -> pd.DataFrame:
    """Scores each text by itself, and returns a row for each, on the same index as a Series.

    A missing text is left unscored. `model` is a model folder, for its own language.
    """
    import pandas as pd

    from .frames import frame_of

    frame = frame_of([score_rows(texts, settings(config, model=model).models)], ScoreRow)
    return frame.set_axis(texts.index) if isinstance(texts, pd.Series) else frame
