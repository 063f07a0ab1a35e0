"""Sends a test message to alert channels."""

from collections.abc import Iterator, Sequence
from uuid import uuid4

from ..alerts.channels import Channel, SendError
from ..alerts.message import Message
from ..core.config import Config
from ..core.errors import MoodvaneError
from ..core.phrases import phrase


def send_tests(config: Config, names: Sequence[str]) -> Iterator[tuple[str, SendError | None]]:
    """Tries the named channels, or every one, and yields each one's name and failure."""
    known = {channel.name: channel for channel in config.alerts.channels}
    if not known:
        raise MoodvaneError("there are no channels: add [[alerts.channels]] to moodvane.toml")
    if unknown := set(names) - known.keys():
        raise MoodvaneError(
            f"there is no channel {min(unknown)!r}; choose from: {', '.join(known)}"
        )
    for channel in [Channel(known[name]) for name in names or known]:
        title, body = (phrase(name, channel.language) for name in ("alert_test", "alert_test_body"))
        try:
            channel.send(Message(f"test-{uuid4().hex[:16]}", "test", title, [body]))
            yield channel.name, None
        except SendError as error:
            yield channel.name, error
