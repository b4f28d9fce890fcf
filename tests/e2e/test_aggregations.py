"""How aggregations are asked for and shown. The engine's own tests check its counting against a naive scan."""

import statistics

import pytest

ALSO_IN_A_CLUSTER = True
REQUESTS = [
    {"at": "2030-03-30T10:00:00Z", "host": "a", "ms": 10, "ok": True},
    {"at": "2030-03-30T23:30:00Z", "host": "b", "ms": 30, "ok": True},
    {"at": "2030-03-31T12:00:00Z", "host": "a", "ms": 80, "ok": False},
    {"at": "2030-04-02T12:00:00Z", "host": "c", "ms": 20},
    {"at": "2030-04-03T12:00:00Z", "ms": 5},
]
DAYS = {"date_histogram": {"field": "at", "calendar_interval": "day"}}
TOTAL = {"total": {"sum": {"field": "ms"}}}  # by day: 40, 80, a gap, 20, 5
ABSENT = "absent"


@pytest.fixture(scope="module")
def aggregate(shared_node):
    shared_node.ingest("requests-1", REQUESTS[::2])
    shared_node.ingest("requests-2", REQUESTS[1::2])
    return lambda aggregation: shared_node.aggregate("requests-*", aggregation)


def counts(result, key="key"):
    return [(bucket[key], bucket["doc_count"]) for bucket in result["buckets"]]


@pytest.mark.parametrize(
    "aggregation, expected",
    [
        ({"avg": {"field": "ms"}}, {"value": 29}),
        ({"min": {"field": "absent"}}, {"value": None}),
        ({"sum": {"field": "absent"}, "meta": {"a": [1]}}, {"value": 0, "meta": {"a": [1]}}),
        ({"max": {"field": "at"}}, {"value": 1901448000000, "value_as_string": "2030-04-03T12:00:00.000Z"}),
        ({"stats": {"field": "ms"}}, {"count": 5, "min": 5, "max": 80, "avg": 29, "sum": 145}),
        ({"value_count": {"field": "host"}}, {"value": 4}),
        ({"sum": {"field": "absent", "missing": "2"}}, {"value": 10}),
        ({"cardinality": {"field": "host"}}, {"value": 3}),
        ({"percentiles": {"field": "ms", "percents": [100, 50]}}, {"values": {"50.0": 20, "100.0": 80}}),
    ],
    ids=str,
)
def test_metrics(aggregate, aggregation, expected):
    assert aggregate(aggregation) == expected


def test_terms(aggregate):
    top = aggregate({"terms": {"field": "host", "size": 2}})
    assert counts(top) == [("a", 2), ("b", 1)] and top["sum_other_doc_count"] == 1
    assert counts(aggregate({"terms": {"field": "ok", "order": {"_key": "asc"}}}), "key_as_string") == [
        ("false", 1),
        ("true", 2),
    ]


def test_extended_stats(aggregate):
    result = aggregate({"extended_stats": {"field": "ms", "sigma": 1}})
    values = [request["ms"] for request in REQUESTS]
    assert result["variance_sampling"] == pytest.approx(statistics.variance(values))
    assert result["std_deviation_bounds"]["lower"] == pytest.approx(29 - statistics.pstdev(values))


@pytest.mark.parametrize(
    "aggregation, expected",
    [
        ({"terms": {"field": "host", "missing": "?", "exclude": ["b"]}}, [("a", 2), ("?", 1), ("c", 1)]),
        (
            {"terms": {"field": "host", "include": "[bc]", "order": {"total": "asc"}}, "aggs": TOTAL},
            [("c", 1), ("b", 1)],
        ),
        (
            {"multi_terms": {"terms": [{"field": "host"}, {"field": "ok"}], "size": 2}},
            [(["a", "false"], 1), (["a", "true"], 1)],
        ),
        ({"histogram": {"field": "ms", "interval": 30}}, [(0, 3), (30, 1), (60, 1)]),
        ({"histogram": {"field": "ms", "interval": 30, "order": {"_key": "desc"}}}, [(60, 1), (30, 1), (0, 3)]),
        ({"histogram": {"field": "ms", "interval": 10, "hard_bounds": {"min": 20, "max": 70}}}, [(20, 1), (30, 1)]),
        (
            {"range": {"field": "ms", "ranges": [{"from": 20}, {"to": 20.5}, {"key": "all"}]}},
            [("*-20.5", 3), ("all", 5), ("20.0-*", 3)],
        ),
        ({"date_range": {"field": "at", "format": "yyyy-MM", "ranges": [{"to": "2030-03||+1M"}]}}, [("*-2030-04", 3)]),
    ],
    ids=str,
)
def test_buckets(aggregate, aggregation, expected):
    assert counts(aggregate(aggregation)) == expected


