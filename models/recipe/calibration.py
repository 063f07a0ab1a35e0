"""Temperature scaling (Guo and others, 2017), fitted on the dev slices."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from ..probabilities import Floats
from ..runs import Ints


def sharpness(logits: Sequence[Floats], truths: Sequence[Ints]) -> float:
    """The factor on logits that makes the true labels likeliest. Each set counts the same."""

    def surprise(factor: float) -> float:
        return sum(
            float(cross_entropy(torch.from_numpy(rows) * factor, torch.from_numpy(truth)))
            for rows, truth in zip(logits, truths, strict=True)
        )

    return min(np.arange(0.3, 4.0, 0.01).tolist(), key=surprise)  # type: ignore[no-any-return]
