"""From a distilled local part to the shipped model: templates, calibration, then contexts."""

from functools import partial
from pathlib import Path

from ..model import Model
from ..training.context import fit_context, write_idf
from ..training.export import export
from ..training.network import Network
from .calibration import sharpness
from .corpus import sentence_of
from .plan import PLANS
from .stages import Recipe, cached
from .streams import labelled_streams, unlabelled_streams
from .template_fine_tuning import fine_tune_on_templates


def finish(recipe: Recipe, folder: Path) -> None:
    student = cached(
        recipe.work / f"rehearsed-{recipe.extra}", partial(fine_tune_on_templates, recipe)
    )
    read, dev = Model(student).forward, list(recipe.dev.values())
    factor = sharpness([read(list(map(sentence_of, part.texts))).logits for part in dev], dev)
    network = Network.restore(student)
    for weight in network.body.get_submodule("output").parameters():
        weight.data *= factor
    export(network, folder, recipe.real_sentences.sample(2000))
    write_idf(folder, recipe.real_sentences)
    streams = [*labelled_streams(recipe), *unlabelled_streams(recipe)]
    fit_context(folder, streams, context_settings=PLANS[recipe.language].context_settings)
