"""The teacher: a pretrained transformer, fine-tuned on the labelled sets."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from ...core.post import LABELS
from ...core.text import fold
from ..device import best_device
from ..networks import Schedule
from ..probabilities import Floats
from ..tokenize import has_han
from ..training.fit import cross_entropy, fit
from .corpus import Part
from .plan import LabelledSet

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
        # The Rust tokenizer itself: its Python wrapper would keep a GPU waiting.
        self._cutter = self.tokenizer.backend_tokenizer
        self._cutter.enable_truncation(MAX_PIECES)
        self._cutter.enable_padding(pad_id=self.tokenizer.pad_token_id, pad_to_multiple_of=8)
        self.network = AutoModelForSequenceClassification.from_pretrained(
            name, num_labels=len(LABELS), dtype=torch.float32
        ).to(self.device)

    def learn(
        self, texts: Sequence[str], targets: Floats, schedule: Schedule, checkpoint: Path, seed: int
    ) -> None:
        texts = [legible(text) for text in texts]
        wanted = torch.from_numpy(targets).to(self.device)

        def loss(rows: np.ndarray) -> Tensor:
            with torch.autocast(self.device.type, torch.bfloat16):
                logits = self.network(**self._inputs([texts[row] for row in rows])).logits
            return cross_entropy(logits, wanted[rows])

        lengths = np.array([len(text) for text in texts])
        fit(self.network, loss, np.arange(len(texts)), lengths, schedule, checkpoint, seed)

    def average_with(self, others: Sequence["Teacher"]) -> None:
        """Runs from one start average to a better model than any (Wortsman and others, 2022)."""
        theirs = (other.network.parameters() for other in others)
        for weights in zip(self.network.parameters(), *theirs, strict=True):
            weights[0].data = torch.stack([weight.data for weight in weights]).mean(0)

    def save(self, folder: Path) -> None:
        self.network.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    @torch.no_grad()
    def logits(self, texts: Sequence[str]) -> Floats:
        self.network.eval().to(torch.bfloat16)
        size = 1024 if self.device.type == "cuda" else 64
        texts = [legible(text) for text in texts]
        order = np.argsort([len(text) for text in texts])
        batches = [
            [texts[row] for row in order[at : at + size]] for at in range(0, len(texts), size)
        ]
        with ThreadPoolExecutor(2) as ahead:
            inputs = tqdm(ahead.map(self._inputs, batches), "teacher", len(batches), disable=None)
            logits = torch.cat([self.network(**batch).logits for batch in inputs])
        return logits.float().cpu().numpy()[np.argsort(order)]

    def _inputs(self, texts: list[str]) -> dict[str, Tensor]:
        rows = [row.ids for row in self._cutter.encode_batch_fast(texts)]
        ids = torch.from_numpy(np.array(rows)).to(self.device)
        return {"input_ids": ids, "attention_mask": (ids != self.tokenizer.pad_token_id).long()}


def legible(text: str) -> str:
    """Neither teacher knows emoji, so they get their names. The Chinese one knows no capitals."""
    if text.isascii():
        return text
    text = _EMOJI.sub(lambda found: f" ({unicodedata.name(found[1], 'emoji').lower()}) ", text)
    return fold(text) if has_han(text) else text
