"""A node keeps to its budget: a heavy search fails alone, and what a burst took is given back."""

import os
import re
from pathlib import Path

import pytest

from node import Node, bulk_body, eventually, run_program

pytestmark = pytest.mark.skipif("MILLRACE_SANITIZED" in os.environ, reason="the heap is not counted under a sanitizer")


def resident_bytes(node, measure="RssAnon"):
    return int(re.search(rf"{measure}:\s*(\d+)", Path(f"/proc/{node.process.pid}/status").read_text())[1]) << 10


@pytest.fixture
def small_node(tmp_path):
    with Node(tmp_path, "--memory", "128MiB") as node:
        yield node


def test_a_search_whose_buckets_would_not_fit_fails_alone(small_node):
    small_node.ingest("logs", [{"n": n, "m": n * 7} for n in range(100_000)])
    small_node.post("/logs/_flush")
    light = {"terms": {"field": "n"}, "aggs": {"inner": {"terms": {"field": "m"}}}}
    reply = small_node.request("POST", "/logs/_search", {"aggs": {f"copy{n}": light for n in range(100)}})
    assert reply.status == 400 and b"[memory]" in reply.body
    assert len(small_node.aggregate("logs", light)["buckets"]) == 10


def test_a_search_whose_hits_would_not_fit_fails_alone(small_node):
    for _ in range(30):
        small_node.ingest("logs", [{"text": "lorem ipsum " * 10_000}] * 50, refresh=False)
    small_node.post("/logs/_flush")
    reply = small_node.request("POST", "/logs/_search", {"size": 1500})
    assert reply.status in (400, 503) and b"[memory]" in reply.body
    assert len(small_node.hits("logs", size=10)) == 10


def test_a_bulk_whose_keys_would_not_fit_is_refused_and_stores_only_what_it_acknowledges(small_node):
    small_node.ingest("logs", [{"n": 1}])
    wide = [{f"key{number}-{n}": 1 for n in range(100_000)} for number in range(5)]
    reply = small_node.request("POST", "/_bulk", bulk_body("logs", wide))
    assert b"503" in reply.body and b"[memory]" in reply.body  # Its parts are parsed apart, so one may still fit.
    small_node.ingest("logs", [{"n": 2}])
    assert small_node.count("logs") == 2 + reply.body.count(b'"status":201')


def test_an_idle_node_gives_back_what_a_burst_took(node):
    before = resident_bytes(node)
    node.ingest("logs", [{"text": "lorem ipsum " * 1_000}] * 5_000)
    node.post("/logs/_flush")
    taken = resident_bytes(node, "VmHWM") - before
    assert taken > 100 << 20
    eventually(lambda: resident_bytes(node) < before + taken / 3)


def test_a_budget_that_no_node_fits_in_is_refused(tmp_path):
    result = run_program("run", "--data-dir", tmp_path, "--listen", "127.0.0.1:0", "--memory", "1MiB")
    assert result.returncode != 0 and "at least 128MiB" in result.stderr
