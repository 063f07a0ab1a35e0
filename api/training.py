"""Trains a model on labelled files, or remakes a shipped one. Both need torch."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from ..core.errors import MoodvaneError
from ..ingest.options import ReadOptions
from ..models import model_folder
from ..models.evaluation import Evaluation, evaluate
from ..models.examples import Example
from ..models.model import Model
from ..models.networks import ARCHITECTURES
from ..models.recipe.plan import PLANS
from ..models.training.adapt import adapt
from ..models.training.held_out import Measured, train_and_measure
from ..models.training.start import joined, read_embeddings
from ..models.training.train import train
from .labelled import data_in, examples_in


def train_model(
    files: Sequence[str],
    options: ReadOptions,
    out: Path,
    *,
    arch: str,
    base: str | None,
    embeddings: Sequence[str],
    held_out: float,
    epochs: int | None,
    seed: int,
) -> Measured:
    """Write a new model into `out`, or with `base`, that model adapted."""
    start = model_folder(base) if base else None
    if arch not in ARCHITECTURES:
        raise MoodvaneError(f"--arch is one of {', '.join(ARCHITECTURES)}, not {arch}")
    if start and start.resolve() == out.resolve():
        raise MoodvaneError("--out would overwrite the model that --from names: choose another")
    vectors = joined(list(map(read_embeddings, embeddings))) if embeddings else None

    def fit(examples: Sequence[Example], folder: Path) -> None:
        if start:
            return adapt(examples, folder, start, seed, epochs)
        return train(examples, arch, folder, seed, vectors, epochs)

    return train_and_measure(fit, examples_in(files, options), held_out, out, start)


def distil_model(
    language: Literal["en", "zh"], folder: Path, out: Path, work: Path, extra: int, base: str | None
) -> Iterator[tuple[str, Evaluation]]:
    """Run the recipe on the data in `folder`, then give each set's figures on its dev slice."""
    # Imported late, since only the recipe needs transformers.
    from ..models.recipe.distil import distil
    from ..models.recipe.stages import Recipe

    data = data_in(folder, language)
    distil(
        Recipe(data, language, work / language, extra), out, model_folder(base) if base else None
    )
    models: dict[str, Model] = {language: Model(out)}
    for source in PLANS[language].labelled:
        yield source.name, evaluate(models, data.parts(source.name)["dev"])
