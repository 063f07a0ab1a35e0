"""Word vectors taken from a pretrained transformer."""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from ..device import best_device
from ..probabilities import Floats

SPREAD = 0.3
MAX_PIECES = 12


def input_vectors(words: Sequence[str], name: str) -> Floats:
    """The mean input embedding of each word's pieces."""
    table = AutoModel.from_pretrained(name).get_input_embeddings().weight.detach().float().numpy()
    cutter = AutoTokenizer.from_pretrained(name)
    # The space makes a piece the start of a word.
    pieces = cutter([f" {word}" for word in words], add_special_tokens=False)["input_ids"]
    return np.stack([table[ids or [0]].mean(axis=0) for ids in pieces])


@torch.no_grad()
def layer_vectors(words: Sequence[str], name: str, layer: int) -> Floats:
    """What a layer makes of each word on its own: the mean over its pieces."""
    network = AutoModel.from_pretrained(name, dtype=torch.bfloat16).to(device := best_device())
    cutter = AutoTokenizer.from_pretrained(name)
    pieces = cutter(list(words), truncation=True, max_length=MAX_PIECES)["input_ids"]
    lengths = np.array([len(ids) for ids in pieces])
    vectors = np.zeros((len(words), network.config.hidden_size), np.float32)
    # Words of one length go together, so nothing is padded.
    for length in np.unique(lengths):
        for rows in torch.from_numpy(np.flatnonzero(lengths == length)).split(256):
            ids = torch.tensor([pieces[row] for row in rows], device=device)
            layers = network(ids, output_hidden_states=True).hidden_states
            vectors[rows.numpy()] = layers[layer].float().mean(1).cpu().numpy()
    return vectors


def narrowed(vectors: Floats, width: int) -> Floats:
    """The principal components, with the strongest toned down so that none drowns the rest."""
    centred = vectors - vectors.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred).eigenvectors[:, ::-1][:, :width]
    components = centred @ axes
    components /= np.sqrt(components.std(axis=0) + 1e-9)
    return (SPREAD * components / components.std()).astype(np.float32)  # type: ignore[no-any-return]
