"""Checks a set-up. Each check returns what it found, or raises an error that says how to mend it.

Nothing is sent to a source or a channel, and no topic is created.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory

import msgspec
from msgspec.structs import replace

from ..alerts.channels import Channel
from ..core.config import Config
from ..core.errors import MoodvaneError
from ..core.logs import redact
from ..core.settings.alerts import ChannelSettings
from ..core.settings.kafka import KafkaSettings
from ..core.topics import check_topics
from ..ingest.kafka import count_partitions
from ..ingest.live import configured_sources
from ..ingest.live.source import Source
from ..store.disk.folder import Folder
from ..store.redis.connection import check_server
from .opening import load_scorer, open_store

Check = tuple[str, Callable[[], str]]


class Result(msgspec.Struct):
    name: str
    ok: bool
    detail: str


def examine(
    read: Callable[[], Config], kafka_named: bool, dashboard: Callable[[Config], str]
) -> Iterator[Result]:
    """Reads the settings, and if they are valid checks all that they name."""
    loaded = _attempt("settings", lambda: _settings(read()))
    yield loaded
    if loaded.ok:
        for name, check in _checks(read(), kafka_named):
            yield _attempt(name, check)
        yield _attempt("dashboard", lambda: dashboard(read()))


def _attempt(name: str, check: Callable[[], str]) -> Result:
    try:
        return Result(name, True, check())
    except (MoodvaneError, OSError) as error:
        return Result(name, False, redact(str(error)))


def _checks(config: Config, kafka_named: bool) -> Iterator[Check]:
    yield "models", partial(_models, config)
    yield "redis", partial(_redis if config.store.redis else _embedded, config)
    yield "table", partial(_table, config)
    if kafka_named or config.kafka != KafkaSettings():
        yield "kafka", partial(_kafka, config.kafka)
    else:
        yield (
            "kafka",
            lambda: "not set, and only `ingest` and `worker` need it (--kafka checks one)",
        )
    sources = configured_sources(config.sources, lambda: config.topics)
    for source in sources:
        yield f"source {source.name}", partial(_source, source)
    if not sources:
        yield "sources", lambda: "none, and `run` needs one under [sources]"
    for channel in config.alerts.channels:
        yield f"channel {channel.name}", partial(_channel, channel)
    if not config.alerts.channels:
        yield "channels", lambda: "none, so alerts show only in the dashboard"


def _settings(config: Config) -> str:
    check_topics(config.topics)
    return "the defaults" if config == Config() else f"valid, with {len(config.topics)} topic(s)"


def _models(config: Config) -> str:
    scored = load_scorer(config).score(["What a lovely day", "今天真开心"])
    return "they load, and score " + " and ".join(post.language for post in scored if post.label)


def _embedded(config: Config) -> str:
    with TemporaryDirectory() as trial:
        # A data folder that isn't there yet is left so.
        if not Path(config.store.data_dir).expanduser().exists():
            config = replace(config, store=replace(config.store, data_dir=trial))
        with open_store(config) as store:
            return f"the embedded server starts; {store.status().counts.accepted:,} posts so far"


def _redis(config: Config) -> str:
    with open_store(config) as store:
        check_server(store.redis)
        about, posts = store.redis.info(), store.status().counts.accepted
        store.redis.set(store.key("doctor"), "", px=1)  # a full or read-only server refuses this
        if not about["aof_enabled"]:
            raise MoodvaneError("a crash would lose its recent data: set `appendonly yes` in Redis")
        return f"version {about['redis_version']}; {posts:,} posts so far in {store.name!r}"


def _table(config: Config) -> str:
    if not config.store.table:
        if config.store.redis:
            return "not set, so Redis alone keeps the posts, up to post_days and max_posts"
        return f"in {config.store.data_dir}"
    folder, trial = Folder(config.store.table), f"_doctor-{token_hex(4)}"
    folder.write(trial, b"")
    folder.remove(trial)
    return f"{folder.address} can be written"


def _kafka(settings: KafkaSettings) -> str:
    partitions = count_partitions(settings, settings.topic)
    found = f"has {partitions} partition(s)" if partitions else "will be created when first used"
    return f"{settings.servers} answers; {settings.topic} {found}"


def _source(source: Source) -> str:
    source.check()
    return "set up"


def _channel(settings: ChannelSettings) -> str:
    Channel(settings)
    return "set up; `moodvane test-alert` sends it a message"
