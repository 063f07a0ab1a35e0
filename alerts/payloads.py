"""The HTTP request that each kind of channel takes, and how it refuses one."""

import hmac
from base64 import b64encode
from collections.abc import Callable
from typing import Any, NamedTuple

import httpx
import msgspec

from .json_form import incident_json
from .message import Message

WEBHOOK_VERSION = 1


def _post(url: httpx.URL, body: dict[str, Any]) -> httpx.Request:
    headers = {"Content-Type": "application/json; charset=utf-8", "User-Agent": "Moodvane"}
    return httpx.Request("POST", url, headers=headers, content=msgspec.json.encode(body))


def _signature(key: str, text: str) -> str:
    return b64encode(hmac.digest(key.encode(), text.encode(), "sha256")).decode()


def _webhook(url: httpx.URL, secret: str, message: Message, now: float) -> httpx.Request:
    body = {
        "version": WEBHOOK_VERSION,
        "id": message.id,
        "event": message.event,
        "text": message.text(16_000),
        "link": message.link,
        "incident": message.incident and incident_json(message.incident),
        "evidence": message.evidence,
    }
    request = _post(url, body)
    request.headers["Idempotency-Key"] = message.id
    if secret:
        digest = hmac.digest(secret.encode(), request.content, "sha256")
        request.headers["X-Moodvane-Signature"] = f"sha256={digest.hex()}"
    return request


def _dingtalk(url: httpx.URL, secret: str, message: Message, now: float) -> httpx.Request:
    if secret:
        stamp = round(now * 1000)
        sign = _signature(secret, f"{stamp}\n{secret}")
        url = url.copy_merge_params({"timestamp": stamp, "sign": sign})
    return _post(url, {"msgtype": "text", "text": {"content": message.text(16_000)}})


def _wecom(url: httpx.URL, secret: str, message: Message, now: float) -> httpx.Request:
    return _post(url, {"msgtype": "text", "text": {"content": message.text(2048)}})


def _feishu(url: httpx.URL, secret: str, message: Message, now: float) -> httpx.Request:
    body: dict[str, Any] = {"msg_type": "text", "content": {"text": message.text(16_000)}}
    if secret:
        # Unlike DingTalk's, this is in seconds, and the key is the whole string.
        body |= {"timestamp": str(int(now)), "sign": _signature(f"{int(now)}\n{secret}", "")}
    return _post(url, body)


class Service(NamedTuple):
    request: Callable[[httpx.URL, str, Message, float], httpx.Request]
    # Seconds between messages, which keeps under the rate limit.
    spacing: float = 0.0
    # The field of an HTTP 200 answer that is 0 if the message was taken.
    code_field: str = ""
    # The code for "too many", and how long to send nothing after it.
    busy_code: str = ""
    busy_seconds: float = 60


SERVICES = {
    "webhook": Service(_webhook),
    "dingtalk": Service(_dingtalk, 3.2, "errcode", "130101", 600),
    "wecom": Service(_wecom, 3.2, "errcode", "45009"),
    "feishu": Service(_feishu, 0.65, "code", "11232"),
}
