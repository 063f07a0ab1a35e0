"""A spike or a slow rise in the folded count, against the topic's daily pattern.

The count is smoothed over four time scales. At each, the surprise is the root of the Poisson
deviance: roughly, standard deviations above the expected count. It is held against a threshold
that adapts to the topic.
"""

from math import exp, log, sqrt

from msgspec import Struct

from ...analysis.daily_pattern import DailyPattern
from ...core.durations import DAY, MINUTE
from ...core.incident import Finding
from .adaptive_threshold import AdaptiveThreshold

SCALES = (1, 4, 16, 64)
SHORTEST_SECONDS = 5 * MINUTE
LEAST_SURPRISE, MARGIN, YOUNG_MARGIN = 5.0, 2.0, 2.0
# However sure, a rise this small is no news. An hour of the day not yet seen takes a larger one.
LEAST_RATIO, FIRST_DAY_RATIO = 1.5, 3.0
LEAST_POSTS = 10
# A rise has ended once the count, on the second scale, is back under this multiple of expected.
CALM_RATIO = 1.25
# A burst smaller than a recent one is old news, unless it is this many times the threshold.
RECORD_HALF_LIFE, ALWAYS_NEWS = 14 * DAY, 3.0
# Findings weaker than this neither open an incident nor keep one open, at any sensitivity.
WEAKEST = 0.5


class Scale(Struct, array_like=True):
    seconds: float
    # What one bucket's width leaves of the sums.
    decay: float
    threshold: AdaptiveThreshold
    seen: float = 0.0
    due: float = 0.0
    record: float = 0.0
    record_time: float = 0.0


class VolumeDetector(Struct, array_like=True):
    width: float
    pattern: DailyPattern
    scales: list[Scale]
    time: float = 0.0
    # The present rise: when it began, its count, the count that was due, and if it was reported.
    since: float = 0.0
    seen: float = 0.0
    due: float = 0.0
    reported: bool = False

    @classmethod
    def for_width(cls, width: float) -> "VolumeDetector":
        spans = [max(width, SHORTEST_SECONDS) * scale for scale in SCALES]
        period = max(DAY, 24 * width)
        scales = [
            Scale(
                span,
                exp(-width / span),
                AdaptiveThreshold(LEAST_SURPRISE, MARGIN, period, YOUNG_MARGIN),
            )
            for span in spans
        ]
        return cls(width, DailyPattern.for_width(width), scales)

    def add(self, time: float, folded: float) -> Finding | None:
        pattern, slot = self.pattern, self.pattern.until
        pattern.add(time - self.width, folded)
        elapsed, self.time = time - self.time, time
        if not pattern.warm:
            return None
        due = pattern.rate * self.width
        if pattern.until != slot:
            for scale in self.scales:
                scale.threshold.move_to(time)
                if not scale.due:
                    # It starts as if all had gone as expected so far.
                    scale.seen = scale.due = due / (1 - scale.decay)
        for scale in self.scales:
            decay = scale.decay if elapsed == self.width else exp(-elapsed / scale.seconds)
            scale.seen = scale.seen * decay + folded
            scale.due = scale.due * decay + due * (1 - decay) / (1 - scale.decay)
        self._follow_rise(time, folded, elapsed)
        # Smaller rises than those that are reported still show how bursty a sparse topic is.
        return self._judge(time) if self.seen >= LEAST_POSTS / 3 else None

    def _follow_rise(self, time: float, folded: float, elapsed: float) -> None:
        recent, rate = self.scales[1], self.pattern.rate
        if recent.seen - folded > CALM_RATIO * (recent.due - rate * self.width) + 0.5:
            self.seen += folded
            self.due += rate * elapsed
            return
        self.since, self.seen, self.due = time - self.width, folded, rate * self.width
        if self.reported:
            # The long scales would go on remembering a burst that is over.
            self.reported = False
            for scale in self.scales:
                scale.seen = min(scale.seen, scale.due + folded)

    def _judge(self, time: float) -> Finding | None:
        least_ratio = LEAST_RATIO if self.pattern.familiar else FIRST_DAY_RATIO
        strength = news = 0.0
        for scale in self.scales:
            seen, due, threshold = scale.seen, scale.due, scale.threshold
            if seen <= due:
                continue
            # Smoothed sums vary less than counts of their size would, by 1 + decay.
            surprise = sqrt(2 * (1 + scale.decay) * max(0, seen * log(seen / due) - seen + due))
            if surprise > threshold.peak:
                threshold.peak = surprise
            enough = self.seen >= LEAST_POSTS and seen >= least_ratio * due
            if not enough or surprise < WEAKEST * threshold.height:
                continue
            strength = max(strength, surprise / threshold.height)
            record = scale.record * 0.5 ** (abs(time - scale.record_time) / RECORD_HALF_LIFE)
            if surprise >= min(record, ALWAYS_NEWS * threshold.height):
                news = max(news, surprise / threshold.height)
            if surprise >= record:
                scale.record, scale.record_time = surprise, time
        if not strength:
            return None
        self.reported |= strength >= 1
        return Finding("volume", time, self.since, self.seen, self.due, strength, news)
