"""kill -9 and SIGTERM under load. MILLRACE_SEED chooses the moments, and MILLRACE_CRASHES says how many there are."""

import http.client
import os
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest

from node import Node, bulk_body

SEED = int(os.environ.get("MILLRACE_SEED", 1))
CRASHES = int(os.environ.get("MILLRACE_CRASHES", 12))
INDEXES = ["left", "right"]
WRITERS = 3
MOST_BULKS_PER_WRITER = 100_000


class Ledger:
    """How many documents each bulk sent to each index, and which bulks must be there."""

    def __init__(self):
        self.sent = {}
        self.owed = set()

    def write_until_killed(self, node, writer, rng):
        with suppress(OSError, http.client.HTTPException):
            for turn in range(MOST_BULKS_PER_WRITER):
                bulk = f"{writer}-{turn}"
                self.sent[bulk] = rng.choice([1, 20, 400])
                documents = [
                    {
                        "bulk": bulk,
                        "line": line,
                        "key": f"{bulk}-{line}",
                        "message": f"line {line} took {rng.random()} ms",
                    }
                    for line in range(self.sent[bulk])
                ]
                assert not node.post("/_bulk", b"".join(bulk_body(index, documents) for index in INDEXES))["errors"]
                self.owed.update((index, bulk) for index in INDEXES)
                if rng.random() < 0.1:
                    node.post(f"/{rng.choice(INDEXES)}/_flush")
            pytest.fail("the load ended before the node did")

    def read_until_killed(self, node):
        """Through publishes and merges, a count never falls and never passes what was sent."""
        with suppress(OSError, http.client.HTTPException):
            counts = [0]
            for _ in range(MOST_BULKS_PER_WRITER):
                counts.append(node.count(INDEXES[0], {"range": {"line": {"gte": 0}}}))
                assert counts[-2] <= counts[-1] <= sum(self.sent.copy().values())
                time.sleep(0.005)

    @contextmanager
    def load(self, node, name, rng):
        with ThreadPoolExecutor(WRITERS + 1) as pool:
            clients = [pool.submit(self.read_until_killed, node)]
            for writer in range(WRITERS):
                clients.append(
                    pool.submit(self.write_until_killed, node, f"{name}-{writer}", random.Random(rng.random()))
                )
            time.sleep(rng.uniform(0.01, 0.6))
            try:
                yield
            finally:
                node.kill()
        for client in clients:
            client.result()

    def audit(self, node):
        for index in INDEXES:
            found = node.term_counts(index, "bulk")
            owed = {bulk: self.sent[bulk] for owner, bulk in self.owed if owner == index}
            assert {bulk: found.get(bulk) for bulk in owed} == owed, "acknowledged documents were lost or doubled"
            assert all(count <= self.sent[bulk] for bulk, count in found.items())
            assert node.term_counts(index, "key", min_doc_count=2) == {}


@pytest.fixture(params=["folder", "bucket"])
def node(request, tmp_path):
    options, environment = [], {}
    if request.param == "bucket":
        minio = request.getfixturevalue("minio")
        options, environment = ["--storage", f"s3://{minio.new_bucket()}"], minio.environment
    with Node(tmp_path, *options, environment=environment) as running:
        for index in INDEXES:
            running.ingest(index, [{}])
        yield running


def test_each_acknowledged_document_is_there_exactly_once_after_kill_9(node):
    print(f"replay with MILLRACE_SEED={SEED}")
    rng, ledger = random.Random(SEED), Ledger()
    for crash in range(CRASHES):
        with ledger.load(node, crash, rng):
            node.kill()
        if rng.random() < 0.5:  # Once more, while it recovers.
            node.launch()
            time.sleep(rng.uniform(0, 0.05))
            node.kill()
        node.start()
        ledger.audit(node)
    assert ledger.owed
    node.stop()
    ledger.audit(node.start())


def test_sigterm_under_load_keeps_what_was_acknowledged_and_leaves_nothing_to_replay(node):
    rng, ledger = random.Random(SEED), Ledger()
    for stop in range(CRASHES // 3):
        with ledger.load(node, stop, rng):
            node.stop()
        ledger.audit(node.start())
    assert ledger.owed
    assert "not drained" not in node.log() and "taken over" not in node.log()
