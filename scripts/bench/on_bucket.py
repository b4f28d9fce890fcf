"""Starts MinIO on loopback, and nodes that keep their indexes in it."""

from __future__ import annotations

import os
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from engines import Millrace, free_port

MINIO = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "millrace-tools/minio/bin/minio"
BUCKET, KEY, SECRET = "bench", "benchkey", "benchsecret123"


def answers(url: str) -> bool:
    try:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=60).close()
    except OSError:
        return False
    return True


@contextmanager
def running_minio(program: str, home: Path) -> Iterator[str]:
    """Gives the URL of a store that has one empty bucket."""
    address = f"127.0.0.1:{free_port()}"
    (home / "objects" / BUCKET).mkdir(parents=True)
    command = [program, "server", "--address", address, "--certs-dir", f"{home}/certificates", f"{home}/objects"]
    environment = {"MINIO_ROOT_USER": KEY, "MINIO_ROOT_PASSWORD": SECRET}
    environment |= dict.fromkeys(["MINIO_BROWSER", "MINIO_CALLHOME_ENABLE", "MINIO_UPDATE"], "off")
    with (home / "log").open("wb") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | environment)
    try:
        deadline = time.monotonic() + 60
        while not answers(f"http://{address}/minio/health/cluster"):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"MinIO did not start:\n{(home / 'log').read_text()[-2000:]}")
            time.sleep(0.05)
        yield f"http://{address}"
    finally:
        process.kill()
        process.wait()


class MillraceOnBucket(Millrace):
    """It sees none of the user's AWS settings."""

    def __init__(self, program: str, home: Path, store_url: str, prefix: str) -> None:
        super().__init__(program, home, [])
        self.storage = f"s3://{BUCKET}/{prefix}"
        self.environment = {
            "AWS_ENDPOINT_URL": store_url,
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        }

    def command(self) -> list[str]:
        return [*super().command(), "--storage", self.storage]