def test_buckets_of_queries(aggregate):
    slow, of_a = {"query_string": {"query": "ms:>=30"}}, {"term": {"host": "a"}}
    assert aggregate({"filter": slow, "aggs": TOTAL}) == {"doc_count": 2, "total": {"value": 110}}
    assert aggregate({"missing": {"field": "ok"}}) == {"doc_count": 2}
    assert aggregate({"filters": {"filters": [slow, {"match_none": {}}]}}) == {
        "buckets": [{"doc_count": 2}, {"doc_count": 0}]
    }
    buckets = aggregate({"filters": {"filters": {"slow": slow, "a": of_a}, "other_bucket": True}})["buckets"]
    assert buckets == {"a": {"doc_count": 2}, "slow": {"doc_count": 2}, "_other_": {"doc_count": 2}}


@pytest.mark.parametrize(
    "most, interval, expected", [(1, "7d", [5]), (5, "1d", [2, 1, 0, 1, 1]), (9, "12h", [1, 1, 1, 0, 0, 0, 1, 0, 1])]
)
def test_an_automatic_interval_is_the_shortest_that_fits(aggregate, most, interval, expected):
    result = aggregate({"auto_date_histogram": {"field": "at", "buckets": most}})
    assert (result["interval"], [count for _, count in counts(result)]) == (interval, expected)


@pytest.mark.parametrize("field", ["at", "ok", "ms", "host"])
def test_a_composite_pages_through_every_bucket(aggregate, field):
    sources = [{"value": {"terms": {"field": field, "missing_bucket": True, "order": "desc"}}}, {"day": DAYS}]
    buckets, after = [], None
    for _ in range(6):
        page = aggregate({"composite": {"sources": sources, "size": 1, "after": after}})
        buckets += page["buckets"]
        if not (after := page.get("after_key")):
            break
    assert buckets == aggregate({"composite": {"sources": sources}})["buckets"]
    assert sum(bucket["doc_count"] for bucket in buckets) == 5


def test_top_hits_bring_their_documents(aggregate):
    top = {"top_hits": {"size": 1, "sort": {"ms": "desc"}, "_source": ["ms"]}}
    buckets = aggregate({"terms": {"field": "host"}, "aggs": {"top": top}})["buckets"]
    found = [(bucket["top"]["hits"]["total"]["value"], *bucket["top"]["hits"]["hits"]) for bucket in buckets]
    assert [(total, hit["_index"], hit["_source"]) for total, hit in found] == [
        (2, "requests-1", {"ms": 80}),
        (1, "requests-2", {"ms": 30}),
        (1, "requests-2", {"ms": 20}),
    ]


def test_days_follow_the_clocks_of_the_time_zone(aggregate):
    days = {"field": "at", "calendar_interval": "1d", "time_zone": "Europe/Paris", "min_doc_count": 1}
    assert counts(aggregate({"date_histogram": days}), "key_as_string")[:3] == [
        ("2030-03-30T00:00:00.000+01:00", 1),
        ("2030-03-31T00:00:00.000+01:00", 2),
        ("2030-04-02T00:00:00.000+02:00", 1),
    ]


def test_with_an_offset_the_first_bucket_still_holds_the_extended_bound(aggregate):
    days = DAYS["date_histogram"] | {"offset": "+6h", "extended_bounds": {"min": "2030-03-29"}}
    assert counts(aggregate({"date_histogram": days}), "key_as_string")[0] == ("2030-03-28T06:00:00.000Z", 0)


def test_extended_bounds_add_empty_buckets(aggregate):
    months = {"field": "at", "calendar_interval": "month", "format": "yyyy-MM", "extended_bounds": {"min": "2030-02"}}
    assert counts(aggregate({"date_histogram": months}), "key_as_string") == [
        ("2030-02", 0),
        ("2030-03", 3),
        ("2030-04", 2),
    ]


@pytest.mark.parametrize(
    "pipeline, expected",
    [
        ({"derivative": {"buckets_path": "total"}}, [ABSENT, 40, None, None, -15]),
        ({"derivative": {"buckets_path": "total", "gap_policy": "insert_zeros"}}, [ABSENT, 40, -80, 20, -15]),
        ({"derivative": {"buckets_path": "running"}}, [ABSENT, 1, None, None, 1]),
        ({"cumulative_sum": {"buckets_path": "total.value"}}, [40, 120, 120, 140, 145]),
        ({"serial_diff": {"buckets_path": "total", "lag": 2}}, [ABSENT, ABSENT, ABSENT, -60, ABSENT]),
        ({"moving_avg": {"buckets_path": "total", "window": 2}}, [ABSENT, 40, ABSENT, 60, 50]),
        (
            {"moving_avg": {"buckets_path": "total", "model": "ewma", "settings": {"alpha": 0.5}}},
            [ABSENT, 40, ABSENT, 60, 40],
        ),
        (
            {"moving_fn": {"buckets_path": "total", "window": 2, "shift": 1, "script": "MovingFunctions.max(values)"}},
            [40, 80, ABSENT, 80, 20],
        ),
        (
            {"bucket_script": {"buckets_path": {"t": "total", "n": "_count"}, "script": "params.t / params.n - 7 / 2"}},
            [17, 77, ABSENT, 17, 2],
        ),
        (
            {
                "bucket_script": {
                    "buckets_path": {"t": "total"},
                    "script": {
                        "source": "params.t > params.most && !(1 == 2) ? -1 : Math.max(params.t, 9)",
                        "params": {"most": 50},
                    },
                }
            },
            [40, -1, ABSENT, 20, 9],
        ),
    ],
    ids=str,
)
def test_pipelines_add_a_value_to_each_bucket(aggregate, pipeline, expected):
    inner = {"added": pipeline, "running": {"cumulative_sum": {"buckets_path": "_count"}}, **TOTAL}
    buckets = aggregate({**DAYS, "aggs": inner})["buckets"]
    assert [bucket["added"]["value"] if "added" in bucket else ABSENT for bucket in buckets] == expected


