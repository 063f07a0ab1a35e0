"""moodvane test-alert"""

import argparse
from uuid import uuid4

from ..alerts.channels import Channel, SendError
from ..alerts.message import Message
from ..core.errors import MoodvaneError
from ..core.phrases import phrase
from .options import add_config_argument, read_config


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="CHANNEL", help="default: every channel")
    add_config_argument(parser)


def run(args: argparse.Namespace) -> int:
    known = {channel.name: channel for channel in read_config(args).alerts.channels}
    if not known:
        raise MoodvaneError("there are no channels: add [[alerts.channels]] to moodvane.toml")
    if unknown := set(args.names) - known.keys():
        raise MoodvaneError(
            f"there is no channel {min(unknown)!r}; choose from: {', '.join(known)}"
        )
    failed = False
    for channel in [Channel(known[name]) for name in args.names or known]:
        title, body = (phrase(name, channel.language) for name in ("alert_test", "alert_test_body"))
        try:
            channel.send(Message(f"test-{uuid4().hex[:16]}", "test", title, [body]))
            print(f"{channel.name}: sent")
        except SendError as error:
            print(f"{channel.name}: failed: {error}")
            failed = True
    return int(failed)
