import os
import socket

import pytest

from cluster import Cluster
from node import Node
from services import run_minio, run_moto


@pytest.fixture(scope="session", autouse=True)
def sealed_environment():
    """Keeps every process off the user's AWS account, the instance metadata service and any proxy."""
    with pytest.MonkeyPatch.context() as patch, socket.socket() as deaf:
        for name in list(os.environ):
            if name.startswith("AWS_") or name.lower().endswith("_proxy"):
                patch.delenv(name)
        deaf.bind(("127.0.0.1", 0))
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_CONFIG_FILE", os.devnull)
        patch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
        yield


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    with run_minio(tmp_path_factory.mktemp("minio")) as service:
        yield service


@pytest.fixture(scope="session")
def moto(tmp_path_factory):
    with run_moto(tmp_path_factory.mktemp("moto")) as service:
        yield service


@pytest.fixture
def node(tmp_path):
    with Node(tmp_path) as running:
        yield running


def pytest_generate_tests(metafunc):
    if "shared_node" in metafunc.fixturenames and getattr(metafunc.module, "ALSO_IN_A_CLUSTER", False):
        metafunc.parametrize("shared_node", ["alone", "cluster"], indirect=True, scope="module")


@pytest.fixture(scope="module")
def shared_node(request, tmp_path_factory):
    """One node for all the tests of a file. With ALSO_IN_A_CLUSTER they run again on three, which take turns."""
    home = tmp_path_factory.mktemp("node")
    with Cluster(home) if getattr(request, "param", None) == "cluster" else Node(home) as running:
        yield running
