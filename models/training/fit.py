"""The training loop that every network goes through, the teachers too."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ..networks import Schedule
from .batches import by_length

Rows = NDArray[np.int64]


def cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    """Targets are probabilities times the example's weight.

    NaN marks a class that the example's labellers weren't offered: a set with no neutral says
    which of the other two is nearer, and nothing about how neutral the post is.
    """
    offered = logits.float().masked_fill(targets.isnan(), -1e4)
    return -(offered.log_softmax(1) * targets.nan_to_num()).sum(1).mean()


def fit(
    network: nn.Module,
    loss: Callable[[Rows], Tensor],
    rows: Rows,
    lengths: Rows,
    schedule: Schedule,
    checkpoint: Path | None = None,
    seed: int = 0,
) -> None:
    """Lower `loss` over batches of rows. With a checkpoint, a run resumes at its last epoch."""
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, schedule.rate, weight_decay=schedule.decay, fused=True)
    steps = schedule.epochs * -(-len(rows) // schedule.batch)
    warm_up = steps // 20 + 1
    rates = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / warm_up, (steps - step) / steps)
    )
    parts: tuple[Any, ...] = (network, optimiser, rates)
    done = 0
    if checkpoint and checkpoint.exists():
        done, *states = torch.load(checkpoint, map_location="cpu")
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    for epoch in range(done, schedule.epochs):
        network.train()
        torch.manual_seed(1000 * seed + epoch)
        losses = []
        for batch in by_length(rows, lengths, schedule.batch, np.random.default_rng([seed, epoch])):
            optimiser.zero_grad()
            (value := loss(batch)).backward()
            nn.utils.clip_grad_norm_(weights, 1.0)
            optimiser.step()
            rates.step()
            losses.append(value.detach())
        mean = torch.stack(losses).mean()
        print(f"epoch {epoch + 1} of {schedule.epochs}: loss {mean:.4f}", file=sys.stderr)
        if checkpoint:
            partial = checkpoint.with_suffix(".partial")
            torch.save([epoch + 1, *(part.state_dict() for part in parts)], partial)
            partial.replace(checkpoint)
    network.eval()
