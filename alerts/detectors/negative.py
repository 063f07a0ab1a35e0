"""A rise in the negative share against the topic's own baseline.

Two CUSUMs (Page, 1954) add up the log-likelihood ratio of "the share has risen by SHIFT" to "it
hasn't". One compares with the last hours, so it catches a jump early and ignores drift. The other
compares with the last days, so it catches a slow rise. They add up the model's probabilities, which
tell more than its labels; findings give the share of labels, as the dashboard does.
"""

from math import exp, sqrt

from msgspec import Struct, field

from ...core.incident import Finding
from .bar import Bar
from .bucket import DAY, HOUR, Bucket
from .volume import WEAKEST

SHIFT = 0.2
JUMP_EVIDENCE, RISE_EVIDENCE, MARGIN = 13.0, 50.0, 1.4
WARM_UP_POSTS = 50
# While the evidence is up, baselines learn at this pace: a lasting turn becomes normal in days.
HELD_PACE = 0.05
# In the long baseline no bucket weighs more posts than this, or a busy hour would outweigh days.
MOST_WEIGHT = 5
LEAST_DISPERSION, DISPERSION_BUCKETS = 0.3, 500


class Baseline(Struct, array_like=True):
    """Fading sums that reach back at least so many seconds and so many posts."""

    seconds: float
    posts: float
    scored: float = 0.0
    negative: float = 0.0
    negativity: float = 0.0

    def learn(self, bucket: Bucket, elapsed: float, pace: float, weight: float = 1.0) -> None:
        weight *= pace
        kept = exp(-min(pace * elapsed / self.seconds, weight * bucket.scored / self.posts))
        self.scored = self.scored * kept + weight * bucket.scored
        self.negative = self.negative * kept + weight * bucket.negative
        self.negativity = self.negativity * kept + weight * bucket.negativity


class Cusum(Struct, array_like=True):
    bar: Bar
    evidence: float = 0.0
    # The posts since the evidence was last zero.
    since: float = 0.0
    scored: int = 0
    negative: int = 0

    def add(self, bucket: Bucket, width: float, usual: float, dispersion: float) -> float:
        """Returns the evidence as a multiple of the bar."""
        shift = min(SHIFT, (1 - usual) / 2)
        middle = usual + shift / 2
        excess = bucket.negativity - bucket.scored * middle
        evidence = self.evidence + shift * excess / (dispersion * middle * (1 - middle))
        if evidence <= 0:
            self.evidence = 0.0
            return 0.0
        if not self.evidence:
            self.since, self.scored, self.negative = bucket.time - width, 0, 0
        self.scored += bucket.scored
        self.negative += bucket.negative
        # Capped, so that it falls soon after the share does.
        self.evidence = min(evidence, 2 * self.bar.height)
        self.bar.peak = max(self.bar.peak, self.evidence)
        return self.evidence / self.bar.height


class NegativeDetector(Struct, array_like=True):
    width: float
    hours: Baseline = field(default_factory=lambda: Baseline(3 * HOUR, 1000))
    days: Baseline = field(default_factory=lambda: Baseline(3 * DAY, 3000))
    jump: Cusum = field(default_factory=lambda: Cusum(Bar(JUMP_EVIDENCE, MARGIN, DAY)))
    rise: Cusum = field(default_factory=lambda: Cusum(Bar(RISE_EVIDENCE, MARGIN, DAY)))
    # The variance of buckets as a multiple of the binomial one, and how many it was learned from.
    dispersion: float = 1.0
    buckets: int = 10
    time: float = 0.0

    def add(self, bucket: Bucket) -> Finding | None:
        hours, days, finding = self.hours, self.days, None
        elapsed = bucket.time - self.time
        if hours.scored >= WARM_UP_POSTS:
            finding = self._judge(bucket)
        self.time = bucket.time
        pace = HELD_PACE if finding else 1.0
        hours.learn(bucket, elapsed, pace)
        days.learn(bucket, elapsed, pace, min(1.0, MOST_WEIGHT / bucket.scored))
        return finding

    def _judge(self, bucket: Bucket) -> Finding | None:
        if bucket.time // HOUR != self.time // HOUR:
            self.jump.bar.move_to(bucket.time)
            self.rise.bar.move_to(bucket.time)
        hours, days = self.hours, self.days
        recent, usual = hours.negativity / hours.scored, days.negativity / days.scored
        dispersion = max(self.dispersion, LEAST_DISPERSION)
        # A young baseline may be too low by chance, so it is raised by its standard error.
        doubt = 0.4 * sqrt(dispersion / hours.scored)
        # The end of a cheerful afternoon is a return to normal, not a jump.
        reference = min(max(recent, usual) + doubt, 0.98)
        jump = self.jump.add(bucket, self.width, reference, dispersion)
        rise = self.rise.add(bucket, self.width, min(usual + doubt, 0.98), dispersion)
        if jump < WEAKEST and rise < WEAKEST:
            self._learn_dispersion(bucket, recent)
            return None
        strength, cusum, baseline = (
            (jump, self.jump, hours) if jump >= rise else (rise, self.rise, days)
        )
        observed, expected = cusum.negative / cusum.scored, baseline.negative / baseline.scored
        return Finding("negative", bucket.time, cusum.since, observed, expected, strength, strength)

    def _learn_dispersion(self, bucket: Bucket, share: float) -> None:
        binomial = bucket.scored * max(share * (1 - share), 0.05)
        ratio = (bucket.negativity - bucket.scored * share) ** 2 / binomial
        self.buckets = min(self.buckets + 1, DISPERSION_BUCKETS)
        self.dispersion += (min(ratio, 10 * self.dispersion + 1) - self.dispersion) / self.buckets
