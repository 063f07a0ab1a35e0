"""Temperature scaling (Guo and others, 2017), fitted on the dev slices."""

from collections.abc import Sequence

import numpy as np
import torch

from ...core.post import LABELS
from ..model import Floats
from .corpus import Part


def sharpness(logits: Sequence[Floats], parts: Sequence[Part]) -> float:
    """The factor on logits that makes the true labels likeliest. Each part counts the same."""
    truths = [torch.tensor([LABELS.index(label) for label in part.labels]) for part in parts]

    def surprise(factor: float) -> float:
        return sum(
            float(torch.nn.functional.cross_entropy(torch.from_numpy(rows) * factor, truth))
            for rows, truth in zip(logits, truths, strict=True)
        )

    return min(np.arange(0.3, 4.0, 0.01).tolist(), key=surprise)  # type: ignore[no-any-return]
