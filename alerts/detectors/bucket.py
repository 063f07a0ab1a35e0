"""What the detectors are fed."""

from msgspec import Struct


class Bucket(Struct, frozen=True, array_like=True, gc=False):
    """One topic's counts. Buckets come in order of time, and empty ones are left out."""

    # When it ends, in Unix seconds.
    time: float
    posts: float
    # Posts once each author, and each set of near copies, counts once in ten minutes.
    folded: float
    # Of those: how many have a label, and the sum of P(negative).
    scored: int = 0
    negativity: float = 0.0
