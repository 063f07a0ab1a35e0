"""The teacher of labels toward targets: a transformer that is read at each target's pieces.

The text goes in unmarked, so one pass labels all of its targets.
"""

import random
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

from ....core.post import LABELS
from ...device import best_device
from ...networks import Schedule
from ...probabilities import Floats
from ...training.fit import Rows, cross_entropy, fit
from ..teacher import MAX_PIECES, legible
from .sets import SETS, Targeted, places, read_targeted, renamed

SCHEDULE = Schedule(epochs=1, batch=24, rate=8e-5, decay=0.05)
# Leaving the lower half as it is saves a third of the work.
FROZEN_LAYERS = 6
_LINK = re.compile(r"https?://\S+|\bhttp\b")


class TargetTeacher(nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._cutter = AutoTokenizer.from_pretrained(name).backend_tokenizer
        self._cutter.enable_truncation(MAX_PIECES)
        # Dropout takes a fifth of a CPU's time, and so short a training needs none.
        self.encoder = AutoModel.from_pretrained(
            name, add_pooling_layer=False, hidden_dropout_prob=0, attention_probs_dropout_prob=0
        )
        self.encoder.embeddings.requires_grad_(False)
        self.encoder.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)
        width = self.encoder.config.hidden_size
        self.head = nn.Sequential(nn.Linear(2 * width, 256), nn.GELU(), nn.Linear(256, len(LABELS)))
        self.to(best_device())

    def forward(self, texts: Sequence[Targeted]) -> Tensor:
        """Logits with a row for each target of each text, in order."""
        cut = self._cutter.encode_batch([_readable(one.text) for one in texts])
        longest, pad = max(map(len, cut)), self.encoder.config.pad_token_id
        ids = torch.tensor([row.ids + [pad] * (longest - len(row)) for row in cut])
        owners = [row for row, one in enumerate(texts) for _ in one.labels]
        named = np.zeros((len(owners), longest), np.float32)
        targets = (target for one in texts for target in one.labels)
        for pieces, row, target in zip(named, owners, targets, strict=True):
            starts, ends = np.array(cut[row].offsets).T
            for start, end in places(_readable(texts[row].text), _readable(target)):
                pieces[: len(starts)][(starts < end) & (ends > start)] = 1
        ids, weights = ids.to(device := best_device()), torch.from_numpy(named).to(device)
        real = (ids != pad).float()
        with torch.autocast(device.type, torch.bfloat16):
            states = self.encoder(ids, attention_mask=real.long()).last_hidden_state[owners]
            means = (
                (mask[:, None] @ states)[:, 0] / mask.sum(1, keepdim=True).clamp(min=1)
                for mask in (weights, real[owners])
            )
            return self.head(torch.cat(list(means), 1)).float()  # type: ignore[no-any-return]

    def learn(self, texts: Sequence[Targeted], checkpoint: Path) -> None:
        def loss(rows: Rows) -> Tensor:
            batch = [texts[row] for row in rows]
            wanted = torch.tensor([label for one in batch for label in one.labels.values()])
            return cross_entropy(self(batch), wanted.to(best_device()))

        # Cubed, so that the shuffle mixes only lengths that are close: padding is dear here.
        fit(self, loss, np.arange(len(texts)), self._lengths(texts) ** 3, SCHEDULE, checkpoint)

    @torch.no_grad()
    def logits(self, texts: Sequence[Targeted]) -> Floats:
        """A row for each target of each text, in order."""
        self.eval().to(torch.bfloat16)
        order = np.argsort(self._lengths(texts), kind="stable")
        batches = np.array_split(order, -(-len(order) // 48))
        parts = [self([texts[row] for row in rows]) for rows in tqdm(batches, disable=None)]
        owners = order.repeat([len(texts[row].labels) for row in order])
        return torch.cat(parts).cpu().numpy()[np.argsort(owners, kind="stable")]

    def _lengths(self, texts: Sequence[Targeted]) -> Rows:
        cut = self._cutter.encode_batch([_readable(one.text) for one in texts])
        return np.array(list(map(len, cut)))


def _readable(text: str) -> str:
    return legible(_LINK.sub("url", text))


def teacher_texts(folder: Path, language: str) -> list[Targeted]:
    """What the teacher learns from, repeats included."""
    chance, chosen = random.Random(0), []
    for source in SETS[language]:
        texts = read_targeted(folder, source, "train")
        chance.shuffle(texts)
        names = [one.text[slice(*places(one.text, t)[0])] for one in texts for t in one.labels]
        for index in range(source.teacher_texts):
            one = texts[index % len(texts)]
            swaps = source.swaps_names and len(one.labels) == 1 and chance.random() < 0.5
            chosen.append(
                renamed(one, next(iter(one.labels)), chance.choice(names)) if swaps else one
            )
    return chosen
