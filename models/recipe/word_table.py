"""Word tables that start from what pretrained transformers know of a vocabulary."""

from pathlib import Path

import numpy as np
from xxhash import xxh32_hexdigest

from ..model import Model
from ..probabilities import Floats
from ..vocabulary import Vocabulary
from .descriptions import DescribedTable, describe, usual_spellings
from .plan import PLANS
from .stages import Recipe, cached

# These tables learn from far fewer texts than the local network's does.
SMALL_READER_WIDTH = 256


def descriptions_of(recipe: Recipe, vocabulary: Vocabulary) -> Floats:
    def make(path: Path) -> None:
        words = usual_spellings(vocabulary.known, recipe.real)
        np.save(path, describe(words, PLANS[recipe.language].embedding_sources).astype(np.float16))

    name = f"descriptions-{xxh32_hexdigest(' '.join(vocabulary.known).encode())}.npy"
    return np.load(cached(recipe.work / name, make)).astype(np.float32)  # type: ignore[no-any-return]


def described_table(recipe: Recipe, model: Model, width: int) -> DescribedTable:
    """A new table for a model's words, which reads the model's own vectors as well."""
    own = model.table[1:] / model.table[1:].std()
    descriptions = np.hstack([descriptions_of(recipe, model.vocabulary), own])
    return DescribedTable(descriptions, width, SMALL_READER_WIDTH)
