"""The HTTP API's OpenAPI description, made from the types that it checks and returns."""

from functools import cache
from importlib.metadata import version
from typing import Any

import msgspec
from msgspec import Struct

from ...analysis.questions import QUESTIONS, Question
from ...core.parameters import object_schema, schema_of
from ...core.settings.dashboard import TOKEN_VARIABLE
from ..scoring import ScoreRow
from ..service import SCORE_DESCRIPTION, Place, ScoreRequest
from .operations import MAX_BODY_BYTES, PAGE_SIZES, PREFIX, WRITES, Write

Json = dict[str, Any]

_NEXT = {"description": 'the next page, as rel="next"', "schema": {"type": "string"}}


class Failure(Struct):
    detail: str
    parameter: str = ""


@cache
def openapi() -> Json:
    types = [Failure, ScoreRow, *(question.row_type for question in QUESTIONS.values())]
    types += [write.rows for write in WRITES if write.rows]
    _, schemas = msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")
    paths = {f"/{name}": {"get": _read(question)} for name, question in QUESTIONS.items()}
    for write in WRITES:
        paths.setdefault(f"/{write.path}", {})[write.verb.lower()] = _write(write)
    paths["/score"] = {verb.lower(): _score(verb) for verb in ("GET", "POST")}
    about = f"Sentiment in social media, by topic. A body has {MAX_BODY_BYTES:,} bytes at most."
    token = {"type": "http", "scheme": "bearer", "description": f"the server's {TOKEN_VARIABLE}"}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Moodvane", "version": version("moodvane"), "description": about},
        "paths": {PREFIX + path: operations for path, operations in paths.items()},
        "components": {"schemas": schemas, "securitySchemes": {"token": token}},
        "security": [{}, {"token": []}],
    }


def _read(question: Question) -> Json:
    answer = _response(question.name, question.row_type, question.is_table)
    if question.is_table:
        answer["description"] = f"{PAGE_SIZES.usual(question):,} rows at most, or `limit`"
        answer["headers"] = {"Link": _NEXT}
    given = {"parameters": _in_url({"properties": PAGE_SIZES.parameters(question)})}
    return _operation(question.name, question.description, given, {"200": answer})


def _write(write: Write) -> Json:
    given = _arguments(write.verb, write.arguments)
    given["parameters"] += _in_url({"properties": {"workspace": schema_of(Place, "workspace")}})
    done: Json = {"204": {"description": "done"}}
    if write.rows:
        done = {"200": _response(write.path, write.rows, many=True)}
    return _operation(write.method.__name__, write.description, given, done)


def _score(verb: str) -> Json:
    answer = {"200": _response("a row for each text", ScoreRow, many=True)}
    given = _arguments(verb, ScoreRequest)
    return _operation(f"score_by_{verb.lower()}", SCORE_DESCRIPTION, given, answer)


def _operation(name: str, description: str, given: Json, answers: Json) -> Json:
    failures = {
        "4XX": _response("what is wrong, and with which parameter", Failure),
        "503": _response("Redis can't be reached, or refuses", Failure),
    }
    responses = answers | failures
    return {"operationId": name, "description": description, **given, "responses": responses}


def _arguments(verb: str, kind: type[Struct]) -> Json:
    schema = object_schema(kind)
    if verb != "POST":
        return {"parameters": _in_url(schema)}
    return {"parameters": [], "requestBody": {"required": True, "content": _json(schema)}}


def _in_url(schema: Json) -> list[Json]:
    required = schema.get("required", ())
    return [
        {"name": name, "in": "query", "required": name in required, "schema": one}
        | ({"description": one["description"]} if "description" in one else {})
        for name, one in schema["properties"].items()
    ]


def _response(description: str, kind: type[Struct], many: bool = False) -> Json:
    one = {"$ref": f"#/components/schemas/{kind.__name__}"}
    schema = {"type": "array", "items": one} if many else one
    return {"description": description, "content": _json(schema)}


def _json(schema: Json) -> Json:
    return {"application/json": {"schema": schema}}
