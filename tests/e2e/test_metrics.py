import re

import pytest
from prometheus_client.parser import text_string_to_metric_families

from node import ROOT, Node, bulk_body, eventually


def samples_of(node):
    families = list(text_string_to_metric_families(node.request("GET", "/metrics").body.decode()))
    assert len({family.name for family in families}) == len(families)
    return [sample for family in families for sample in family.samples]


def value(node, name, **labels):
    return sum(one.value for one in samples_of(node) if one.name == name and labels.items() <= one.labels.items())


@pytest.fixture
def node(tmp_path):
    with Node(tmp_path, environment={"MILLRACE_PUBLISH_INTERVAL": "1h"}) as running:
        yield running


def test_ingest_and_its_lag_are_counted(node):
    body = bulk_body("logs", [{"n": 1}, {"n": 2}, "{broken"])
    node.post("/_bulk?refresh=true", body)
    assert value(node, "millrace_received_bytes_total") == len(body)
    assert value(node, "millrace_acknowledged_documents_total", index="logs") == 2
    assert value(node, "millrace_rejected_documents_total") == 1
    assert value(node, "millrace_unpublished_documents", index="logs") == 2
    node.post("/logs/_flush")
    assert value(node, "millrace_unpublished_documents", index="logs") == 0
    assert value(node, "millrace_published_documents", index="logs") == 2


def test_searches_are_counted_by_index_and_requests_by_route(node):
    for index in ["a", "b"]:
        node.ingest(index, [{"n": 1}])
    for indexes in ["a", "a,b", "*", "absent"]:
        node.request("GET", f"/{indexes}/_count")
    assert [value(node, "millrace_searches_total", index=index) for index in ["a", "b", "absent"]] == [3, 2, 0]
    for status, count in [("200", 3), ("404", 1)]:
        eventually(lambda: value(node, "millrace_http_requests_total", route="/{index}/_count", status=status) == count)
    node.request("GET", '/a/"made%0Aup/path')
    assert not any("made" in str(sample.labels) for sample in samples_of(node))


def test_a_cold_search_reads_storage_and_a_warm_one_the_caches(node):
    def counts():
        reads = value(node, "millrace_storage_requests_total", operation="read")
        return [reads, *(value(node, f"millrace_cache_{kind}_total", cache="pages") for kind in ["misses", "hits"])]

    node.ingest("logs", [{"message": f"line {n * n:x}"} for n in range(20_000)])
    node.post("/logs/_flush")
    assert value(node, "millrace_storage_bytes_total", operation="put") > node.split_files()[0].stat().st_size
    node.stop()
    node.start()
    start = counts()
    node.hits("logs", query={"match": {"message": "ffe001"}})
    cold = counts()
    node.hits("logs", query={"match": {"message": "ffe001"}})
    warm = counts()
    assert cold[0] > start[0] and cold[1] > start[1]
    assert warm[:2] == cold[:2] and warm[2] > cold[2]
    assert value(node, "millrace_cache_misses_total", cache="footers") >= 1
    assert value(node, "millrace_cache_bytes", cache="pages") > 0
    assert value(node, "millrace_storage_failures_total") == 0


def test_a_buckets_disk_cache_is_counted(minio, tmp_path):
    options = ["--storage", f"s3://{minio.new_bucket()}"]
    with Node(tmp_path, *options, environment=minio.environment) as node:
        node.ingest("logs", [{"message": f"line {n * n:x}"} for n in range(20_000)])
        node.post("/logs/_flush")
        assert value(node, "millrace_cache_bytes", cache="disk") > 0
        assert node.hits("logs", query={"match": {"message": "ffe001"}})
        assert value(node, "millrace_cache_hits_total", cache="disk") > 0
        assert value(node, "millrace_cache_misses_total", cache="disk") == 0
        node.stop()
        node.start()
        assert node.hits("logs", query={"match": {"message": "ffe001"}})
        assert value(node, "millrace_cache_misses_total", cache="disk") > 0


def test_merges_are_counted(node):
    for n in range(12):
        node.post("/api/v1/logs/ingest?commit=force", {"n": n})
    eventually(lambda: value(node, "millrace_merges_total", index="logs", outcome="published") >= 1)


def test_the_docs_list_just_the_metrics_that_there_are():
    code = "".join(file.read_text() for folder in ["src", "actors"] for file in (ROOT / folder).rglob("*.[ch]pp"))
    declared = set(re.findall(r'Metric \w+\{\s*"(\w+)"', code))
    assert declared == set(re.findall(r"`((?:millrace|process)_\w+)`", (ROOT / "docs/metrics.md").read_text()))
