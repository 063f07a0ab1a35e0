"""The three calls that we make of X's API v2: rules, the filtered stream and recent search."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

import httpx

from ...core.settings.sources import XSettings
from ..limits import MAX_RECORD_BYTES
from .http import refusal
from .source import Clock, Interrupted, SourceFailed

log = logging.getLogger(__name__)

STREAM = "/2/tweets/search/stream"
RULES = f"{STREAM}/rules"
SEARCH = "/2/tweets/search/recent"
FIELDS = {
    "tweet.fields": "created_at,author_id,conversation_id,referenced_tweets,entities,lang,"
    "public_metrics,note_tweet",
    "expansions": "author_id,referenced_tweets.id",
}


class XApi:
    def __init__(self, client: httpx.Client, settings: XSettings, clock: Clock) -> None:
        self._client, self._settings, self._clock = client, settings, clock

    def set_rules(self, wanted: set[str]) -> dict[str, str]:
        """Leaves these as our only rules. Returns those in force, by id."""
        tag, present = self._settings.tag, list(self._rules())
        stale = [r["id"] for r in present if r.get("tag") == tag and r["value"] not in wanted]
        if stale:
            self._call("POST", RULES, json={"delete": {"ids": stale}})
        # X refuses a second rule of the same value, so another program's serves us as it is.
        missing = sorted(wanted - {rule["value"] for rule in present})
        # One at a time after a refusal, since one invalid rule holds back all that came with it.
        if missing and not self._add(missing) and missing[1:]:
            for value in missing:
                self._add([value])
        present = list(self._rules()) if missing else present
        return {rule["id"]: rule["value"] for rule in present if rule["value"] in wanted}

    @contextmanager
    def stream(self) -> Iterator[Iterator[bytes]]:
        """The stream's lines. A keep-alive is an empty one."""
        with self._client.stream("GET", STREAM, params=FIELDS) as response:
            self._check(response)
            yield _lines(response)

    def search(self, query: str, start: float, end: float, page: str, size: int) -> Any:
        span = {"start_time": _stamp(start), "end_time": _stamp(end + 1)}
        paging = {"max_results": min(max(size, 10), 100), "next_token": page}
        asked = {name: value for name, value in paging.items() if value}
        return self._call("GET", SEARCH, params={"query": query, **FIELDS, **span, **asked})

    def _rules(self) -> Iterator[dict[str, str]]:
        # An app holds 1,000 rules, which is one page, except on Enterprise.
        query: dict[str, str] = {}
        while True:
            answer = self._call("GET", RULES, params=query)
            yield from answer.get("data", ())
            if not (token := answer.get("meta", {}).get("next_token")):
                return
            query = {"pagination_token": token}

    def _add(self, values: list[str]) -> bool:
        rules = [{"value": value, "tag": self._settings.tag} for value in values]
        errors = self._call("POST", RULES, json={"add": rules}).get("errors", ())
        for error in errors:
            reason = error.get("details") or error.get("title")
            log.warning("X refused a rule", extra={"rule": error.get("value"), "reason": reason})
        return not errors

    def _call(self, method: str, path: str, **arguments: Any) -> Any:
        response = self._client.request(method, path, **arguments)
        self._check(response)
        try:
            return response.json()
        except ValueError as error:
            raise Interrupted("server", "X's answer was not JSON") from error

    def _check(self, response: httpx.Response) -> None:
        status = response.status_code
        if response.is_success:
            return
        advice = {
            400: "X did not accept the request",
            401: f"check the bearer token in {self._settings.token_env}",
            402: "the account has no credits left",
            403: f"the app of the token in {self._settings.token_env} has no access to this",
        }
        if status not in advice:
            raise refusal(status, response.headers, self._clock)
        said = response.read().decode(errors="replace")[:300]
        raise SourceFailed(f"HTTP {status}: {advice[status]} (X said {said!r})")


def _lines(response: httpx.Response) -> Iterator[bytes]:
    # httpx's iter_lines would also break a post at a Unicode line separator.
    rest = b""
    for chunk in response.iter_bytes():
        *lines, rest = (rest + chunk).split(b"\n")
        yield from map(bytes.strip, lines)
        if len(rest) > MAX_RECORD_BYTES:
            raise Interrupted("server", "X sent a line with no end")


def _stamp(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"
