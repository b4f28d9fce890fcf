"""Three nodes on MinIO, with the default lease, under steady writes and searches while one of them fails."""

import json
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from http.client import HTTPException
from itertools import count, pairwise
from urllib.parse import urlsplit

import pytest

from cluster import Cluster, Wire
from node import bulk_body, eventually


class Ledger:
    """Writes to each node and searches from each, and holds every answer against the fate of each batch."""

    def __init__(self, *clusters):
        self.nodes = [node for cluster in clusters for node in cluster]
        self.peers = {node: cluster for cluster in clusters for node in cluster}
        self.acknowledged = {}  # Each batch's node.
        self.doubtful, self.failures = set(), []
        self.answers = {node: [] for node in self.nodes}  # When each was given.
        self.numbers, self.stopping = count(), threading.Event()
        self.only_when_ready = False

    def __enter__(self):
        self.nodes[0].request("PUT", "/logs")
        eventually(lambda: all(node.request("HEAD", "/logs").status == 200 for node in self.nodes))
        self.pool = ThreadPoolExecutor(2 * len(self.nodes))
        self.loops = [
            self.pool.submit(self.repeat, step, node) for node in self.nodes for step in (self.write, self.look)
        ]
        self.await_progress()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        for loop in self.loops:
            loop.result()

    def repeat(self, step, node):
        for _ in range(5000):
            if self.stopping.wait(0.05):
                return
            if not self.only_when_ready or (self.send(node, "GET", "/health/readyz") or [0])[0] == 200:
                step(node)

    def send(self, node, *request):
        try:
            reply = node.request(*request)
        except (OSError, HTTPException):
            return None
        return reply.status, reply.body

    def write(self, node):
        batch = next(self.numbers)
        self.doubtful.add(batch)
        reply = self.send(node, "POST", "/_bulk?refresh=true", bulk_body("logs", [{"batch": batch}] * 3))
        if reply and reply[0] == 200 and not json.loads(reply[1])["errors"]:
            self.acknowledged[batch] = node
        else:
            self.failures.append(reply)

    def look(self, node):
        """An answer may be refused, but one that is given must be whole."""
        due = [batch for batch, taker in self.acknowledged.copy().items() if taker in self.peers[node].nodes]
        body = {"size": 3, "aggs": {"batches": {"terms": {"field": "batch", "size": 60_000}}}}
        reply = self.send(node, "POST", "/logs/_search", body)
        if not reply or reply[0] != 200:
            self.failures.append(reply)
            return False
        buckets = json.loads(reply[1])["aggregations"]["batches"]["buckets"]
        found = {bucket["key"]: bucket["doc_count"] for bucket in buckets}
        assert set(found.values()) <= {3}, f"{node.id} found a batch in part, or twice"
        assert not set(due) - set(found), f"{node.id} omitted a batch"
        assert set(found) <= self.doubtful
        self.answers[node].append(time.monotonic())
        return True

    def await_progress(self, nodes=None):
        """Until each of the nodes has taken more batches and given more answers."""

        def progress(node):
            for loop in self.loops:
                assert not loop.done(), loop.result()
            return list(self.acknowledged.values()).count(node), len(self.answers[node])

        for node in nodes or self.nodes:
            before = progress(node)
            eventually(lambda: all(now >= then + 5 for now, then in zip(progress(node), before)))

    def settle(self):
        """Every node comes to hold each acknowledged batch once, in published splits too."""
        for node in self.nodes:
            eventually(lambda: node.request("POST", "/logs/_flush").status == 200)
        for node in self.nodes:
            eventually(lambda: set(self.acknowledged) <= set(node.term_counts("logs", "batch")))
            assert self.look(node)


@pytest.fixture
def unstarted(minio, tmp_path):
    return Cluster(tmp_path, f"s3://{minio.new_bucket()}", environment=minio.environment)


@contextmanager
def under_load(*clusters):
    with ExitStack() as stack:
        for cluster in clusters:
            stack.enter_context(cluster)
        with Ledger(*clusters) as ledger:
            yield ledger
        ledger.settle()


def check_silence(ledger, nodes, record_property):
    """None of the nodes may have gone 15 seconds without giving a whole answer."""
    seconds = max(later - earlier for node in nodes for earlier, later in pairwise(ledger.answers[node]))
    record_property("longest silence", round(seconds, 2))
    assert seconds < 15


def pick(cluster, is_home):
    [home] = cluster.runner_of("homes", "logs")
    victim = home if is_home else next(node for node in cluster if node is not home)
    return victim, [node for node in cluster if node is not victim]


def await_takeover(survivors):
    eventually(lambda: any("shard taken over" in node.log() for node in survivors))


