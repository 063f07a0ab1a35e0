"""Starting word vectors, taken from a pretrained transformer."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from transformers import AutoModel, AutoTokenizer

from ..model import Floats

SPREAD = 0.3


def transformer_vectors(words: Sequence[str], name: str | Path, width: int) -> Floats:
    """The mean input embedding of each word's pieces, narrowed to `width`."""
    table = AutoModel.from_pretrained(name).get_input_embeddings().weight.detach().float().numpy()
    cutter = AutoTokenizer.from_pretrained(name)
    # The space makes a piece the start of a word.
    pieces = cutter([f" {word}" for word in words], add_special_tokens=False)["input_ids"]
    return narrowed(np.stack([table[ids or [0]].mean(axis=0) for ids in pieces]), width)


def narrowed(vectors: Floats, width: int) -> Floats:
    """The principal components, with the strongest toned down so that none drowns the rest."""
    centred = vectors - vectors.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred).eigenvectors[:, ::-1][:, :width]
    components = centred @ axes
    components /= np.sqrt(components.std(axis=0) + 1e-9)
    return (SPREAD * components / components.std()).astype(np.float32)  # type: ignore[no-any-return]
