"""Sentiment models. `load()` gives a scorer, which needs no torch."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import MoodvaneError
from ..core.post import LABELS

# Imported late below, so that `moodvane.models.tokenize` comes without onnxruntime.
if TYPE_CHECKING:
    from .model import Model
    from .scorer import Scorer

__all__ = ["load"]

PRETRAINED = Path(__file__).parent / "pretrained"


def load(model: str | Path | None = None, *, en: str | Path = "", zh: str | Path = "") -> Scorer:
    """A scorer with the shipped models. A folder replaces the model of its own language."""
    from .scorer import Scorer

    return Scorer(load_models(model, en=en, zh=zh))


def load_models(
    model: str | Path | None = None, *, en: str | Path = "", zh: str | Path = ""
) -> dict[str, Model]:
    """The model of each language: the shipped one, unless a folder is named."""
    models = {}
    for language, folder in {"en": en, "zh": zh}.items():
        models[language] = open_model(Path(folder or PRETRAINED / language))
        if (found := models[language].manifest.language) != language:
            raise MoodvaneError(f"{folder} is a model for {found}, but is set for {language}")
    if not model:
        return models
    chosen = open_model(model_folder(model))
    # A model with classes of its own can't share the work with a model of sentiment.
    others = models if set(chosen.manifest.labels) <= set(LABELS) else {}
    return others | {chosen.manifest.language: chosen}


def open_model(folder: Path) -> Model:
    """The model in a folder. If it has no toward network, it borrows the shipped one."""
    from .model import Model

    model = Model(folder)
    model.toward = model.toward or Model(PRETRAINED / model.manifest.language).toward
    return model


def model_folder(name: str | Path) -> Path:
    """A model's folder. `en` and `zh` name the shipped ones."""
    shipped = name in ("en", "zh") and not (Path(name) / "manifest.json").exists()
    return PRETRAINED / name if shipped else Path(name)
