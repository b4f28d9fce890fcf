"""Stand-ins for AWS on loopback: MinIO, which checks signatures, and moto, which also has SQS, SNS and STS."""

import os
import subprocess
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path

import boto3
import pytest

from node import PATIENCE_SECONDS, eventually, free_port

TOOLS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "millrace-tools"
KEYS = {"AWS_ACCESS_KEY_ID": "testkey", "AWS_SECRET_ACCESS_KEY": "testsecret123", "AWS_DEFAULT_REGION": "us-east-1"}
BUCKET_NUMBERS = count(1)


@dataclass(frozen=True)
class Service:
    url: str

    @property
    def environment(self):
        """What points a node at it."""
        return KEYS | {"AWS_ENDPOINT_URL": self.url}

    @cache
    def client(self, api):
        session = boto3.Session(
            KEYS["AWS_ACCESS_KEY_ID"], KEYS["AWS_SECRET_ACCESS_KEY"], region_name=KEYS["AWS_DEFAULT_REGION"]
        )
        return session.client(api, endpoint_url=self.url)

    def new_bucket(self):
        name = f"bucket-{next(BUCKET_NUMBERS)}"
        self.client("s3").create_bucket(Bucket=name)
        return name

    def keys(self, bucket):
        pages = self.client("s3").get_paginator("list_objects_v2").paginate(Bucket=bucket)
        return [entry["Key"] for page in pages for entry in page.get("Contents", [])]


def installed(program):
    if not (TOOLS / program).exists():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"needs {Path(program).name}, which scripts/test installs with micromamba")
    return TOOLS / program


@contextmanager
def serving(command, environment, home, port, health_path):
    log_file = home / "log"

    def is_up():
        assert process.poll() is None, log_file.read_text()
        try:
            urllib.request.urlopen(f"http://127.0.0.1:{port}{health_path}", timeout=PATIENCE_SECONDS).close()
        except OSError:
            return False
        return True

    with log_file.open("wb") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | environment)
    try:
        eventually(is_up)
        yield Service(f"http://127.0.0.1:{port}")
    finally:
        process.kill()
        process.wait()


def run_minio(home):
    port = free_port()
    options = ["--address", f"127.0.0.1:{port}", "--certs-dir", home / "certificates", "--quiet"]
    environment = {
        "MINIO_ROOT_USER": KEYS["AWS_ACCESS_KEY_ID"],
        "MINIO_ROOT_PASSWORD": KEYS["AWS_SECRET_ACCESS_KEY"],
        "MINIO_BROWSER": "off",
        "MINIO_CALLHOME_ENABLE": "off",
        "MINIO_UPDATE": "off",
    }
    command = [installed("minio/bin/minio"), "server", *options, home / "objects"]
    return serving(command, environment, home, port, "/minio/health/cluster")


def run_moto(home):
    port = free_port()
    return serving([installed("moto/bin/moto_server"), "-H", "127.0.0.1", "-p", str(port)], {}, home, port, "/")
