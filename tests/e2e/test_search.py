import pytest

ALSO_IN_A_CLUSTER = True
COLUMNS = ["n", "@timestamp", "level", "took", "host", "message"]
ROWS = [
    [0, "2026-03-01T00:00:00Z", "info", 10, {"name": "web-1"}, "User Ada logged in"],
    [1, "2026-03-01T00:30:00.5Z", "error", 250.5, {"name": "web-2"}, "Connection reset by peer 10.0.0.7"],
    [2, "2026-03-01T03:10:00+01:00", "error", 30, {"name": "db-1"}, "peer reset the connection"],
    [3, "2026-03-01T02:20:00Z", "Warn", "slow", {"name": "web-1"}, "Größe überschritten: 東京"],
    [4, "2026-03-01T02:40:00Z", "info", None, {}, "user bob logged out"],
]
DOCUMENTS = [dict(zip(COLUMNS, row)) for row in ROWS]


@pytest.fixture(scope="module", params=["fresh", "published"])
def index(shared_node, request):
    shared_node.ingest(request.param, DOCUMENTS)
    if request.param == "published":
        shared_node.post("/published/_flush")
    return request.param


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"term": {"level": "error"}}, [1, 2]),
        ({"term": {"level": "warn"}}, []),
        ({"term": {"host.name.keyword": "web-1"}}, [0, 3]),
        ({"term": {"took": 30}}, [2]),
        ({"term": {"took": "slow"}}, [3]),
        ({"match": {"level": "warn"}}, [3]),
        ({"match": {"message": "USER peer"}}, [0, 1, 2, 4]),
        ({"match": {"message": {"query": "user out", "operator": "and"}}}, [4]),
        ({"match": {"message": "GRÖßE"}}, [3]),
        ({"match": {"message": "京"}}, [3]),
        ({"match_phrase": {"message": "connection reset"}}, [1]),
        ({"match_phrase": {"message": "peer 10.0.0.7"}}, [1]),
        ({"prefix": {"host.name": "web-"}}, [0, 1, 3]),
        ({"wildcard": {"host.name": {"value": "*b-?"}}}, [0, 1, 2, 3]),
        ({"range": {"took": {"gt": 10, "lte": 250.5}}}, [1, 2]),
        ({"range": {"@timestamp": {"gte": "2026-03-01T00:30:00.5Z", "lt": "2026-03-01T02:20:00Z"}}}, [1, 2]),
        ({"range": {"@timestamp": {"gte": "2027-01-01T00:00:00Z"}}}, []),
        ({"bool": {"filter": [{"match": {"message": "logged"}}], "must_not": [{"term": {"n": 0}}]}}, [4]),
        ({"bool": {"should": [{"term": {"n": 0}}, {"term": {"n": 3}}]}}, [0, 3]),
        ({"term": {"absent": 1}}, []),
    ],
    ids=str,
)
def test_a_query_needs_no_mapping(shared_node, index, query, expected):
    assert shared_node.sources(index, query=query, sort=["n"]) == [DOCUMENTS[n] for n in expected]
    assert shared_node.count(index, query) == len(expected)


def test_hits_are_sorted_and_paged(shared_node, index):
    def order(**body):
        return [source["n"] for source in shared_node.sources(index, **body)]

    assert order(sort=[{"@timestamp": "desc"}]) == [4, 3, 2, 1, 0]
    assert order(sort=["host.name", {"n": "desc"}]) == [2, 3, 0, 1, 4]
    assert order(sort=["n"], size=2, **{"from": 1}) == [1, 2]


def test_aggregations_nest(shared_node, index):
    levels = {"terms": {"field": "level"}, "aggs": {"mean": {"avg": {"field": "n"}}}}
    hours = {"date_histogram": {"field": "@timestamp", "fixed_interval": "1h"}, "aggs": {"levels": levels}}
    found = [
        [(level["key"], level["doc_count"], level["mean"]["value"]) for level in hour["levels"]["buckets"]]
        for hour in shared_node.aggregate(index, hours)["buckets"]
    ]
    assert found == [[("error", 1, 1), ("info", 1, 0)], [], [("Warn", 1, 3), ("error", 1, 2), ("info", 1, 4)]]


def test_metrics_are_exact_on_few_values(shared_node, index):
    stats = {"count": 5, "min": 0, "max": 4, "avg": 2, "sum": 10}
    assert shared_node.aggregate(index, {"stats": {"field": "n"}}) == stats
    assert shared_node.aggregate(index, {"cardinality": {"field": "host.name"}}) == {"value": 3}
    assert shared_node.aggregate(index, {"percentiles": {"field": "n", "percents": [50]}}) == {"values": {"50.0": 2}}


@pytest.mark.parametrize(
    ("target", "body", "name"),
    [
        ("_search", {"query": {"geo_shape": {"place": {}}}}, "geo_shape"),
        ("_search", {"query": {"term": {"level": {"value": "info", "invented": 1}}}}, "invented"),
        ("_search", {"aggs": {"a": {"geohash_grid": {"field": "place"}}}}, "geohash_grid"),
        ("_search", {"aggs": {"a": {"terms": {"field": "level", "script": "1"}}}}, "script"),
        ("_search", {"rescore": {}}, "rescore"),
        ("_search?invented=1", {}, "invented"),
    ],
)
def test_what_is_not_built_gets_a_400_that_names_it(shared_node, index, target, body, name):
    reply = shared_node.request("POST", f"/{index}/{target}", body)
    assert reply.status == 400
    assert name in reply.json["error"]["reason"]


def test_lists_and_patterns_are_searched_once_each_in_index_order(node):
    for name in ["logs-b", "traces", "logs-a"]:
        node.ingest(name, [{"same": 1}])

    def searched(indexes):
        return [hit["_index"] for hit in node.hits(indexes, sort=["same"])]

    assert searched("traces,logs-b") == ["logs-b", "traces"]
    assert searched("logs-*,logs-a") == ["logs-a", "logs-b"]
    assert searched("*") == ["logs-a", "logs-b", "traces"]
    assert searched("nothing-*") == []


@pytest.mark.parametrize("action", ["_search", "_count", "_refresh", "_flush"])
def test_a_missing_index_in_a_list_is_a_404(shared_node, index, action):
    reply = shared_node.request("POST", f"/{index},absent/{action}")
    assert reply.status == 404
    assert "absent" in reply.json["error"]["reason"]


def test_a_split_that_threads_may_share_is_searched_exactly_once(node):
    total = 300_000
    node.ingest("large", ({"n": n, "side": ["left", "right", "up"][n % 3]} for n in range(total)))
    node.post("/large/_flush")
    for least in [1_000, 200_000, 299_000]:
        later = {"range": {"n": {"gte": least}}}
        assert node.count("large", later) == total - least
        left = {"bool": {"filter": [later, {"term": {"side": "left"}}]}}
        expected = [n for n in range(least, total) if n % 3 == 0]
        assert node.count("large", left) == len(expected)
        assert node.aggregate("large", {"sum": {"field": "n"}}, query=left)["value"] == sum(expected)
        assert [hit["n"] for hit in node.sources("large", query=left, sort=[{"n": "desc"}])] == expected[:-11:-1]
