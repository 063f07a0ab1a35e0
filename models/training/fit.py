"""The training loop that every network goes through, the teachers too."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.optim import AdamW, Muon, Optimizer
from torch.optim.lr_scheduler import LambdaLR

from ..networks import Schedule
from .batches import by_length

Rows = NDArray[np.int64]

CHECKPOINT_SECONDS = 300


def cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    """Targets are probabilities times the example's weight.

    NaN marks a class that the example's labellers weren't offered: a set with no neutral says
    which of the other two is nearer, and nothing about how neutral the post is.
    """
    offered = logits.float().masked_fill(targets.isnan(), -1e4)
    return -(offered.log_softmax(1) * targets.nan_to_num()).sum(1).mean()


def _optimisers(
    network: nn.Module, weights: list[nn.Parameter], schedule: Schedule
) -> list[Optimizer]:
    # Muon is meant for hidden layers.
    hidden = [
        layer.weight
        for name, layer in network.named_modules()
        if schedule.muon
        and isinstance(layer, nn.Linear | nn.Conv1d)
        and not name.endswith("output")
    ]
    rest = [weight for weight in weights if not any(weight is other for other in hidden)]
    adam = AdamW(rest, schedule.rate, weight_decay=schedule.decay, fused=True)
    if not hidden:
        return [adam]
    # It takes only matrices, so it gets a flat view of each convolution's kernel.
    flat = [weight.detach().flatten(1) for weight in hidden]
    muon = Muon(flat, schedule.rate, schedule.decay, adjust_lr_fn="match_rms_adamw")

    def hand_over(*_: object) -> None:
        for view, weight in zip(flat, hidden, strict=True):
            view.grad = None if weight.grad is None else weight.grad.flatten(1)

    muon.register_step_pre_hook(hand_over)
    return [adam, muon]


def fit(
    network: nn.Module,
    loss: Callable[[Rows], Tensor],
    rows: Rows,
    lengths: Rows,
    schedule: Schedule,
    checkpoint: Path | None = None,
    seed: int = 0,
) -> None:
    """Lower `loss` over batches of rows. With a checkpoint, an interrupted run resumes."""
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    optimisers = _optimisers(network, weights, schedule)
    steps = schedule.epochs * -(-len(rows) // schedule.batch)
    warm_up = steps // 20 + 1
    rates = [
        LambdaLR(optimiser, lambda step: min((step + 1) / warm_up, (steps - step) / steps))
        for optimiser in optimisers
    ]
    parts: tuple[Any, ...] = (network, *optimisers, *rates)
    done = 0
    if checkpoint and checkpoint.exists():
        done, *states = torch.load(checkpoint, map_location="cpu")
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    per_epoch, saved = steps // schedule.epochs, time.monotonic()
    for epoch in range(done // per_epoch, schedule.epochs):
        network.train()
        torch.manual_seed(1000 * seed + epoch)
        batches = by_length(rows, lengths, schedule.batch, np.random.default_rng([seed, epoch]))
        losses = []
        for batch in batches[done % per_epoch :]:
            network.zero_grad()
            (value := loss(batch)).backward()
            nn.utils.clip_grad_norm_(weights, 1.0)
            for optimiser, rate in zip(optimisers, rates, strict=True):
                optimiser.step()
                rate.step()
            losses.append(value.detach())
            done += 1
            if checkpoint and time.monotonic() > saved + CHECKPOINT_SECONDS:
                partial, saved = checkpoint.with_suffix(".partial"), time.monotonic()
                torch.save([done, *(part.state_dict() for part in parts)], partial)
                partial.replace(checkpoint)
                print(f"step {done:,} of {steps:,}", file=sys.stderr)
        mean = torch.stack(losses).mean()
        print(f"epoch {epoch + 1} of {schedule.epochs}: loss {mean:.4f}", file=sys.stderr)
    if checkpoint:
        checkpoint.unlink(missing_ok=True)
    network.eval()
