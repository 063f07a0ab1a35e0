"""Makes a method of Workspace from a question, with its parameters, docstring and types."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

import msgspec

from ..analysis.query import WorkspaceQuery
from ..analysis.questions import QUESTIONS
from ..analysis.scope import Scope
from ..store.redis.connection import explained_errors

if TYPE_CHECKING:
    import pandas as pd

P = ParamSpec("P")
R = TypeVar("R")


def as_method(
    name: str, answer: Callable[[str, Scope], R], _: Callable[P, WorkspaceQuery]
) -> Callable[Concatenate[Any, P], R]:
    """A question as a method. The last argument gives type checkers its parameters."""

    def method(self: Any, /, *args: P.args, **given: P.kwargs) -> R:
        if args:
            raise TypeError(f"{name}() takes keywords, as in {name}({keywords[0].name}=...)")
        with explained_errors():
            return answer(name, self.scope(name, given))

    question, Parameter = QUESTIONS[name], inspect.Parameter
    keywords = [Parameter(one, Parameter.KEYWORD_ONLY, default=None) for one in question.parameters]
    signature = inspect.Signature([Parameter("self", Parameter.POSITIONAL_ONLY), *keywords])
    method.__name__, method.__doc__ = name, question.description
    vars(method)["__signature__"] = signature
    return method


def as_frame(name: str, scope: Scope) -> pd.DataFrame:
    from .frames import frame_of

    question = QUESTIONS[name]
    if warning := question.warning(scope):
        warnings.warn(warning, stacklevel=3)
    return frame_of(question.batches(scope), question.row_type, scope.zone.key)


def as_dict(name: str, scope: Scope) -> dict[str, Any]:
    record: dict[str, Any] = msgspec.to_builtins(QUESTIONS[name].ask(scope))
    return record
