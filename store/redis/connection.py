"""The connection to Redis, and what its failures mean to a user."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import parse_qs, urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from ...core.errors import MoodvaneError
from ...core.logs import redact

# redis-py types every reply as possibly awaitable, which would need a cast at each call.
Client = Any


def connect(url: str) -> Client:
    """A client for a redis://, rediss:// or unix:// URL. It connects when it is first used."""
    try:
        # No retries: a command whose reply was lost may have run, and only the caller can tell.
        client = redis.Redis.from_url(
            url,
            protocol=2,
            socket_connect_timeout=5,
            socket_timeout=60,
            retry=Retry(NoBackoff(), 0),
        )
        # The URL's parameters go to each connection as it is made, which is without any I/O.
        pool = client.connection_pool
        pool.connection_class(**pool.connection_kwargs)
        return client
    except (TypeError, AttributeError, redis.RedisError) as error:
        given = ", ".join(parse_qs(urlsplit(url).query))
        raise MoodvaneError(
            f"the Redis URL has a parameter that is unknown, or wrong for its scheme: {given}"
        ) from error
    except ValueError:
        # The library's own message can quote a piece of the password.
        raise MoodvaneError(
            "the Redis URL should look like redis://:PASSWORD@HOST:6379, rediss://... for TLS or "
            "unix:///PATH, with any / ? # or @ in the password percent-encoded"
        ) from None


def check_server(client: Client) -> None:
    """Refuses a server on which posts could be lost or counted twice."""
    about = client.info()
    if int(str(about["redis_version"]).split(".")[0]) < 7:
        raise MoodvaneError(f"this is Redis {about['redis_version']}; Moodvane needs 7 or later")
    if about.get("cluster_enabled"):
        raise MoodvaneError("this is a Redis cluster; Moodvane needs a single server")
    if about.get("maxmemory") and about["maxmemory_policy"].startswith("allkeys"):
        raise MoodvaneError(
            "this Redis throws keys away when it is full: set its maxmemory-policy to noeviction"
        )


def explain(error: redis.RedisError) -> str:
    said = redact(str(error))
    if isinstance(error, redis.AuthenticationError):
        return f"Redis refused the password ({said}): give it as redis://:PASSWORD@HOST:PORT"
    if isinstance(error, redis.OutOfMemoryError):
        return "Redis is out of memory: raise its maxmemory, or set a table or limits under [store]"
    if "MISCONF" in said:
        return f"Redis can't write its files, so the disk may be full: free some space ({said})"
    if isinstance(error, redis.ConnectionError | redis.TimeoutError):
        return f"can't reach Redis: {said}"
    return f"Redis refused a command: {said}"


@contextmanager
def explained_errors() -> Iterator[None]:
    try:
        yield
    except redis.RedisError as error:
        raise MoodvaneError(explain(error)) from error
