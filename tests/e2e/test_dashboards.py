"""The `_msearch` requests that Grafana's Elasticsearch data source builds for log lines, log volume and metrics.

Their shapes follow pkg/tsdb/elasticsearch in Grafana's repository. It sorts keys, and passes on as strings most of the
numbers that its editor holds.
"""

import json

import pytest

ALSO_IN_A_CLUSTER = True
START = 1893456000000
END = START + 179_999
WINDOW = {"range": {"@timestamp": {"format": "epoch_millis", "gte": START, "lte": END}}}
MINUTES = {
    "date_histogram": {
        "field": "@timestamp",
        "fixed_interval": "60000ms",
        "min_doc_count": 0,
        "extended_bounds": {"min": START, "max": END},
        "format": "epoch_millis",
    }
}


def lucene(text):
    return {"query_string": {"analyze_wildcard": True, "query": text}}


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

    def send(text="disk", **body):
        header = {"ignore_unavailable": True, "index": "board,board-2030.01.01", "search_type": "query_then_fetch"}
        query = {"bool": {"filter": [WINDOW, lucene(text)] if text else WINDOW}}
        lines = "".join(
            f"{json.dumps(line, sort_keys=True)}\n" for line in [header, {"query": query, "size": 0} | body]
        )
        target = "/_msearch?max_concurrent_shard_requests=5&ignore_throttled=false"
        [response] = shared_node.post(target, lines.encode(), {"Content-Type": "application/x-ndjson"})["responses"]
        assert response["status"] == 200, response
        return response

    return send


def documents(order="desc"):
    return {
        "size": 500,
        "sort": {"@timestamp": {"order": order, "unmapped_type": "boolean"}, "_doc": {"order": order}},
        "docvalue_fields": ["@timestamp"],
        "script_fields": {},
        "fields": [{"field": "@timestamp", "format": "strict_date_optional_time_nanos"}],
    }


def logs(order="desc"):
    tags = {"pre_tags": ["@HIGHLIGHT@"], "post_tags": ["@/HIGHLIGHT@"]}
    return documents(order) | {
        "highlight": {"fields": {"*": {}}, "fragment_size": 2147483647, **tags},
        "aggs": {"1": MINUTES},
    }


def messages(response):
    return [hit["_source"]["message"] for hit in response["hits"]["hits"]]


def counts(histogram):
    return [bucket["doc_count"] for bucket in histogram["buckets"]]


def test_the_health_check(shared_node, ask):
    assert shared_node.request("GET", "/_cluster/health?wait_for_status=yellow").json["status"] == "green"
    assert "date" in shared_node.request("GET", "/board/_field_caps?fields=@timestamp").json["fields"]["@timestamp"]


def test_log_lines(ask):
    response = ask(**logs())
    assert messages(response) == ["disk gone", "disk slow", "disk full"]
    newest = response["hits"]["hits"][0]
    assert newest["highlight"] == {"message": ["@HIGHLIGHT@disk@/HIGHLIGHT@ gone"]}
    assert newest["fields"] == {"@timestamp": ["2030-01-01T00:01:10.000Z"]}
    assert counts(response["aggregations"]["1"]) == [1, 2, 0]


def test_the_lines_around_one_line(ask):
    middle = ask(**logs())["hits"]["hits"][1]["sort"]
    assert messages(ask("", **logs("asc"), search_after=middle)) == ["disk gone"]
    assert messages(ask("", **logs("desc"), search_after=middle)) == ["disk full"]


def test_raw_data_under_an_ad_hoc_filter(ask):
    assert messages(ask('disk AND -level:"error" AND ms:>10', **documents())) == ["disk slow"]


def test_log_volume(ask):
    levels = {"field": "level", "size": 500, "order": {"_count": "desc"}, "min_doc_count": 0, "missing": "unknown"}
    buckets = ask(aggs={"2": {"terms": levels, "aggs": {"3": MINUTES}}})["aggregations"]["2"]["buckets"]
    volume = [(level["key"], counts(level["3"])) for level in buckets]
    assert volume == [("error", [1, 1, 0]), ("unknown", [0, 1, 0]), ("info", [0, 0, 0])]


@pytest.mark.parametrize(
    ("metric", "key", "expected"),
    [
        ({"max": {"field": "ms", "missing": "0"}}, "value", [10, 50, None]),
        ({"cardinality": {"field": "level", "precision_threshold": "100"}}, "value", [1, 1, 0]),
        ({"percentiles": {"field": "ms", "percents": ["50"]}}, "values", [{"50.0": n} for n in (10, 40, None)]),
        ({"extended_stats": {"field": "ms", "sigma": "3"}}, "std_deviation", [0, 10, None]),
        ({"derivative": {"buckets_path": "1", "unit": "1s"}}, "normalized_value", [None, 0.5, None]),
        ({"serial_diff": {"buckets_path": "_count", "lag": 1}}, "value", [None, 1, -2]),
        ({"cumulative_sum": {"buckets_path": "_count"}}, "value", [1, 3, 3]),
        ({"moving_avg": {"buckets_path": "1", "model": "simple", "window": 5}}, "value", [None, 10, None]),
        (
            {"moving_fn": {"buckets_path": "1", "script": "MovingFunctions.max(values)", "shift": "1", "window": "5"}},
            "value",
            [10, 40, None],
        ),
        ({"bucket_script": {"buckets_path": {"var1": "1"}, "script": "params.var1 * 2"}}, "value", [20, 80, None]),
    ],
)
def test_metrics(ask, metric, key, expected):
    inner = {"1": {"avg": {"field": "ms"}}, "3": metric}
    buckets = ask(aggs={"2": {**MINUTES, "aggs": inner}})["aggregations"]["2"]["buckets"]
    assert [bucket["key"] - START for bucket in buckets] == [0, 60_000, 120_000]
    assert [bucket.get("3", {}).get(key) for bucket in buckets] == expected


@pytest.mark.parametrize(
    ("order", "metric", "expected"),
    [
        ({}, {}, ["error", "none"]),
        ({"_key": "desc"}, {}, ["none", "error"]),
        ({"1[99.0]": "asc"}, {"1": {"percentiles": {"field": "ms"}}}, ["none", "error"]),
        ({"1[std_deviation]": "desc"}, {"1": {"extended_stats": {"field": "ms"}}}, ["error", "none"]),
    ],
)
def test_series_by_terms(ask, order, metric, expected):
    terms = {"field": "level", "size": 10, "order": order, "min_doc_count": 1, "missing": "none"}
    buckets = ask(aggs={"3": {"terms": terms, "aggs": metric | {"2": MINUTES}}})["aggregations"]["3"]["buckets"]
    assert [bucket["key"] for bucket in buckets] == expected


def test_series_by_filters_and_by_ranges_of_numbers(ask):
    filters = {"filters": {"filters": {"*": lucene("*"), "bad": lucene("level:error")}}}
    inner = {"2": {"histogram": {"field": "ms", "interval": 25, "min_doc_count": 0}}}
    buckets = ask("", aggs={"3": filters | {"aggs": inner}})["aggregations"]["3"]["buckets"]
    assert {label: counts(bucket["2"]) for label, bucket in buckets.items()} == {"*": [1, 1, 1], "bad": [1, 0, 1]}
