"""Has Redis write its files anew. Until then they hold all that was ever written to it."""

import time
from contextlib import suppress
from typing import Any

from redis import ResponseError

from ...core.errors import MoodvaneError
from .connection import Client

_BUSY = ("aof_rewrite_in_progress", "aof_rewrite_scheduled", "rdb_bgsave_in_progress")


def purge_log(redis: Client) -> None:
    """Rewrites the log and the snapshot, whichever Redis keeps, or raises an error."""
    # A rewrite that is under way began with what was there before.
    state = _when_idle(redis)
    if state["aof_enabled"]:
        _rewrite(redis, "BGREWRITEAOF", "aof_last_bgrewrite_status")
    if state.get("rdb_saves") or _saves_snapshots(redis):
        _rewrite(redis, "BGSAVE", "rdb_last_bgsave_status")


def _saves_snapshots(redis: Client) -> bool:
    # A hosted Redis may not allow the question.
    with suppress(ResponseError):
        return any(redis.config_get("save").values())
    return False


def _rewrite(redis: Client, command: str, outcome: str) -> None:
    problem = "Redis could not write its files anew, so the disk may be full: free some space"
    try:
        redis.execute_command(command)
    except ResponseError as error:
        if "already in progress" in str(error):
            _when_idle(redis)
            return _rewrite(redis, command, outcome)
        problem = f"Redis refused {command} ({error}): have its files written anew"
    else:
        state = _when_idle(redis)
        if state[outcome] == state["aof_last_write_status"] == "ok":
            return None
    raise MoodvaneError(f"the words are still on Redis's disk. {problem}, and run this again")


def _when_idle(redis: Client) -> dict[str, Any]:
    while any(map((state := dict(redis.info("persistence"))).get, _BUSY)):
        time.sleep(0.05)
    return state


def shrink_log(redis: Client) -> None:
    """Rewrites a log that has outgrown the data, as it does once posts have left for the table."""
    about = redis.info()
    if about.get("aof_current_size", 0) > max(
        about["used_memory"], 2 * about.get("aof_base_size", 0)
    ):
        # It only saves room.
        with suppress(MoodvaneError):
            purge_log(redis)