def test_a_derivative_is_also_given_per_unit(aggregate):
    rate = {"rate": {"derivative": {"buckets_path": "total", "unit": "12h"}}}
    assert aggregate({**DAYS, "aggs": TOTAL | rate})["buckets"][1]["rate"] == {"value": 40, "normalized_value": 20}


def test_pipelines_select_and_sort_buckets(aggregate):
    inner = {
        "large": {"bucket_selector": {"buckets_path": {"t": "total"}, "script": "params.t >= 20"}},
        "page": {"bucket_sort": {"sort": [{"total": "desc"}], "from": 1}},
    }
    assert [bucket["total"]["value"] for bucket in aggregate({**DAYS, "aggs": inner | TOTAL})["buckets"]] == [40, 20]


def test_a_pipeline_sums_up_its_sibling_under_a_typed_key(shared_node, aggregate):
    aggs = {
        "best": {"max_bucket": {"buckets_path": "hosts>total"}},
        "hosts": {"terms": {"field": "host"}, "aggs": TOTAL},
    }
    results = shared_node.post("/requests-*/_search?typed_keys", {"aggs": aggs})["aggregations"]
    assert results["bucket_metric_value#best"] == {"value": 90, "keys": ["a"]}
    assert results["sterms#hosts"]["buckets"][0]["sum#total"] == {"value": 90}


@pytest.mark.parametrize(
    "aggregation, named",
    [
        ({"geo_bounds": {"field": "a"}}, "[geo_bounds]"),
        ({"avg": {"field": "ms", "script": "1"}}, "[script]"),
        ({"avg": {"field": "ms"}, "aggs": TOTAL}, "[aggs]"),
        ({"date_histogram": {"field": "at", "fixed_interval": "1ms"}}, "65536"),
        ({"derivative": {"buckets_path": "_count"}}, "inside a histogram"),
        ({**DAYS, "aggs": {"a": {"derivative": {"buckets_path": "a"}}}}, "the path [a]"),
        (
            {**DAYS, "aggs": {"a": {"bucket_script": {"buckets_path": {"n": "_count"}, "script": "while (true) {}"}}}},
            "while",
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_cannot_be_answered_is_refused_by_name(shared_node, aggregate, aggregation, named):
    reply = shared_node.request("POST", "/requests-*/_search", {"aggs": {"it": aggregation}})
    assert reply.status == 400 and named in reply.json["error"]["reason"]


@pytest.mark.parametrize(
    "order, expected, left_out",
    [
        ({"_count": "desc"}, [("c", 1), ("a", 0)], 0),
        ({"_key": "asc"}, [("a", 0), ("b", 0)], 1),
        ({"_key": "desc"}, [("c", 1), ("b", 0)], 0),
    ],
    ids=str,
)
def test_a_minimum_of_zero_shows_the_terms_of_other_documents(shared_node, aggregate, order, expected, left_out):
    terms = {"terms": {"field": "host", "min_doc_count": 0, "size": 2, "order": order}}
    result = shared_node.aggregate("requests-*", terms, query={"term": {"ms": 20}})
    assert (counts(result), result["sum_other_doc_count"]) == (expected, left_out)


@pytest.mark.parametrize(
    "kind, interval, values",
    [
        (
            "date_histogram",
            {"fixed_interval": "5s"},
            ["1700-01-01", "2024-01-01", "2024-01-01T00:00:11Z", "2200-01-01"],
        ),
        ("histogram", {"interval": 5}, [-1e12, 0, 11, 1e12]),
    ],
)
def test_values_beyond_hard_bounds_make_no_buckets(shared_node, kind, interval, values):
    shared_node.ingest(f"far-{kind}", [{"at": value} for value in values])
    bounds = {"min": values[1], "max": 20 if kind == "histogram" else "2024-01-01T00:00:20Z"}
    found = shared_node.aggregate(f"far-{kind}", {kind: {"field": "at", "hard_bounds": bounds, **interval}})
    assert [bucket["doc_count"] for bucket in found["buckets"]] == [1, 0, 1]
