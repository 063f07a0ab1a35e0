"""The HTTP API as a Starlette app. dashboard/gate.py decides who reaches it."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import msgspec
from redis import RedisError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from ...analysis.questions import QUESTIONS, Question
from ...core.config import Config
from ...core.errors import MoodvaneError, NotFoundError, ParameterError
from ...core.parameters import read_parameters
from ...store.redis.connection import Client, explain
from ..service import Service
from .openapi import openapi
from .operations import MAX_BODY_BYTES, PAGE_SIZES, PREFIX, WRITES, Write

# The parameters that may be given more than once.
LISTS = ("compare", "texts")

# Takes the request, and its JSON body if it is a POST. It runs on a thread.
Handler = Callable[[Request, dict[str, Any]], Response]


def http_api(config: Config, redis: Client, workspace: str) -> Starlette:
    service = Service(config, redis, workspace, PAGE_SIZES)
    paths: dict[str, dict[str, Handler]] = {
        name: {"GET": partial(_read, service, question)} for name, question in QUESTIONS.items()
    }
    for write in WRITES:
        paths.setdefault(write.path, {})[write.verb] = partial(_write, service, write)
    paths["score"] = dict.fromkeys(("GET", "POST"), partial(_score, service))
    paths["openapi.json"] = {"GET": lambda *_: json_response(openapi())}
    routes = [_route(f"{PREFIX}/{path}", handlers) for path, handlers in paths.items()]
    failures = dict.fromkeys((MoodvaneError, RedisError, HTTPException), _failure)
    return Starlette(routes=routes, exception_handlers=failures)


def json_response(
    value: object, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    return Response(msgspec.json.encode(value), status, headers, "application/json")


def _route(path: str, handlers: dict[str, Handler]) -> Route:
    async def endpoint(request: Request) -> Response:
        body = await _body(request) if request.method == "POST" else {}
        handler = handlers["GET" if request.method == "HEAD" else request.method]
        return await run_in_threadpool(handler, request, body)

    return Route(path, endpoint, methods=list(handlers))


def _read(service: Service, question: Question, request: Request, _: object) -> Response:
    answer, headers = service.ask(question, _parameters(request)), {}
    if answer.next_cursor:
        url = request.url.include_query_params(
            workspace=answer.workspace, cursor=answer.next_cursor
        )
        public = service.config.dashboard.url or str(request.base_url)
        headers["Link"] = f'<{public.rstrip("/")}{url.path}?{url.query}>; rel="next"'
    if answer.warning:
        headers["X-Moodvane-Warning"] = answer.warning
    return json_response(answer.value, 200, headers)


def _write(service: Service, write: Write, request: Request, body: dict[str, Any]) -> Response:
    given, names = _parameters(request) | body, write.arguments.__struct_fields__
    workspace = service.workspace(str(given.pop("workspace", None) or ""))
    arguments = read_parameters(write.arguments, given, names, f"{write.verb} {write.path}")
    # Only those that were given, so that an edit keeps the rest.
    result = write.method(workspace, **{n: getattr(arguments, n) for n in given if n in names})
    return Response(status_code=204) if result is None else json_response(result)


def _score(service: Service, request: Request, body: dict[str, Any]) -> Response:
    return json_response(service.score(_parameters(request) | body))


def _parameters(request: Request) -> dict[str, object]:
    given: dict[str, object] = {}
    for name in request.query_params:
        values = request.query_params.getlist(name)
        if len(values) > 1 and name not in LISTS:
            raise ParameterError(name, "it was given more than once")
        given[name] = values if len(values) > 1 else values[0]
    return given


async def _body(request: Request) -> dict[str, Any]:
    # A browser lets another site's page send this type only if the server agrees, and we never do.
    if request.headers.get("content-type", "").split(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "send a JSON object, with Content-Type: application/json")
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise HTTPException(413, f"a body has {MAX_BODY_BYTES:,} bytes at most")
    try:
        return msgspec.json.decode(body, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise HTTPException(400, f"the body must be a JSON object in UTF-8: {error}") from None


def _failure(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        hint = f": see {PREFIX}/openapi.json" if error.status_code in (404, 405) else ""
        detail = {"detail": error.detail + hint}
        return json_response(detail, error.status_code, error.headers)
    for cause in (error, error.__cause__):
        if isinstance(cause, RedisError):
            return json_response({"detail": explain(cause)}, 503)
    named = {"parameter": error.parameter} if isinstance(error, ParameterError) else {}
    status = 404 if isinstance(error, NotFoundError) else 400
    return json_response({"detail": str(error), **named}, status)
