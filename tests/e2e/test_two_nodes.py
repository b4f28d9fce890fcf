"""Two nodes that share nothing but their storage."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from node import Node, bulk_body, eventually


@pytest.fixture(params=["folder", "bucket"])
def pair(request, tmp_path):
    uri, environment = f"file://{tmp_path}/shared", {}
    if request.param == "bucket":
        minio = request.getfixturevalue("minio")
        uri, environment = f"s3://{minio.new_bucket()}", minio.environment
    one, two = (Node(tmp_path / name, "--storage", uri, environment=environment) for name in ["one", "two"])
    with one, two:
        yield one, two


def keys(node):
    return node.term_counts("logs", "key")


def test_neither_overwrites_the_other_and_a_frozen_one_acknowledges_nothing_that_is_lost(pair):
    def write(node, name):
        for turn in range(15):
            node.ingest("logs", [{"key": f"{name}{turn}"}], refresh=False)
            node.post("/logs/_flush")

    one, two = pair
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(write, pair, "ab"))
    expected = {f"{name}{turn}": 1 for name in "ab" for turn in range(15)}
    eventually(lambda: keys(one) == keys(two) == expected)

    one.ingest("logs", [{"key": "unpublished"}], refresh=False)
    one.process.send_signal(signal.SIGSTOP)
    expected["unpublished"] = 1
    eventually(lambda: keys(two) == expected)
    assert "shard taken over" in two.log()

    with one.connect() as connection:  # The request is waiting when it wakes.
        connection.request("POST", "/_bulk", bulk_body("logs", [{"key": "woken"}]))
        one.process.send_signal(signal.SIGCONT)
        reply = json.load(connection.getresponse())
    status = reply["items"][0]["create"]["status"] if "items" in reply else reply["status"]
    assert status in (201, 500, 503)  # It may hear of the takeover before it hears that its write met the seal.
    expected |= {"woken": 1} if status == 201 else {}
    one.ingest("logs", [{"key": "last"}], refresh=False)
    one.stop()
    eventually(lambda: keys(two) == expected | {"last": 1})
