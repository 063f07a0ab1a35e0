"""The errors that are shown to users without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class MoodvaneError(Exception):
    """Something that the user can mend. The message says what is wrong and how to mend it."""


class ParameterError(MoodvaneError):
    """One parameter is wrong. The message has parameters' names in backticks."""

    def __init__(self, parameter: str, problem: str) -> None:
        super().__init__(problem if f"`{parameter}`" in problem else f"`{parameter}`: {problem}")
        self.parameter = parameter


class NotFoundError(ParameterError):
    """A parameter names a post, an incident or a workspace that isn't there."""


@contextmanager
def blaming(parameter: str) -> Iterator[None]:
    """Puts an error down to a parameter."""
    try:
        yield
    except MoodvaneError as error:
        raise ParameterError(parameter, str(error)) from None
