"""The place of a workspace's table: a folder, or a prefix in an S3-compatible bucket."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

import pyarrow as pa
from pyarrow import fs

from ...core.errors import MoodvaneError
from ...core.logs import redact

S3 = "s3://"
DEFAULT_REGION = "us-east-1"


class TableError(MoodvaneError):
    """The table can't be read or written."""


class Folder:
    """Holds files that are written once and never changed."""

    def __init__(self, address: str) -> None:
        self.is_local = not address.startswith(S3)
        if self.is_local and "://" in address:
            raise TableError(f"the table is a folder or s3://BUCKET/PREFIX, not {redact(address)}")
        self.address = str(Path(address).expanduser().absolute()) if self.is_local else address
        self._root = self.address.removeprefix(S3)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Folder) and self.address == other.address

    def __hash__(self) -> int:
        return hash(self.address)

    @cached_property
    def _files(self) -> fs.FileSystem:
        if self.is_local:
            return fs.LocalFileSystem()
        options = self.s3_options()
        return fs.S3FileSystem(
            access_key=options["AWS_ACCESS_KEY_ID"],
            secret_key=options["AWS_SECRET_ACCESS_KEY"],
            session_token=options.get("AWS_SESSION_TOKEN"),
            region=options["AWS_REGION"],
            endpoint_override=options.get("AWS_ENDPOINT_URL"),
            connect_timeout=5,
            request_timeout=30,
        )

    def s3_options(self) -> dict[str, str]:
        """The keys, region and endpoint. They come from the environment and from nowhere else."""
        # Or the AWS libraries may ask a cloud's metadata address for a region or a role.
        os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")
        keys = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
        if not all(map(os.environ.get, keys)):
            raise TableError(f"the table at {self.address} needs {keys[0]} and {keys[1]} to be set")
        names = (*keys, "AWS_SESSION_TOKEN", "AWS_ENDPOINT_URL", "AWS_REGION")
        region = {"AWS_REGION": os.environ.get("AWS_DEFAULT_REGION") or DEFAULT_REGION}
        return region | {name: os.environ[name] for name in names if os.environ.get(name)}

    def write(self, name: str, data: pa.Buffer | bytes) -> None:
        """Returns once the file would survive a power cut."""
        path = f"{self._root}/{name}"
        with self.explained("write to"):
            if self.is_local:
                Path(path).parent.mkdir(parents=True, exist_ok=True)
            try:
                with self._files.open_output_stream(path) as file:
                    file.write(data)
                self.sync(name)
            except OSError:
                # On a full disk, what was written takes the last of the room.
                if self.is_local:
                    Path(path).unlink(missing_ok=True)
                raise

    def sync(self, name: str) -> None:
        """Flushes a local file, and its entry in its folder, to the disk."""
        if not self.is_local or os.name != "posix":
            return
        for path in (Path(self._root, name), Path(self._root, name).parent):
            descriptor = os.open(path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    def open(self, name: str) -> pa.NativeFile:
        return self._files.open_input_file(f"{self._root}/{name}")

    def text(self, name: str) -> str | None:
        """A small file's content, or None if there is no such file."""
        with self.explained("read"), suppress(FileNotFoundError), self.open(name) as file:
            return str(file.read().decode())
        return None

    def has(self, name: str) -> bool:
        with self.explained("read"):
            return bool(self._files.get_file_info(f"{self._root}/{name}").is_file)

    def names(self, inside: str = "") -> list[str]:
        """The files at the top of the table, or in one of its folders."""
        where = fs.FileSelector(f"{self._root}/{inside}".rstrip("/"), allow_not_found=True)
        with self.explained("read"):
            return [
                inside + one.base_name for one in self._files.get_file_info(where) if one.is_file
            ]

    def remove(self, name: str) -> None:
        with self.explained("remove a file of"), suppress(FileNotFoundError):
            self._files.delete_file(f"{self._root}/{name}")

    def remove_all(self) -> None:
        with self.explained("remove"), suppress(FileNotFoundError):
            self._files.delete_dir(self._root)

    def room(self) -> tuple[int, int] | None:
        """The free and total bytes of its disk. A bucket doesn't say."""
        if not self.is_local:
            return None
        with self.explained("read"):
            usage = shutil.disk_usage(self._root)
        return usage.free, usage.total

    @contextmanager
    def explained(self, action: str, *errors: type[Exception]) -> Iterator[None]:
        """Turns the storage libraries' errors into one that names the table."""
        try:
            yield
        except (OSError, pa.ArrowInvalid, *errors) as error:
            said = redact(" ".join(str(error).split()))
            raise TableError(f"can't {action} the table at {self.address}: {said}") from error
