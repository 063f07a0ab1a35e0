"""The sources that moodvane.toml asks for."""

from ...core.errors import MoodvaneError
from ...core.settings.sources import SourceSettings
from .bluesky import BlueskySource
from .files import FileSource
from .source import CurrentTopics, Source
from .weibo import WeiboSource
from .x import XSource


def configured_sources(settings: SourceSettings, topics: CurrentTopics) -> list[Source]:
    """Makes the sources. They call `topics` again and again, so that edits take effect."""
    if len({entry.path for entry in settings.files}) < len(settings.files):
        raise MoodvaneError("two [[sources.files]] have the same path: remove one")
    sources: list[Source] = [FileSource(entry) for entry in settings.files]
    if settings.x:
        sources.append(XSource(settings.x, topics))
    if weibo := settings.weibo:
        sources += [WeiboSource(weibo, timeline) for timeline in sorted(weibo.timelines)]
    if settings.bluesky:
        sources.append(BlueskySource(settings.bluesky, topics))
    return sources
