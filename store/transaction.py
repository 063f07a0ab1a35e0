"""Changes that Redis applies all together or not at all, through commit.lua."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from random import random
from time import sleep
from typing import Any, TypeVar

from redis.commands.core import Script

from ..core.errors import MoodvaneError
from .connection import Client

T = TypeVar("T")
Value = bytes | str | int | float

# Lua unpacks at most 8,000 values at once.
CHUNK = 3000
MAX_ATTEMPTS = 50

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
        self._checks: list[tuple[str, str, Sequence[Value]]] = []
        self._writes: list[tuple[str, str, Sequence[Value]]] = []

    def expect(self, name: str, values: Mapping[Any, Value | None]) -> None:
        """The hash must hold these values, None standing for no value."""
        self.expect_absent(name, [field for field, value in values.items() if value is None])
        present = {field: value for field, value in values.items() if value is not None}
        self._checks += [("expect", name, part) for part in _paired(present)]

    def expect_absent(self, name: str, fields: Sequence[Value]) -> None:
        self._checks += [("absent", name, part) for part in _chunks(fields)]

    def call(self, command: str, name: str, *arguments: Value) -> None:
        self._writes.append(("call", name, (command, *arguments)))

    def put(self, name: str, values: Mapping[Any, Value]) -> None:
        for part in _chunks(list(chain.from_iterable(values.items()))):
            self.call("HSET", name, *part)

    def remove(self, name: str, fields: Sequence[Value]) -> None:
        for part in _chunks(fields):
            self.call("HDEL", name, *part)

    def update(self, step: str, name: str, values: Mapping[Any, Value], *options: Value) -> None:
        """Has a step of commit.lua combine each field's stored value with the one given."""
        self._writes += [(step, name, [*options, *part]) for part in _paired(values)]

    def visit(self, step: str, name: str, fields: Sequence[Value], *options: Value) -> None:
        """Has a step of commit.lua look at each field."""
        self._writes += [(step, name, [*options, *part]) for part in _chunks(fields)]

    def commit(self, frees_memory: bool = False) -> None:
        keys: list[str] = []
        arguments: list[Value] = []
        for step, name, values in self._checks + self._writes:
            keys.append(self._prefix + name)
            arguments += step, len(values)
            arguments += values
        script = _COMMIT_WHEN_FULL if frees_memory else _COMMIT
        if keys and (changed := script(keys, arguments, self._redis)):
            raise Conflict(f"another process keeps changing {changed.decode()}: try again")


def retry_conflicts(attempt: Callable[[], T]) -> T:
    """Runs a function that reads, then commits, until no other process gets in between."""
    for tries in range(1, MAX_ATTEMPTS):
        try:
            return attempt()
        except Conflict:
            sleep(random() * 0.002 * tries)
    return attempt()


def _chunks(values: Sequence[T]) -> list[Sequence[T]]:
    return [values[start : start + CHUNK] for start in range(0, len(values), CHUNK)]


def _paired(values: Mapping[Any, Value]) -> list[list[Value]]:
    parts = zip(_chunks(list(values)), _chunks(list(values.values())), strict=True)
    return [[*fields, *given] for fields, given in parts]
