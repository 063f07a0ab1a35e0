"""Checks parameters against the fields of a Struct, and describes them for an interface."""

from collections.abc import Collection, Mapping
from datetime import date
from functools import cache
from typing import Any, Literal, TypeVar, get_args, get_origin

import msgspec
from msgspec import Struct

from .errors import ParameterError

S = TypeVar("S", bound=Struct)


@cache
def _fields(kind: type[Struct]) -> dict[str, msgspec.structs.FieldInfo]:
    return {field.name: field for field in msgspec.structs.fields(kind)}


@cache
def schema_of(kind: type[Struct], name: str) -> dict[str, Any]:
    """The JSON Schema of one field, without the null that stands for "not given"."""
    schema = msgspec.json.schema(_fields(kind)[name].type)
    given = [option for option in schema.pop("anyOf", []) if option != {"type": "null"}]
    schema = given[0] | schema if given else schema
    # msgspec sorts the choices, and their own order reads better.
    return schema | {"enum": _choices(_fields(kind)[name].type)} if "enum" in schema else schema


def _choices(hint: object) -> list[object]:
    if get_origin(hint) is Literal:
        return list(get_args(hint))
    return [choice for part in get_args(hint) for choice in _choices(part)]


def object_schema(kind: type[Struct]) -> dict[str, Any]:
    """The JSON Schema of an object with these fields, and no others."""
    return {
        "type": "object",
        "properties": {name: schema_of(kind, name) for name in _fields(kind)},
        "required": _required(kind),
        "additionalProperties": False,
    }


def _required(kind: type[Struct]) -> list[str]:
    return [name for name, field in _fields(kind).items() if field.required]


def checked(kind: type[Struct], name: str, value: object) -> Any:
    """The value as the field's type. A number may be given as text, and a time as a datetime."""
    schema = schema_of(kind, name)
    if schema.get("type") == "string" and isinstance(value, int | date):
        value = str(value)
    elif schema.get("type") == "array" and isinstance(value, str):
        value = [value]
    try:
        return msgspec.convert(value, _fields(kind)[name].type, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        problem = str(error).replace("`", "")
        if choices := schema.get("enum"):
            problem = f"{value!r:.60} is not one of: {', '.join(choices)}"
        raise ParameterError(name, problem) from None


def read_parameters(
    kind: type[S], given: Mapping[str, object], allowed: Collection[str], purpose: str
) -> S:
    """Makes a `kind` of the given values. None, or an empty text, is the same as none given."""
    values, required = {}, _required(kind)
    for name, value in given.items():
        if value is None or (isinstance(value, str | list) and not value and name not in required):
            continue
        if name not in allowed:
            takes = ", ".join(f"`{other}`" for other in allowed) or "nothing"
            raise ParameterError(name, f"`{name}` doesn't apply to {purpose}, which takes {takes}")
        values[name] = checked(kind, name, value)
    for name in required:
        if name not in values:
            raise ParameterError(name, f"`{name}` is required")
    return kind(**values)
