"""Log lines, as text or JSON, with secrets blanked."""

import json
import logging
import os
import re
from datetime import UTC, datetime
from urllib.parse import quote

from .text import printable

BLANK = "***"
# Anything shorter would blank ordinary words and numbers, and so give itself away.
SHORTEST_SECRET = 6

_SECRET_NAME = re.compile("PASSWORD|TOKEN|SECRET|KEY|WEBHOOK", re.IGNORECASE)
_SECRET_IN_URL = re.compile(
    r"(://[^\s:/@]{0,200}:)\S{1,500}(?=@)"
    r"|([?&]\w{0,30}(?:token|key|sign|secret|password)=)[^\s&'\"]+",
    re.IGNORECASE,
)
_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime"}
_hidden: set[str] = set()


def hide(secret: str) -> None:
    """Keeps a secret out of the logs, whatever its environment variable is called."""
    _hidden.add(secret)


def redact(text: str) -> str:
    secrets = _hidden | {value for name, value in os.environ.items() if _SECRET_NAME.search(name)}
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= SHORTEST_SECRET:
            text = text.replace(secret, BLANK).replace(quote(secret, safe=""), BLANK)
    return _SECRET_IN_URL.sub(lambda found: (found[1] or found[2]) + BLANK, text)


class JsonLines(logging.Formatter):
    """One object a line: time, level, logger, message, and whatever was passed as `extra`."""

    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(_fields(record))


class TextLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = _fields(record)
        del fields["logger"]
        trace = fields.pop("traceback", None)
        words = [str(fields.pop(name)) for name in ("time", "level", "message")]
        line = " ".join(words + [f"{name}={value!r}" for name, value in fields.items()])
        # A post's text must not move the cursor or start a line of its own.
        return printable(line) + (f"\n{trace}" if trace else "")


def _fields(record: logging.LogRecord) -> dict[str, object]:
    fields: dict[str, object] = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "logger": record.name,
        "message": record.getMessage(),
    }
    fields |= {name: value for name, value in vars(record).items() if name not in _STANDARD_FIELDS}
    if record.exc_info:
        fields["traceback"] = logging.Formatter().formatException(record.exc_info)
    return {
        name: value if value is None or isinstance(value, int | float) else redact(str(value))
        for name, value in fields.items()
    }
