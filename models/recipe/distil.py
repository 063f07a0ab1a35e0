"""The recipe's stages, in order."""

import shutil
from functools import partial
from pathlib import Path

from ...core.errors import MoodvaneError
from ..model import Model
from ..training.context import fit_context, write_idf
from ..training.export import export, seal
from ..training.network import Network
from .calibration import sharpness
from .corpus import sentence_of
from .heads import add_heads
from .plan import PLANS
from .stages import Recipe, cached
from .streams import labelled_streams, unlabelled_streams
from .template_fine_tuning import fine_tune_on_templates
from .toward.stages import add_toward


def distil(recipe: Recipe, folder: Path, base: Path | None = None) -> None:
    """Write a whole model into `folder`. With `base`, that model's mood is kept as it is."""
    if base is None:
        _mood(recipe, folder)
    else:
        manifest = Model(base).manifest
        if (manifest.language, manifest.arch) != (recipe.language, "context-cnn"):
            raise MoodvaneError(f"--from must name a context-cnn for {recipe.language}")
        if base.resolve() != folder.resolve():
            shutil.copytree(base, folder, dirs_exist_ok=True)
    add_heads(recipe, folder)
    add_toward(recipe, folder)
    seal(folder, Model(folder).manifest)


def _mood(recipe: Recipe, folder: Path) -> None:
    """The student, fine-tuned on the templates and calibrated, and then its context part."""
    student = cached(
        recipe.work / f"fine-tuned-{recipe.extra}", partial(fine_tune_on_templates, recipe)
    )
    read, dev = Model(student).forward, list(recipe.dev.values())
    logits = [read(list(map(sentence_of, part.texts))).logits for part in dev]
    factor = sharpness(logits, [part.truth for part in dev])
    network = Network.restore(student)
    for weight in network.body.get_submodule("output").parameters():
        weight.data *= factor
    export(network, folder, recipe.real_sentences.sample(2000))
    write_idf(folder, recipe.real_sentences)
    streams = [*labelled_streams(recipe), *unlabelled_streams(recipe)]
    fit_context(folder, streams, context_settings=PLANS[recipe.language].context_settings)
