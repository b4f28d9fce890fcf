"""Searches of the shapes that a dashboard sends for log lines, log volume and metrics."""

import json

import pytest

START = 1893456000000
WINDOW = {"range": {"@timestamp": {"format": "epoch_millis", "gte": START, "lte": START + 179_999}}}
MINUTES = {
    "date_histogram": {
        "field": "@timestamp",
        "fixed_interval": "1m",
        "min_doc_count": 0,
        "extended_bounds": {"min": START, "max": START + 179_999},
        "format": "epoch_millis",
    }
}


@pytest.fixture(scope="module")
def ask(shared_node):
    shared_node.ingest(
        "board",
        [
            {"@timestamp": "2030-01-01T00:00:10Z", "level": "error", "message": "disk full", "ms": 10},
            {"@timestamp": "2030-01-01T00:01:10Z", "message": "disk slow", "ms": 30},
            {"@timestamp": "2030-01-01T00:01:10Z", "level": "error", "message": "disk gone", "ms": 50},
            {"@timestamp": "2030-01-02T00:00:00Z", "level": "info", "message": "disk back"},
        ],
    )

    def send(**body):
        header = {"ignore_unavailable": True, "index": "board", "search_type": "query_then_fetch"}
        query = {"bool": {"filter": [WINDOW, {"query_string": {"analyze_wildcard": True, "query": "disk"}}]}}
        lines = f"{json.dumps(header)}\n{json.dumps({'query': query, 'size': 0, **body})}\n"
        [response] = shared_node.post("/_msearch?max_concurrent_shard_requests=5", lines.encode())["responses"]
        assert response["status"] == 200, response
        return response

    return send


def test_log_lines(ask):
    hits = ask(
        size=500,
        sort={"@timestamp": {"order": "desc", "unmapped_type": "boolean"}, "_doc": {"order": "desc"}},
        docvalue_fields=["@timestamp"],
        fields=[{"field": "@timestamp", "format": "strict_date_optional_time_nanos"}],
        script_fields={},
        highlight={"fields": {"*": {}}, "fragment_size": 2147483647, "pre_tags": ["<"], "post_tags": [">"]},
    )["hits"]["hits"]
    assert [hit["highlight"]["message"] for hit in hits] == [["<disk> gone"], ["<disk> slow"], ["<disk> full"]]
    assert hits[0]["fields"] == {"@timestamp": ["2030-01-01T00:01:10.000Z"]}


def test_log_volume(ask):
    levels = {"field": "level", "size": 500, "order": {"_count": "desc"}, "min_doc_count": 0, "missing": "unknown"}
    buckets = ask(aggs={"2": {"terms": levels, "aggs": {"3": MINUTES}}})["aggregations"]["2"]["buckets"]
    volume = [(level["key"], [minute["doc_count"] for minute in level["3"]["buckets"]]) for level in buckets]
    assert volume == [("error", [1, 1, 0]), ("unknown", [0, 1, 0]), ("info", [0, 0, 0])]


def test_metrics(ask):
    inner = {"1": {"avg": {"field": "ms"}}, "3": {"derivative": {"buckets_path": "1"}}}
    buckets = ask(aggs={"2": {**MINUTES, "aggs": inner}})["aggregations"]["2"]["buckets"]
    assert [bucket["key"] - START for bucket in buckets] == [0, 60_000, 120_000]
    assert [bucket.get("3") for bucket in buckets] == [None, {"value": 30}, {"value": None}]
