"""What a table's first rows say of its times, its zone and its platform."""

import re
from collections import Counter
from datetime import UTC, datetime, time

from msgspec import Struct
from msgspec.structs import replace

from ...core.durations import DAY
from ...core.errors import MoodvaneError
from ...core.text import HAN
from ..batch import RowError
from ..formats.times import Stamp, chosen_zone, read_stamp
from ..notes import map_option
from ..reading import ReadState
from .columns import Row, candidates, describe
from .timing import BEIJING, Timing, issue_times, zone_error

_CHINESE = re.compile(f"^(?!.*[\u3040-\u30ff]).*[{HAN}]", re.DOTALL)
_CLOCK = re.compile(r"\s*\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?\s*")
TIME_WORD = re.compile(
    r"time|date|posted|publish|creat|when|(?:\b|_)ts$|_at$|时间|日期", re.IGNORECASE
)
_NOT_POSTING = re.compile(r"user|author|account|join|birth|updat|modif|注册|生日", re.IGNORECASE)
_CHINESE_PLATFORMS = ("weibo", "xiaohongshu", "douyin", "bilibili", "kuaishou", "tieba", "zhihu")
_TRIED = 40


class UnclearDates(MoodvaneError):
    """No date so far shows whether the day or the month comes first."""


class Trial(Struct):
    """How one way of reading the times fares on a sample."""

    timing: Timing
    stamps: list[Stamp] = []
    # For each row whose id was issued near its time: the platform, and how far the time is ahead.
    gaps: list[tuple[str, float]] = []
    with_ids: int = 0
    problem: str = ""
    # The problem, if it is that no date shows whether the day or the month comes first.
    unclear: str = ""

    @property
    def merit(self) -> tuple[int, int, int, int]:
        timed = sum(not stamp.date_only and not stamp.vague_zone for stamp in self.stamps)
        exact = sum(zone_error(gap) == 0 for _, gap in self.gaps)
        return len(self.stamps), len(self.gaps), exact, timed


def _try(timing: Timing, sample: list[Row]) -> Trial:
    trial = Trial(timing)
    for row in sample:
        try:
            stamp = timing.stamp(row)
            seconds = timing.zoned(stamp.moment).timestamp() if stamp else 0
        except (RowError, OverflowError, ValueError) as error:
            trial.problem = trial.problem or f"{timing.cell(row)[:60]!r}: {error}"
            continue
        if stamp:
            trial.stamps.append(stamp)
            if issued := timing.issued(row):
                trial.with_ids += 1
                if abs(seconds - issued.seconds) < 2 * DAY + issued.error:
                    trial.gaps.append((issued.platform, seconds - issued.seconds))
    return trial