@pytest.mark.parametrize("is_home", [True, False], ids=["home", "other"])
def test_a_node_is_killed_and_its_disk_wiped(unstarted, is_home, record_property):
    with under_load(unstarted) as ledger:
        victim, survivors = pick(unstarted, is_home)
        victim.kill()
        victim.wipe()
        await_takeover(survivors)
        ledger.await_progress(survivors)
        assert all("node lost" in node.log() for node in survivors)
        assert not is_home or any(
            f"index moved here index=logs from={victim.id[0]}" in node.log() for node in survivors
        )
        victim.start()
        ledger.await_progress()
        check_silence(ledger, survivors, record_property)


def test_a_node_is_frozen_past_its_lease(unstarted, record_property):
    with under_load(unstarted) as ledger:
        victim, survivors = pick(unstarted, is_home=True)
        victim.process.send_signal(signal.SIGSTOP)
        try:
            await_takeover(survivors)
            ledger.await_progress(survivors)
        finally:
            victim.process.send_signal(signal.SIGCONT)
        unstarted.await_whole()
        ledger.await_progress()
        check_silence(ledger, survivors, record_property)


def test_the_nodes_cannot_reach_each_other(unstarted, record_property):
    with ExitStack() as stack:
        wires = [stack.enter_context(Wire(node.cluster_port)) for node in unstarted]
        for node, wire in zip(unstarted, wires):
            node.options += ("--cluster-advertise", f"127.0.0.1:{wire.port}")
        with under_load(unstarted) as ledger:
            for wire in wires:
                wire.whole.clear()
            eventually(lambda: all(list(node.states().values()).count("unreachable") == 2 for node in unstarted))
            ledger.await_progress()
            for wire in wires:
                wire.whole.set()
            unstarted.await_whole()
            ledger.await_progress()
            check_silence(ledger, unstarted, record_property)


def test_a_node_cannot_reach_the_store(unstarted, minio, record_property):
    with ExitStack() as stack:
        wires = {node: stack.enter_context(Wire(urlsplit(minio.url).port)) for node in unstarted}
        for node, wire in wires.items():
            node.environment["AWS_ENDPOINT_URL"] = f"http://127.0.0.1:{wire.port}"
        with under_load(unstarted) as ledger:
            victim, survivors = pick(unstarted, is_home=True)
            wires[victim].whole.clear()
            try:
                await_takeover(survivors)
                assert not victim.is_ready() and survivors[0].states()[victim.id] == "cut_off"
                ledger.await_progress(survivors)
            finally:
                wires[victim].whole.set()
            unstarted.await_whole()
            ledger.await_progress()
            check_silence(ledger, survivors, record_property)


def test_a_node_regains_the_store_but_not_its_peers(minio, tmp_path):
    cluster = Cluster(tmp_path, f"s3://{minio.new_bucket()}", names="ab", environment=minio.environment)
    stayer, victim = cluster
    with ExitStack() as stack:
        wires = [stack.enter_context(Wire(node.cluster_port)) for node in cluster]
        for node, wire in zip(cluster, wires):
            node.options += ("--cluster-advertise", f"127.0.0.1:{wire.port}")
        store = stack.enter_context(Wire(urlsplit(minio.url).port))
        victim.environment["AWS_ENDPOINT_URL"] = f"http://127.0.0.1:{store.port}"
        stack.enter_context(cluster)
        stayer.ingest("logs", [{}])
        for wire in [*wires, store]:
            wire.whole.clear()
        eventually(lambda: victim.id not in stayer.states())
        assert stayer.count("logs") == 1
        store.whole.set()
        body = bulk_body("logs", [{}])
        eventually(lambda: victim.request("POST", "/_bulk", body).json.get("errors") is False)
        assert stayer.count("logs") == 2


def test_a_rolling_restart_fails_no_request_to_a_ready_node(unstarted):
    for node in unstarted:
        del node.environment["MILLRACE_DRAIN_DELAY"]
    with under_load(unstarted) as ledger:
        ledger.only_when_ready = True
        ledger.await_progress()
        for node in unstarted:
            node.stop()
            node.start()
            ledger.await_progress([node])
        assert "node left" in unstarted.log() and "node lost" not in unstarted.log()
    assert ledger.failures == []


def test_two_clusters_share_a_bucket(minio, tmp_path):
    storage, settings = f"s3://{minio.new_bucket()}", minio.environment | {"MILLRACE_PUBLISH_INTERVAL": "300ms"}
    old, new = (
        Cluster(tmp_path, storage, "--cluster-id", id, names=names, environment=settings)
        for id, names in [("old", "ab"), ("new", "cd")]
    )
    with under_load(old, new) as ledger:
        for _ in range(3):
            ledger.await_progress()
        assert [set(cluster.nodes[0].states()) for cluster in (old, new)] == [{"a", "b"}, {"c", "d"}]
    assert ledger.failures == []
    assert "shard taken over" not in old.log() + new.log()
