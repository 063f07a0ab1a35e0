"""SeaweedFS on loopback ports: a real S3-compatible server, with one user and one bucket."""

import json
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from pyarrow import fs

from .processes import free_port, get, wait_for

WEED = shutil.which("weed") or Path(__file__).parents[2] / ".cache/seaweedfs/bin/weed"
BUCKET, KEY, SECRET = "posts", "moodvane", "not-a-real-secret"


class S3Server:
    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.port, self._sockets = folder, free_port(), TemporaryDirectory()
        # All that a client needs, so that none looks for it anywhere else.
        self.environment = {
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_REGION": "us-east-1",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def __enter__(self):
        user = {"name": KEY, "credentials": [{"accessKey": KEY, "secretKey": SECRET}]}
        user["actions"] = ["Admin", "Read", "Write", "List"]
        (self.folder / "users.json").write_text(json.dumps({"identities": [user]}))
        options = {"ip": "127.0.0.1", "dir": self.folder, "s3.config": "users.json"}
        options |= {"master.telemetry": "false", "master.volumeSizeLimitMB": 64, "volume.max": 100}
        for part in ("master", "volume", "filer", "s3"):
            options |= {f"{part}.port": free_port(), f"{part}.port.grpc": free_port()}
        options |= {"s3.port": self.port, "s3.port.iceberg": 0}
        options |= {
            f"{part}.localSocket": f"{self._sockets.name}/{part}" for part in ("filer", "s3")
        }
        command = [WEED, "server", "-s3", *(f"-{name}={value}" for name, value in options.items())]
        log = self.folder / "weed.log"
        with log.open("w") as output:
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=output, stderr=output)
        self.process.log = log
        try:
            wait_for(lambda: get(self.port, "/")[0], self.process)
            self.files = fs.S3FileSystem(
                access_key=KEY,
                secret_key=SECRET,
                region=self.environment["AWS_REGION"],
                endpoint_override=self.environment["AWS_ENDPOINT_URL"],
                allow_bucket_creation=True,
            )
            self.files.create_dir(BUCKET)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self._sockets.cleanup()