def _best_order(timing: Timing, sample: list[Row]) -> Trial:
    """Tries each order of day, month and year, if the dates leave it open."""
    spread = sample[:: len(sample) // _TRIED + 1]
    trial = _try(timing, spread)
    if timing.order or not any(_order_matters(timing.cell(row)) for row in spread):
        return trial
    dates = list({timing.cell(row).strip().partition(" ")[0]: row for row in sample}.values())
    trials = [_try(replace(timing, order=order), dates) for order in ("dmy", "mdy", "ymd")]
    best = max(trials, key=lambda trial: trial.merit)
    if sum(other.merit == best.merit for other in trials) == 1:
        return _try(best.timing, spread)
    problem = _try(timing, dates).problem
    trial.unclear = problem if "--date-order" in problem else ""
    return trial


def _has_clocks(trial: Trial) -> bool:
    return not any(stamp.date_only for stamp in trial.stamps)


def _order_matters(text: str) -> bool:
    return re.match(r"\s*\d\d?[-/.]\d\d?[-/.]\d\d", text) is not None


def _time_columns(
    columns: Row, sample: list[Row], fields: dict[str, int], reading: ReadState
) -> tuple[list[tuple[int, ...]], bool]:
    """The columns that may hold the time, and whether their names say that they do."""
    named = candidates(columns, reading.options.mapping).get("time", [])
    first = [
        next((row[index] for row in sample if row[index]), "") for index in range(len(columns))
    ]
    clocks = [index for index, value in enumerate(first) if _CLOCK.fullmatch(value)]
    found = named or [
        index
        for index, name in enumerate(columns)
        if index not in fields.values()
        and first[index]
        and not _NOT_POSTING.search(name)
        and (TIME_WORD.search(name) or not first[index].strip().replace(".", "").isdigit())
    ]
    zone = (fields["zone"],) if "zone" in fields else ()
    joined = [(day, clock, *zone) for day in found for clock in clocks[:1] if day != clock]
    return [(index,) for index in found] + joined, bool(named)


def _base(fields: dict[str, int], chinese: bool, reading: ReadState) -> Timing:
    options = reading.options
    given = read_stamp(options.crawled_at, options.date_order)
    if options.crawled_at and not given:
        raise MoodvaneError("--crawled-at takes a time such as '2024-05-01 18:30'")

    def crawled(row: Row) -> datetime | None:
        stamp = read_stamp(row[fields["crawled_at"]]) if "crawled_at" in fields else None
        stamp = stamp or given
        return stamp and stamp.moment

    zone = chosen_zone(options.timezone) if options.timezone else BEIJING if chinese else UTC
    sure = chinese or bool(options.timezone)
    issued = issue_times(fields)
    return Timing((), zone, issued, crawled, reading.written_at, options.date_order, sure)


def detect_times(
    columns: Row, sample: list[Row], fields: dict[str, int], platform: str, reading: ReadState
) -> tuple[Timing, str]:
    """Works out how to read the times, and the platform: the given one, or that of the ids."""
    texts = [row[fields["text"]] for row in sample[:_TRIED] if row[fields["text"]]]
    chinese = _CHINESE.match("".join(columns)) or (
        not platform and 2 * sum(bool(_CHINESE.match(text)) for text in texts) > len(texts)
    )
    base = _base(fields, platform in _CHINESE_PLATFORMS or bool(chinese), reading)
    choices, named = _time_columns(columns, sample, fields, reading)
    trials = [_best_order(replace(base, columns=choice), sample) for choice in choices]
    # Unclear dates don't matter where another column gives every time.
    unclear = next((trial.unclear for trial in trials if trial.unclear), "")
    clear = (trial for trial in trials if trial.stamps and not (trial.unclear or trial.problem))
    if unclear and reading.need_time and not (named and any(map(_has_clocks, clear))):
        raise UnclearDates(f"{unclear} dmy, mdy or ymd")
    trials = [trial for trial in trials if not (trial.unclear and reading.need_time)]
    if not named:
        trials = _sole_dates(trials, columns, sample, reading)
    trial = max(trials, key=lambda trial: trial.merit, default=Trial(base))
    timing = trial.timing

    if trial.gaps and len(trial.gaps) >= 0.8 * trial.with_ids:
        timing.trust_ids = True
        platform = platform or Counter(name for name, _ in trial.gaps).most_common(1)[0][0]
    elif not trial.stamps and not trial.problem:
        issued = [found for found in map(base.issued, sample[:_TRIED]) if found]
        timing.trust_ids = any(one.platform == platform and not one.error for one in issued)
    if reading.need_time and sample and not trial.stamps and not timing.trust_ids:
        problem = f"can't read the time {trial.problem}" if trial.problem else "found no time"
        advice = f"Name the column of times with --map time=COLUMN. {describe(columns, sample)}"
        raise MoodvaneError(problem if "--" in trial.problem else f"{problem}. {advice}")
    _settle_zone(trial, reading)
    midnights = [stamp.moment.time() == time() for stamp in trial.stamps]
    timing.only_dates = len(midnights) >= 20 and all(midnights)
    return timing, platform


def _sole_dates(
    trials: list[Trial], columns: Row, sample: list[Row], reading: ReadState
) -> list[Trial]:
    """Keeps the trials of a sole column of dates, among columns with unknown names."""
    rows = len(sample[:: len(sample) // _TRIED + 1])
    dated = [t for t in trials if 2 * len(t.stamps) > rows or "--crawled-at" in t.problem]
    dated = [t for t in dated if t.gaps and t.merit[2] == len(t.stamps)] or dated
    names = list(dict.fromkeys(columns[trial.timing.columns[0]] for trial in dated))
    if len(names) <= 1:
        return dated
    if not reading.need_time:
        return []
    raise MoodvaneError(
        f"{' and '.join(map(repr, names))} all hold dates. Say which is the time of posting with "
        f"--map time=COLUMN, as in {map_option('time', names[0])}. {describe(columns, sample)}"
    )


def _settle_zone(trial: Trial, reading: ReadState) -> None:
    timing = trial.timing
    errors = [zone_error(gap) for _, gap in trial.gaps]
    explained = [error for error in errors if error is not None]
    enough = len({stamp.moment for stamp in trial.stamps}) >= 3
    if timing.trust_ids and enough and len(explained) >= 0.8 * len(errors):
        timing.shift = not reading.options.timezone and (any(explained) or timing.zone is UTC)
    if timing.shift and any(explained):
        reading.findings.zone = "the zone that the ids show"
    elif any(stamp.moment.tzinfo is None for stamp in trial.stamps):
        reading.findings.zone = str(timing.zone)
