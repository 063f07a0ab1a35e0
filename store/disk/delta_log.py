"""The Delta Lake log, which tells pandas, DuckDB or Spark which files make up the table."""

import json
import time
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime

from deltalake import DeltaTable, Schema
from deltalake.exceptions import CommitFailedError, DeltaError, TableNotFoundError
from deltalake.transaction import AddAction, CommitProperties, RemoveAction

from ..blocks import Block
from ..redis.transaction import Conflict
from .file_format import file_schema
from .folder import Folder

# A commit is made from what its writer saw, so it must fail if another came first.
_ONCE = CommitProperties(max_commit_retries=0)
_S3_CLIENT = {"allow_http": "true", "max_retries": "2", "connect_timeout": "5s"}


class DeltaLog:
    """The log as it stands now. It is created if need be, and given any columns that it lacks."""

    def __init__(self, folder: Folder) -> None:
        self._folder, schema = folder, Schema.from_arrow(file_schema())
        options = None if folder.is_local else folder.s3_options() | _S3_CLIENT
        with self._explained():
            try:
                self._table = DeltaTable(folder.address, storage_options=options)
            except TableNotFoundError:
                self._table = DeltaTable.create(
                    folder.address, schema, mode="ignore", storage_options=options
                )
                self._sync(0)
            held = {field.name for field in self._table.schema().fields}
            if new := [field for field in schema.fields if field.name not in held]:
                self._table.alter.add_columns(new)
            self.files: set[str] = set(self._table.get_add_actions().column("path").to_pylist())

    def commit(self, added: Sequence[Block], removed: Iterable[str]) -> None:
        """Adds and removes files in one step."""
        now, version = int(time.time() * 1000), self._table.version()
        actions: list[AddAction | RemoveAction] = [
            *(AddAction(one.file, one.file_bytes, {}, now, True, _stats(one)) for one in added),
            *(RemoveAction(file, True, now) for file in removed),
        ]
        if not actions:
            return
        with self._explained():
            try:
                self._table.create_write_transaction(
                    actions, "append", self._table.schema(), commit_properties=_ONCE
                )
            except CommitFailedError as error:
                if self._folder.has(_entry(version + 1)):
                    raise Conflict("another process keeps changing the table's log") from error
                raise
            self._sync(version + 1)

    def _sync(self, version: int) -> None:
        self._folder.sync(_entry(version))

    def _explained(self) -> AbstractContextManager[None]:
        return self._folder.explained("update the log of", DeltaError)


def _entry(version: int) -> str:
    return f"_delta_log/{version:020}.json"


def _stats(block: Block) -> str:
    """Only times, by which a reader skips files. No text goes into the log, which outlives it."""
    first, last = (
        {"created_at": f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%S}.000Z"}
        for seconds in (block.first // 1, block.last // 1 + 1)
    )
    return json.dumps({"numRecords": block.rows, "minValues": first, "maxValues": last})
