"""Changes that Redis applies all together or not at all, through commit.lua."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain, repeat
from pathlib import Path
from random import random
from struct import Struct
from time import sleep
from typing import Any, TypeVar

from redis.commands.core import Script

from ...core.errors import MoodvaneError
from .connection import Client

T = TypeVar("T")
Value = bytes | str | int | float

# Lua unpacks at most 8,000 values at once.
CHUNK = 3000
MAX_ATTEMPTS = 50

_HEADER = Struct(">BI").pack
_LIST, _STRING = 0xDD, 0xDB

_STEPS = Path(__file__).with_name("commit.lua").read_bytes()
# Given a first line like these, a full Redis refuses the script before it starts, never midway.
_COMMIT = Script(None, b"#!lua\n" + _STEPS)  # type: ignore[arg-type]
_COMMIT_WHEN_FULL = Script(None, b"#!lua flags=allow-oom\n" + _STEPS)  # type: ignore[arg-type]


class Conflict(MoodvaneError):
    """Something that a transaction expected has changed, so it wrote nothing."""


class Transaction:
    """Collects checks and writes. Each names a key within the workspace, most often a hash."""

    def __init__(self, redis: Client, prefix: str) -> None:
        self._redis, self._prefix = redis, prefix
        self._checks: list[tuple[str, bytes]] = []
        self._writes: list[tuple[str, bytes]] = []

    def expect(self, name: str, values: Mapping[Any, Value | None]) -> None:
        """The hash must hold these values, None standing for no value."""
        present = {field: value for field, value in values.items() if value is not None}
        self._checks += _steps(name, ["expect"], list(present), list(present.values()))
        self.expect_absent(name, [field for field in values if field not in present])

    def expect_absent(self, name: str, fields: Sequence[Value]) -> None:
        self._checks += _steps(name, ["expect"], fields)

    def call(self, command: str, name: str, *arguments: Value) -> None:
        self._writes.append((name, _packed(["call", command]) + _packed(arguments)))

    def put(self, name: str, values: Mapping[Any, Value]) -> None:
        self._writes += _steps(name, ["call", "HSET"], list(chain.from_iterable(values.items())))

    def remove(self, name: str, fields: Sequence[Value]) -> None:
        self._writes += _steps(name, ["call", "HDEL"], fields)

    def update(self, step: str, name: str, values: Mapping[Any, Value], *options: Value) -> None:
        """Has a step of commit.lua combine each field's stored value with the one given."""
        self._writes += _steps(name, [step, *options], list(values), list(values.values()))

    def visit(self, step: str, name: str, fields: Sequence[Value], *options: Value) -> None:
        """Has a step of commit.lua look at each field."""
        self._writes += _steps(name, [step, *options], fields)

    def commit(self, frees_memory: bool = False) -> None:
        steps = self._checks + self._writes
        keys = [self._prefix + name for name, _ in steps]
        script = _COMMIT_WHEN_FULL if frees_memory else _COMMIT
        if steps and (changed := script(keys, [step for _, step in steps], self._redis)):
            raise Conflict(f"another process keeps changing {changed.decode()}: try again")


def retry_conflicts(attempt: Callable[[], T]) -> T:
    """Runs a function that reads, then commits, until no other process gets in between."""
    for tries in range(1, MAX_ATTEMPTS):
        try:
            return attempt()
        except Conflict:
            sleep(random() * 0.002 * tries)
    return attempt()


def _steps(
    name: str, step: Sequence[Value], fields: Sequence[Value], values: Sequence[Value] = ()
) -> list[tuple[str, bytes]]:
    parts = (slice(start, start + CHUNK) for start in range(0, len(fields), CHUNK))
    return [(name, _packed(step) + _packed(fields[at]) + _packed(values[at])) for at in parts]


def _packed(values: Sequence[Any]) -> bytes:
    """A MessagePack list of strings, which costs a quarter of what as many arguments would.

    It is put together here because Redis's decoder predates MessagePack's type for bytes.
    """
    if set(map(type, values)) != {bytes}:
        values = [value if isinstance(value, bytes) else str(value).encode() for value in values]
    parts = [_HEADER(_LIST, len(values))] * (2 * len(values) + 1)
    parts[1::2] = map(_HEADER, repeat(_STRING), map(len, values))
    parts[2::2] = values
    return b"".join(parts)
