"""A trained network, written as a model folder."""

import logging
import warnings
from collections.abc import Sequence
from copy import deepcopy
from hashlib import sha256
from pathlib import Path

import numpy as np
import torch
from onnxruntime import quantization
from torch import Tensor, nn

from ..manifest import Manifest, write_manifest
from ..networks.word_encoder import WordEncoder
from .network import Network

MODEL_FILES = (
    "vocabulary.txt",
    "words.npz",
    "weights.npz",
    "local.onnx",
    "spelling.onnx",
    "keywords.npy",
    "context.onnx",
)


def export(network: Network, folder: Path, samples: Sequence[list[str]]) -> None:
    """Write the local part. `samples` are typical sentences, which fix the 8-bit scales."""
    network.cpu().eval()
    folder.mkdir(parents=True, exist_ok=True)
    for name in MODEL_FILES:
        (folder / name).unlink(missing_ok=True)
    network.vocabulary.write(folder)
    with torch.no_grad():
        table = network.words(*network.encode(["", *network.vocabulary.known])).numpy()
        vectors = [network.words(*network.encode(sentence))[None] for sentence in samples]
    scales = np.abs(table).max(axis=1, keepdims=True).clip(min=1e-8) / 127
    np.savez(folder / "words.npz", rows=np.rint(table / scales).astype(np.int8), scales=scales)
    weights = {name: weight.numpy() for name, weight in network.state_dict().items()}
    del weights["words.table.weight"]
    np.savez(folder / "weights.npz", **weights)

    example = torch.zeros(2, 9, network.words.width)
    write_graph(network.body, {"vectors": example}, folder / "local.onnx", ragged=True)
    if network.architecture.quantised:
        _quantise(folder / "local.onnx", vectors)
    if network.manifest.alphabet:
        letters = network.encode(["a", "b"])[1]
        write_graph(_UnknownWords(network.words), {"letters": letters}, folder / "spelling.onnx")
    seal(folder, network.manifest)


def seal(folder: Path, manifest: Manifest) -> None:
    """Write the manifest, with an id that changes whenever the weights do."""
    paths = (folder / name for name in MODEL_FILES)
    contents = b"".join(path.read_bytes() for path in paths if path.exists())
    manifest.id = sha256(contents).hexdigest()[:16]
    write_manifest(folder, manifest)


def write_graph(
    module: nn.Module, inputs: dict[str, Tensor], path: Path, ragged: bool = False
) -> None:
    axes = {0: "batch", 1: "time"} if ragged else {0: "batch"}
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but the newer one writes source paths into the graph.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            path,
            input_names=list(inputs),
            dynamic_axes=dict.fromkeys(inputs, axes),
            dynamo=False,
        )


class _UnknownWords(nn.Module):
    def __init__(self, words: WordEncoder) -> None:
        super().__init__()
        # Only the unknown word's row, or the whole table would be written into the graph.
        self.words = deepcopy(words)
        self.words.table = nn.Embedding.from_pretrained(words.table.weight[:1].clone())

    def forward(self, letters: Tensor) -> Tensor:
        return self.words(torch.zeros_like(letters[:, 0]), letters)  # type: ignore[no-any-return]


class _Samples(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, vectors: list[Tensor]) -> None:
        self._feeds = ({"vectors": sentence.numpy()} for sentence in vectors)

    def get_next(self) -> object:
        return next(self._feeds, None)


def _quantise(path: Path, vectors: list[Tensor]) -> None:
    """Static scales, since dynamic ones would make a score depend on its batch."""
    logging.disable(logging.WARNING)
    try:
        quantization.quantize_static(
            path,
            path,
            _Samples(vectors),
            quant_format=quantization.QuantFormat.QOperator,
            op_types_to_quantize=["Conv", "Relu", "Transpose"],
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            # Full 8-bit weights overflow on processors without VNNI.
            reduce_range=True,
        )
    finally:
        logging.disable(logging.NOTSET)
