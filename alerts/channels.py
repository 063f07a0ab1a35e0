"""Sends one message to one channel.

DingTalk, WeCom and Feishu are called directly. Apprise can't sign for Feishu, and doesn't say which
refusal it got, so a rate limit could not be told from a wrong key.
"""

import os
import time
from typing import TYPE_CHECKING

import httpx

from ..core.errors import MoodvaneError
from ..core.logs import hide, redact
from ..core.settings.alerts import AlertSettings, ChannelSettings, Language
from .message import Message, inert
from .payloads import SERVICES, Service

if TYPE_CHECKING:
    from apprise import Apprise

TIMEOUT_SECONDS = 10
LONGEST_PAUSE = 3600


class SendError(MoodvaneError):
    """The message didn't arrive. The channel should be left alone for `pause` seconds."""

    def __init__(self, reason: str, pause: float = 0.0) -> None:
        super().__init__(inert(redact(reason), 300))
        self.pause = pause


class Channel:
    def __init__(self, settings: ChannelSettings) -> None:
        """Checks the settings, and raises MoodvaneError if they can't work. Nothing is sent."""
        self.name = settings.name
        chinese = settings.kind in ("dingtalk", "wecom", "feishu")
        self.language: Language = settings.language or ("zh" if chinese else "en")
        self._url = self._from_environment(settings.url_env)
        self._secret = self._from_environment(settings.secret_env) if settings.secret_env else ""
        self._service = SERVICES.get(settings.kind)
        self.spacing = self._service.spacing if self._service else 1.0
        if not (_is_http(self._url) if self._service else len(_apprise(self._url)) == 1):
            wanted = "an http(s) address" if self._service else "one Apprise URL, such as slack://…"
            raise MoodvaneError(f"channel {self.name!r}: {settings.url_env} must hold {wanted}")

    def send(self, message: Message) -> None:
        if self._service:
            self._post(self._service, message)
        else:
            _notify(self._url, message)

    def _from_environment(self, variable: str) -> str:
        value = os.environ.get(variable, "").strip()
        if not value:
            raise MoodvaneError(f"channel {self.name!r}: set the environment variable {variable}")
        hide(value)
        return value

    def _post(self, service: Service, message: Message) -> None:
        request = service.request(httpx.URL(self._url), self._secret, message, time.time())
        try:
            with httpx.Client(timeout=TIMEOUT_SECONDS) as client:
                answer = client.send(request)
        except httpx.HTTPError as error:
            raise SendError(f"{type(error).__name__}: {error}") from None
        if answer.status_code == httpx.codes.TOO_MANY_REQUESTS:
            wait = answer.headers.get("Retry-After", "")
            pause = min(int(wait), LONGEST_PAUSE) if wait.isdecimal() else service.busy_seconds
            raise SendError("HTTP 429", pause)
        if not answer.is_success:
            raise SendError(f"HTTP {answer.status_code}")
        if service.code_field:
            _check_code(service, answer)


def _check_code(service: Service, answer: httpx.Response) -> None:
    try:
        body = answer.json()
        code = str(body[service.code_field])
    except (ValueError, KeyError, TypeError):
        raise SendError(f"the answer has no {service.code_field}: check the address") from None
    if code != "0":
        reason = body.get("errmsg") or body.get("msg") or ""
        pause = service.busy_seconds if code == service.busy_code else 0
        raise SendError(f"refused with code {code}: {reason}", pause)


def _is_http(url: str) -> bool:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        return False
    return parsed.scheme in ("http", "https") and bool(parsed.host)


def _apprise(url: str) -> "Apprise":
    """An Apprise client for the URL. It is empty if the URL is not understood."""
    from apprise import Apprise  # slow to load, and most set-ups do without

    return Apprise(url)


def _notify(url: str, message: Message) -> None:
    service = _apprise(url)
    body = message.text(max(service[0].body_maxlen, 1000), titled=False)
    with service.notify(body, message.title, body_format="text") as result:
        if not result:
            raise SendError(" ".join(entry.message for entry in result.logs()) or "not sent")


def check_channels(settings: AlertSettings) -> list[Channel]:
    """The configured channels, or a MoodvaneError that says how to mend one."""
    return [Channel(channel) for channel in settings.channels]
