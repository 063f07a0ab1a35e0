"""A trained network, written as a model folder."""

import logging
import warnings
from collections.abc import Collection, Sequence
from copy import deepcopy
from hashlib import sha256
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import Tensor, nn

from ..manifest import Manifest, write_manifest
from ..networks.word_encoder import WordEncoder
from ..vocabulary import write_table
from .network import Network

Feeds = Sequence[dict[str, Tensor]]

LOCAL_FILES = ("vocabulary.txt", "words.npz", "weights.npz", "local.onnx", "spelling.onnx")
MODEL_FILES = (
    *LOCAL_FILES,
    "keywords.npy",
    "context.onnx",
    "heads.npz",
    "heads.onnx",
    "toward/vocabulary.txt",
    "toward/words.npz",
    "toward/weights.npz",
    "toward/toward.onnx",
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
        feeds = [{"vectors": network.words(*network.encode(words))[None]} for words in samples]
    write_table(folder / "words.npz", table)
    weights = {name: weight.numpy() for name, weight in network.state_dict().items()}
    del weights["words.table.weight"]
    np.savez(folder / "weights.npz", **weights)

    example = torch.zeros(2, 9, network.words.width)
    write_graph(network.body, {"vectors": example}, folder / "local.onnx", ragged=["vectors"])
    if network.architecture.quantised:
        quantise(folder / "local.onnx", feeds)
    if network.manifest.alphabet:
        letters = network.encode(["a", "b"])[1]
        write_graph(_UnknownWords(network.words), {"letters": letters}, folder / "spelling.onnx")
    seal(folder, network.manifest)


def expose_features(folder: Path) -> None:
    """Make the pooled features the local graph's first output, for the heads. No weight changes."""
    local = onnx.load(path := folder / "local.onnx")
    if len(local.graph.output) == 1:
        pooled = next(node.input[0] for node in local.graph.node if node.op_type == "Gemm")
        output = onnx.helper.make_tensor_value_info(pooled, onnx.TensorProto.FLOAT, None)
        local.graph.output.insert(0, output)
        onnx.save(local, path)


def seal(folder: Path, manifest: Manifest) -> None:
    """Write the manifest, with an id that changes whenever the weights do."""
    paths = (folder / name for name in MODEL_FILES)
    contents = b"".join(path.read_bytes() for path in paths if path.exists())
    manifest.id = sha256(contents).hexdigest()[:16]
    write_manifest(folder, manifest)


def write_graph(
    module: nn.Module, inputs: dict[str, Tensor], path: Path, ragged: Collection[str] = ()
) -> None:
    """Export a module to ONNX. The `ragged` inputs have an axis of words, of any length."""
    axes = {name: {0: "batch", 1: "time"} if name in ragged else {0: "batch"} for name in inputs}
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but the newer one writes source paths into the graph.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            path,
            input_names=list(inputs),
            dynamic_axes=axes,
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
    def __init__(self, feeds: Feeds) -> None:
        self._feeds = ({name: row.numpy() for name, row in feed.items()} for feed in feeds)

    def get_next(self) -> object:
        return next(self._feeds, None)


def quantise(path: Path, feeds: Feeds) -> None:
    """Put a graph's convolutions in 8 bits, with scales fixed on these typical inputs.

    Dynamic scales would make a score depend on its batch.
    """
    logging.disable(logging.WARNING)
    try:
        quantization.quantize_static(
            path,
            path,
            _Samples(feeds),
            quant_format=quantization.QuantFormat.QOperator,
            op_types_to_quantize=["Conv", "Relu", "Transpose"],
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            # Full 8-bit weights overflow on processors without VNNI.
            reduce_range=True,
        )
    finally:
        logging.disable(logging.NOTSET)
