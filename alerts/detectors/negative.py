"""A rise in the negative share against the topic's own baseline.

Two CUSUMs (Page, 1954) add up the log-likelihood ratio of "the share has shifted up" to "it
hasn't". One compares with the last hour, so it catches a jump early and ignores drift. The other
compares with the last days, so it catches a slow rise. They add up the model's probabilities, which
tell more than its labels, as the dashboard's shares do.
"""

from math import exp, sqrt

from msgspec import Struct, field

from ...core.durations import DAY, HOUR
from ...core.incident import Finding
from .adaptive_threshold import AdaptiveThreshold
from .bucket import Bucket
from .volume import WEAKEST

# The rise in the true share that each looks for. Less than half of it is ignored.
JUMP_SHIFT, RISE_SHIFT, LARGEST_SHIFT = 0.2, 0.42, 0.3
JUMP_EVIDENCE, RISE_EVIDENCE, MARGIN = 9.2, 20.0, 1.3
# Evidence drains away by this much a second, or drift would build it up in a sparse topic.
JUMP_DRAIN, RISE_DRAIN = 2.4 / HOUR, 2.0 / DAY
# A bucket is worth this many posts at most, or one minute of angry replies could be a turn.
MOST_EVIDENCE_POSTS = 15
# Scores sharper than this show a turn with time to spare, which is spent on fewer false alerts.
SHARP = 0.53
WARM_UP_POSTS = 50
# While the share is up, baselines learn at this pace: a lasting turn becomes normal in days.
HELD_PACE = 0.25
# In the long baseline no bucket weighs more posts than this, or a busy hour would outweigh days.
MOST_WEIGHT = 5
# The variance of one post's score is learned over so many buckets, from this start.
FIRST_VARIANCE, LEAST_VARIANCE, VARIANCE_BUCKETS = 0.12, 0.06, 1000


class Baseline(Struct, array_like=True):
    """Fading sums that reach back at least so many seconds and so many posts."""

    seconds: float
    posts: float
    scored: float = 0.0
    negativity: float = 0.0

    def learn(self, bucket: Bucket, elapsed: float, pace: float, weight: float = 1.0) -> None:
        weight *= pace
        kept = exp(-min(pace * elapsed / self.seconds, weight * bucket.scored / self.posts))
        self.scored = self.scored * kept + weight * bucket.scored
        self.negativity = self.negativity * kept + weight * bucket.negativity


class Cusum(Struct, array_like=True):
    shift: float
    drain: float
    threshold: AdaptiveThreshold
    evidence: float = 0.0
    time: float = 0.0
    # The posts since the evidence was last zero.
    since: float = 0.0
    scored: int = 0
    negativity: float = 0.0

    def add(self, bucket: Bucket, width: float, usual: float, variance: float) -> float:
        """Returns the evidence as a multiple of the threshold."""
        if self.evidence:
            self.evidence = max(0.0, self.evidence - self.drain * (bucket.time - self.time))
        elif bucket.negativity <= bucket.scored * usual:
            return 0.0
        # A calibrated model's mean score moves by this part of a shift in the true share.
        sharpness = variance / max(usual * (1 - usual), 0.16)
        # Where nearly all is negative already, there is less room to rise.
        shift = min(self.shift * sharpness, LARGEST_SHIFT, max(1 - usual, 0.1) / 2)
        excess = bucket.negativity - bucket.scored * (usual + shift / 2)
        weight = min(1.0, MOST_EVIDENCE_POSTS / bucket.scored) * min(1.0, SHARP / sharpness)
        evidence = self.evidence + weight * shift * excess / variance
        if evidence <= 0:
            self.evidence = 0.0
            return 0.0
        if not self.evidence:
            self.since, self.scored, self.negativity = bucket.time - width, 0, 0
        self.time = bucket.time
        self.scored += bucket.scored
        self.negativity += bucket.negativity
        # Capped, so that it falls soon after the share does.
        self.evidence = min(evidence, 2 * self.threshold.height)
        # Any real turn reaches that cap, so only alerts on most days may raise the threshold.
        self.threshold.peak = max(self.threshold.peak, min(evidence, self.threshold.height))
        return self.evidence / self.threshold.height


class NegativeDetector(Struct, array_like=True):
    width: float
    recent: Baseline = field(default_factory=lambda: Baseline(HOUR, 400))
    days: Baseline = field(default_factory=lambda: Baseline(3 * DAY, 3000))
    jump: Cusum = field(
        default_factory=lambda: Cusum(
            JUMP_SHIFT, JUMP_DRAIN, AdaptiveThreshold(JUMP_EVIDENCE, MARGIN, DAY)
        )
    )
    rise: Cusum = field(
        default_factory=lambda: Cusum(
            RISE_SHIFT, RISE_DRAIN, AdaptiveThreshold(RISE_EVIDENCE, MARGIN, DAY)
        )
    )
    # It is measured between buckets, so it is larger where posts come in like-minded bunches.
    variance: float = FIRST_VARIANCE
    buckets: int = 10
    time: float = 0.0

    def add(self, bucket: Bucket) -> Finding | None:
        recent, days, finding = self.recent, self.days, None
        elapsed = bucket.time - self.time
        if recent.scored >= WARM_UP_POSTS:
            finding = self._judge(bucket)
        self.time = bucket.time
        pace = HELD_PACE if finding and finding.strength >= 1 else 1.0
        recent.learn(bucket, elapsed, pace)
        days.learn(bucket, elapsed, pace, min(1.0, MOST_WEIGHT / bucket.scored))
        return finding

    def _judge(self, bucket: Bucket) -> Finding | None:
        if bucket.time // HOUR != self.time // HOUR:
            self.jump.threshold.move_to(bucket.time)
            self.rise.threshold.move_to(bucket.time)
        recent, days = self.recent, self.days
        lately, usual = recent.negativity / recent.scored, days.negativity / days.scored
        variance = max(self.variance, LEAST_VARIANCE)
        # A young baseline may be too low by chance, so it is raised until it has filled.
        doubt = max(0, sqrt(variance / recent.scored) - sqrt(variance / (0.9 * recent.posts)))
        # The end of a cheerful afternoon is a return to normal, not a jump.
        jump = self.jump.add(bucket, self.width, max(lately, usual) + doubt, variance)
        rise = self.rise.add(bucket, self.width, usual + doubt, variance)
        if jump < WEAKEST and rise < WEAKEST:
            self._learn_variance(bucket, lately)
            return None
        strength, cusum, baseline = (
            (jump, self.jump, recent) if jump >= rise else (rise, self.rise, days)
        )
        observed, expected = cusum.negativity / cusum.scored, baseline.negativity / baseline.scored
        return Finding("negative", bucket.time, cusum.since, observed, expected, strength, strength)

    def _learn_variance(self, bucket: Bucket, mean: float) -> None:
        square = (bucket.negativity - bucket.scored * mean) ** 2 / bucket.scored
        self.buckets = min(self.buckets + 1, VARIANCE_BUCKETS)
        self.variance += (min(square, 1 + 10 * self.variance) - self.variance) / self.buckets
