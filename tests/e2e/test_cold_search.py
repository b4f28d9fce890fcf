"""What a search asks of a bucket when the node has none of the splits at hand."""

import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from corpora import app
from engines import Millrace
from node import PATIENCE_SECONDS, Node, eventually
from proxy import Proxy
from queries import standard

DOCUMENTS = list(app.documents(40_000, 1))
QUESTIONS = {name: make() for name, make in standard(app.ROLES, DOCUMENTS, random.Random(1)).items()}
SMALL_INDEXES = 41
BY_LEVEL = {"size": 0, "aggs": {"it": {"terms": {"field": "level"}}}}


def node_on(bucket, home, environment):
    return Node(home, "--storage", f"s3://{bucket}", "--node-id", "only", environment=environment)


@pytest.fixture(scope="module")
def bucket(minio, tmp_path_factory):
    name = minio.new_bucket()
    with node_on(name, tmp_path_factory.mktemp("writer"), minio.environment) as node:
        node.ingest("logs", DOCUMENTS, refresh=False)
        for number in range(SMALL_INDEXES):
            node.ingest(f"small-{number}", DOCUMENTS[:10], refresh=False)
        node.post("/_all/_flush")
        node.stop()
    return name


class SplitReads(list):
    """Lists the reads of splits, and lets `hold` delay each."""

    def hold(self, read):
        pass

    def __call__(self, exchange):
        if exchange.method == "GET" and exchange.path.endswith(".split"):
            self.append(read := (exchange.path, exchange.headers["range"]))
            self.hold(read)
        return exchange.forward()

    def distinct_bytes(self):
        ends = (text.removeprefix("bytes=").split("-") for _, text in set(self))
        return sum(int(last) + 1 - int(first) for first, last in ends)


@pytest.fixture
def cold(minio, bucket, tmp_path):
    @contextmanager
    def start(**settings):
        environment = {f"MILLRACE_{name.upper()}": value for name, value in settings.items()}
        with Proxy(minio, reads := SplitReads()) as proxy:
            with node_on(bucket, tmp_path, proxy.environment | environment) as node:
                yield node, reads
                node.stop()

    return start


def search(node, body, index="logs"):
    """Gives the answer, and what it took."""
    reply = node.post(f"/{index}/_search", body | {"profile": True})
    return (reply["hits"], reply.get("aggregations")), reply["profile"]["storage"]


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_count_or_aggregation_waits_three_times_at_most_and_hits_once_more(cold, question):
    body = Millrace.body(QUESTIONS[question])
    with cold() as (node, reads):
        answer, took = search(node, body)
        assert 2 <= took["rounds"] <= (4 if body["size"] else 3)
        assert (took["reads"], took["bytes"]) == (len(set(reads)), reads.distinct_bytes())
        warm_answer, took = search(node, body)
        assert warm_answer == answer
        assert (took["reads"], took["rounds"]) == (0, 0) and took["cache_hits"] > 0


def test_the_largest_of_a_few_matches_take_no_second_guess(minio, tmp_path):
    """The index has many more blocks than hits are wanted, and those with the largest values hold no match."""
    rng, bucket = random.Random(1), minio.new_bucket()
    documents = [f'{{"k":"{"common" if n % 999 else "rare"}","n":{rng.randrange(10**9)}}}' for n in range(500_000)]
    with node_on(bucket, tmp_path, minio.environment) as node:
        node.ingest("logs", documents, refresh=False)
        node.post("/logs/_flush")
        node.stop()
    with node_on(bucket, tmp_path, minio.environment) as node:
        body = {"query": {"term": {"k": "rare"}}, "size": 10, "sort": [{"n": "desc"}], "track_total_hits": False}
        assert search(node, body)[1]["search_rounds"] <= 3


def test_a_fan_out_reads_from_all_its_indexes_before_any_has_answered(cold):
    all_asked = threading.Event()
    with cold() as (node, reads):
        reads.hold = lambda _: all_asked.wait(PATIENCE_SECONDS)
        with ThreadPoolExecutor() as pool:
            together = pool.submit(search, node, BY_LEVEL, "small-*")
            try:
                eventually(lambda: len({path for path, _ in reads}) == SMALL_INDEXES)
            finally:
                all_asked.set()
        (hits, _), took = together.result()
        assert hits["total"]["value"] == 10 * SMALL_INDEXES
    with cold() as (node, _):
        assert took["rounds"] == search(node, BY_LEVEL, "small-0")[1]["rounds"]


def test_a_multi_search_leaves_a_quarter_of_the_permits_to_others(cold):
    released = threading.Event()
    lines = "".join(f'{{"index": "small-{number}"}}\n{json.dumps(BY_LEVEL)}\n' for number in range(8))
    with cold(max_concurrent_searches="4") as (node, reads), ThreadPoolExecutor() as pool:
        reads.hold = lambda read: "/logs/" in read[0] or released.wait(PATIENCE_SECONDS)
        stalled = pool.submit(node.post, "/_msearch", lines.encode())
        eventually(lambda: len(set(reads)) >= 3)
        reply = node.post("/logs/_search", BY_LEVEL | {"timeout": "12s"})
        released.set()
        assert not reply["timed_out"]
        assert [response["status"] for response in stalled.result()["responses"]] == [200] * 8


def test_searches_at_the_same_time_share_their_reads(cold):
    with cold() as (node, _):
        answer, alone = search(node, BY_LEVEL)
    with cold() as (node, _), ThreadPoolExecutor(8) as pool:
        outcomes = list(pool.map(search, [node] * 8, [BY_LEVEL] * 8))
        assert [each for each, _ in outcomes] == [answer] * 8
        assert sum(took["bytes"] for _, took in outcomes) == alone["bytes"]


@pytest.mark.parametrize(("cache_disk", "is_kept"), [("1GiB", True), ("256KiB", False), ("0", False)])
def test_the_disk_keeps_what_memory_cannot_within_its_own_limit(cold, cache_disk, is_kept):
    body = {"size": 500, "sort": ["trace_id"]}
    with cold(cache_memory="1KiB", cache_disk=cache_disk) as (node, _):
        answer, _ = search(node, body)
        again, took = search(node, body)
        assert again == answer
        assert (took["reads"] == 0) == is_kept
        used = sum(path.stat().st_size for path in Path(node.data, ".millrace-scratch").iterdir())
        assert (used > 256 << 10) == is_kept


def test_a_read_that_stalls_is_overtaken_by_its_copy(cold):
    answered = threading.Event()
    with cold() as (node, reads):
        reads.hold = lambda _: len(reads) > 1 or answered.wait(PATIENCE_SECONDS)
        # Without a copy, the read would be given up and sent again only after 15 seconds.
        reply = node.post("/small-0/_search", BY_LEVEL | {"timeout": "12s"})
        answered.set()
        assert (reply["timed_out"], reply["hits"]["total"]["value"]) == (False, 10)
        assert reads[0] == reads[1]


def test_a_node_searches_the_splits_that_it_wrote_without_reading_them_back(minio, tmp_path):
    with node_on(minio.new_bucket(), tmp_path, minio.environment) as node:
        node.ingest("logs", DOCUMENTS[:1000])
        node.post("/logs/_flush")
        profile = node.post("/api/v1/logs/search", {"query": "timeout", "profile": True})["profile"]["storage"]
        assert profile["reads"] == 0 and profile["cache_hits"] > 0
