"""kill -9 under load. MILLRACE_SEED chooses the moments, and MILLRACE_CRASHES says how many there are."""

import http.client
import os
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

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
                    {"bulk": bulk, "key": f"{bulk}-{line}", "message": f"line {line} took {rng.random()} ms"}
                    for line in range(self.sent[bulk])
                ]
                assert not node.post("/_bulk", b"".join(bulk_body(index, documents) for index in INDEXES))["errors"]
                self.owed.update((index, bulk) for index in INDEXES)
                if rng.random() < 0.1:
                    node.post(f"/{rng.choice(INDEXES)}/_flush")
            pytest.fail("the load ended before the kill")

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
        yield running


def test_each_acknowledged_document_is_there_exactly_once_after_kill_9(node):
    print(f"replay with MILLRACE_SEED={SEED}")
    rng, ledger = random.Random(SEED), Ledger()
    for index in INDEXES:
        node.ingest(index, [{}])
    for crash in range(CRASHES):
        with ThreadPoolExecutor(WRITERS) as pool:
            writers = [
                pool.submit(ledger.write_until_killed, node, f"{crash}-{writer}", random.Random(rng.random()))
                for writer in range(WRITERS)
            ]
            time.sleep(rng.uniform(0.01, 0.6))
            node.kill()
        for writer in writers:
            writer.result()
        if rng.random() < 0.5:  # Once more, while it recovers.
            node.launch()
            time.sleep(rng.uniform(0, 0.05))
            node.kill()
        node.start()
        ledger.audit(node)
    assert ledger.owed
    node.stop()
    ledger.audit(node.start())
