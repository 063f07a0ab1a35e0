"""Pooling over time that padding doesn't reach. A mask is [batch, time], true on real words."""

import torch
from torch import Tensor


def masked(values: Tensor, mask: Tensor | None, fill: float = 0.0) -> Tensor:
    """Values [batch, time, width] with `fill` in the padding."""
    return values if mask is None else values.masked_fill(~mask[..., None], fill)


def max_pool(values: Tensor, mask: Tensor | None) -> Tensor:
    return masked(values, mask, -torch.inf).amax(1)


def mean_pool(values: Tensor, mask: Tensor | None) -> Tensor:
    if mask is None:
        return values.mean(1)
    return masked(values, mask).sum(1) / mask.sum(1, keepdim=True)


def max_min_mean(values: Tensor, mask: Tensor | None) -> Tensor:
    lowest = masked(values, mask, torch.inf).amin(1)
    return torch.cat([max_pool(values, mask), lowest, mean_pool(values, mask)], 1)
