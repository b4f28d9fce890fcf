"""What earlier builds stored stays readable, and what later ones store is refused."""

import json
import shutil

import pytest

from node import Node, bulk_body, run_program
from stored_data import DELETED, FOLDER, NODE_ID, TOTAL, document

KEPT = [document(n) for n in range(TOTAL) if n != DELETED]


@pytest.fixture(params=["format-1"])
def stopped(request, tmp_path):
    shutil.copytree(FOLDER / request.param, tmp_path / "data")
    return Node(tmp_path, *NODE_ID)


@pytest.mark.parametrize("is_rebuilt", [False, True])
def test_kept_data_is_read_and_written_to(stopped, is_rebuilt):
    assert "and 1 segments are sound" in run_program("verify", "--data-dir", stopped.data).stdout
    if is_rebuilt:
        (stopped.data / "indexes/logs/index.json").unlink()
        assert run_program("repair", "--data-dir", stopped.data).returncode == 0
    with stopped as node:
        assert node.sources("current", size=1000, sort=["@timestamp"]) == KEPT
        assert node.sources("logs", query={"ids": {"values": ["own-id"]}}) == [document(0)]
        assert node.sources("logs", query={"match_phrase": {"message": "took 300 ms in ZÜRICH"}}) == [document(100)]
        assert node.sources("logs", query={"match": {"message": "9e3779b1"}}) == [document(1)]
        assert node.term_counts("logs", "level") == {"info": 104, "warn": 102, "error": 103}
        node.ingest("logs", [document(TOTAL)])
        node.post("/logs/_flush")
        assert node.count("logs") == len(KEPT) + 1


def test_an_index_json_of_a_later_format_is_refused_by_name_and_left_alone(stopped):
    path = stopped.data / "indexes/logs/index.json"
    later = json.loads(path.read_text()) | {"format_version": 99}
    del later["checksum"]
    path.write_text(json.dumps(later))
    complaint = "logs/index.json: it has format version 99"
    with stopped as node:
        assert complaint in node.request("GET", "/logs/_count").body.decode()
        assert complaint in node.request("POST", "/_bulk", bulk_body("logs", [{}])).body.decode()
    for command in ["verify", "gc", "repair"]:
        assert complaint in run_program(command, "--data-dir", stopped.data).stderr
    assert json.loads(path.read_text()) == later


def test_a_split_of_a_later_format_is_refused_by_name(stopped):
    for path in stopped.split_files():
        data = bytearray(path.read_bytes())
        data[-12] = 99
        path.write_bytes(data)
    with stopped as node:
        reason = node.request("GET", "/logs/_search").json["error"]["reason"]
    assert ".split" in reason and "format version 99" in reason
