"""What the HTTP sources share: the token, the client, and what each failure calls for."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import httpx

from ...core.logs import hide
from .source import Clock, Interrupted, SourceFailed, Trouble

LONGEST_WAIT_SECONDS = 3600


def read_token(variable: str) -> str:
    token = os.environ.get(variable, "").strip()
    if not token:
        raise SourceFailed(f"set the environment variable {variable} to the token")
    hide(token)
    if not (token.isascii() and token.isprintable()):
        raise SourceFailed(f"{variable} holds characters that no token has: copy it again")
    return token


@contextmanager
def connect(url: str, authorization: str, silence_seconds: float) -> Iterator[httpx.Client]:
    headers = {"Authorization": authorization, "User-Agent": "moodvane"}
    try:
        with httpx.Client(base_url=url, headers=headers, timeout=silence_seconds) as client:
            yield client
    except httpx.ReadTimeout as error:
        raise Interrupted("network", f"nothing came for {silence_seconds:g} seconds") from error
    except httpx.RequestError as error:
        raise Interrupted("network", str(error) or type(error).__name__) from error


def refusal(status: int, headers: httpx.Headers, clock: Clock) -> Interrupted:
    """The interruption for an HTTP error that may pass, with the wait that the server asks for."""
    retry_after, reset = headers.get("retry-after", ""), headers.get("x-rate-limit-reset", "")
    wait = float(retry_after) if retry_after.isdecimal() else 0
    if status == 429 and reset.isdecimal():
        wait = max(wait, float(reset) - clock.now())
    trouble: Trouble = "rate limit" if status == 429 else "server"
    return Interrupted(trouble, f"HTTP {status}", min(wait, LONGEST_WAIT_SECONDS))
