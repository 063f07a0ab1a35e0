"""The teacher: a pretrained transformer, fine-tuned on the labelled sets."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from ...core.post import LABELS
from ...core.text import fold
from ..model import Floats
from ..networks import Schedule
from ..text import has_han
from ..training.batches import best_device
from ..training.fit import cross_entropy, fit
from .corpus import Part
from .plan import LabelledSet

SCHEDULE = Schedule(epochs=2, batch=48, rate=3e-5, decay=0.05)
MAX_PIECES = 160
_EMOJI = re.compile("([\u2600-\u27bf\U0001f300-\U0001faff])\ufe0f?(?:\\1\ufe0f?)*")


def weighted_targets(part: Part, source: LabelledSet) -> Floats:
    counts = Counter(part.labels)
    weights = np.array([counts[label] ** -source.balance for label in part.labels])
    targets = np.array(part.labels)[:, None] == np.array(LABELS)
    weighted = (targets * (source.weight * weights / weights.mean())[:, None]).astype(np.float32)
    if source.two_sided:
        weighted[:, LABELS.index("neutral")] = np.nan
    return weighted  # type: ignore[no-any-return]


class Teacher:
    def __init__(self, name: str | Path) -> None:
        self.device = best_device()
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.network = AutoModelForSequenceClassification.from_pretrained(
            name, num_labels=len(LABELS), dtype=torch.float32
        ).to(self.device)

    def learn(self, texts: Sequence[str], targets: Floats, checkpoint: Path) -> None:
        wanted = torch.from_numpy(targets).to(self.device)

        def loss(rows: np.ndarray) -> Tensor:
            with torch.autocast(self.device.type, torch.bfloat16):
                logits = self.network(**self._inputs([texts[row] for row in rows])).logits
            return cross_entropy(logits, wanted[rows])

        lengths = np.array([len(text) for text in texts])
        fit(self.network, loss, np.arange(len(texts)), lengths, SCHEDULE, checkpoint)

    def save(self, folder: Path) -> None:
        self.network.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def logits(self, texts: Sequence[str]) -> Floats:
        return self._each(texts, lambda inputs: self.network(**inputs).logits)

    def meanings(self, words: Sequence[str]) -> Floats:
        """What the teacher makes of each word on its own: the mean of its middle layer."""

        def middle(inputs: dict[str, Tensor]) -> Any:
            layers = self.network(**inputs, output_hidden_states=True).hidden_states
            mask = inputs["attention_mask"][..., None]
            return (layers[2 * len(layers) // 3] * mask).sum(1) / mask.sum(1)

        return self._each(words, middle)

    @torch.no_grad()
    def _each(self, texts: Sequence[str], read: Callable[[dict[str, Tensor]], Tensor]) -> Floats:
        self.network.eval().to(torch.bfloat16)
        size = 1024 if self.device.type == "cuda" else 64
        order = np.argsort([len(text) for text in texts])
        parts = [
            read(self._inputs([texts[row] for row in order[start : start + size]]))
            for start in tqdm(range(0, len(texts), size), "teacher", leave=False, disable=None)
        ]
        return torch.cat(parts).float().cpu().numpy()[np.argsort(order)]

    def _inputs(self, texts: list[str]) -> dict[str, Tensor]:
        # The Rust tokenizer itself: its Python wrapper would keep a GPU waiting.
        cutter, pad = self.tokenizer.backend_tokenizer, self.tokenizer.pad_token_id
        cutter.enable_truncation(MAX_PIECES)
        cutter.enable_padding(pad_id=pad, pad_to_multiple_of=8)
        rows = [row.ids for row in cutter.encode_batch_fast([_legible(text) for text in texts])]
        ids = torch.from_numpy(np.array(rows)).to(self.device)
        return {"input_ids": ids, "attention_mask": (ids != pad).long()}


def _legible(text: str) -> str:
    """Neither teacher knows emoji, so they get their names. The Chinese one knows no capitals."""
    if text.isascii():
        return text
    text = _EMOJI.sub(lambda found: f" ({unicodedata.name(found[1], 'emoji').lower()}) ", text)
    return fold(text) if has_han(text) else text
