"""Lanes: each ordered feed of posts, such as a Kafka partition, with how far it has been read."""

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from .transaction import Transaction
from .workspace import Workspace

# A time is believed once this many posts in a row have reached it.
WITNESSES = 5


class Lane(Struct, frozen=True):
    position: int | None = None
    watermark: float | None = None
    # The times of its latest posts, which later ones may yet confirm.
    unconfirmed: tuple[float, ...] = ()

    def after(self, times: NDArray[np.float64]) -> "Lane":
        """The lane once these posts are in."""
        if not len(times):
            return self
        padding = [-np.inf] * (WITNESSES - 1 - len(self.unconfirmed))
        run = np.concatenate([padding, self.unconfirmed, times])
        confirmed = np.minimum.reduce([run[at : at + len(times)] for at in range(WITNESSES)])
        reached = confirmed.max(initial=-np.inf if self.watermark is None else self.watermark)
        watermark = float(reached) if np.isfinite(reached) else None
        unconfirmed = (*self.unconfirmed, *times[-WITNESSES:].tolist())[1 - WITNESSES :]
        return Lane(self.position, watermark, unconfirmed)


def read_lanes(space: Workspace) -> dict[str, Lane]:
    stored = space.redis.hgetall(space.key("lanes"))
    return {name.decode(): msgspec.json.decode(lane, type=Lane) for name, lane in stored.items()}


def move_lane(transaction: Transaction, name: str, old: Lane | None, new: Lane) -> None:
    """This is the fence: the transaction fails if another worker has moved the lane meanwhile."""
    transaction.expect("lanes", {name: msgspec.json.encode(old) if old else None})
    transaction.put("lanes", {name: msgspec.json.encode(new)})
