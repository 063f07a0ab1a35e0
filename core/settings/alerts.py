"""[alerts]: where incidents are sent."""

from typing import Annotated, Literal

from msgspec import Meta

from .section import Section

ChannelKind = Literal["webhook", "dingtalk", "wecom", "feishu", "apprise"]
Language = Literal["en", "zh"]

_Variable = Annotated[str, Meta(pattern=r"^[A-Za-z_]\w*$")]


class ChannelSettings(Section, frozen=True):
    name: Annotated[str, Meta(min_length=1)]
    kind: ChannelKind
    # The names of environment variables. A channel's address is a secret too.
    url_env: _Variable
    secret_env: _Variable | None = None
    # Unset: Chinese for DingTalk, WeCom and Feishu, and English for the rest.
    language: Language | None = None
    # Empty: every topic. Every channel hears of a silence.
    topics: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.secret_env and self.kind in ("wecom", "apprise"):
            raise ValueError(f"{self.kind} doesn't sign messages: remove secret_env")


class AlertSettings(Section, frozen=True):
    channels: tuple[ChannelSettings, ...] = ()
    # How far behind the newest post another may arrive and still count towards an alert.
    late_minutes: Annotated[int, Meta(ge=1, le=1440)] = 30
    # The shortest pause that can be a silence.
    silence_minutes: Annotated[float, Meta(gt=0)] = 15

    def __post_init__(self) -> None:
        if len({channel.name for channel in self.channels}) < len(self.channels):
            raise ValueError("two channels have the same name")
