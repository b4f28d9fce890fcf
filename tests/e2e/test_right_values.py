"""Answers that log search engines are known to get wrong. Each index has a published split and a fresh run."""

import pytest

from mapped import MappedIndex


ALSO_IN_A_CLUSTER = True
TRACE = "at worker.step\n" * 400
PROPERTIES = {
    "unit": {"type": "keyword"},
    "trace": {"type": "keyword"},
    "seen": {"type": "date"},
    "tick": {"type": "date_nanos"},
    "from": {"type": "ip"},
}
PUBLISHED = [
    {"unit": "db::pool::get", "trace": TRACE, "seen": "2029-10-27T21:59:59.999Z", "from": "198.51.100.63", "tries": 8},
    {"unit": "db::pool", "trace": "", "seen": "2029-10-27T22:00:00Z", "from": "198.51.100.64", "phase": "Warming Up"},
    {"unit": "cache [cold] start", "trace": None, "tick": "2029-01-01T00:00:00.000000007Z", "serial": 2**53 + 1},
]
FRESH = [
    {"unit": "api", "trace": [], "seen": "2029-10-28T00:00:00Z", "from": "2001:db8:aa::1", "tries": 2, "phase": "up"},
    {"tick": "2029-01-01T00:00:00.000000008Z", "serial": 2**53, "cached": True, "ratio": 0.125, "zip": "00700"},
    {"hops": [{"ms": 4}, {"ms": 6, "via": [[], ["x"]]}], "hops.ms": 1, "empty": {}, "at": "2029-01-01T03:00:00+03:00"},
]


@pytest.fixture(scope="module", params=["mapped", "unmapped"])
def index(shared_node, request):
    index = MappedIndex.elastic(shared_node, PROPERTIES if request.param == "mapped" else {}).add(*PUBLISHED)
    shared_node.post(f"/{index.name}/_flush")
    return index.add(*FRESH)


@pytest.mark.parametrize(
    ("query", "places"),
    [
        ("*", [0, 1, 2, 3, 4, 5]),
        (r"unit:db\:\:pool*", [0, 1]),
        (r"unit:cache\ \[cold\]*", [2]),
        ("-unit:api", [0, 1, 2, 4, 5]),
        ("NOT unit:db*", [2, 3, 4, 5]),
        ({"bool": {"must_not": {"term": {"unit": "db::pool"}}}}, [0, 2, 3, 4, 5]),
        ({"exists": {"field": "trace"}}, [0, 1]),
        ("NOT trace:*", [2, 3, 4, 5]),
        ({"term": {"trace": TRACE}}, [0]),
        ({"range": {"seen": {"lte": "2029-10-27T05:00:00Z||/d"}}}, [0, 1]),
        ({"range": {"seen": {"gte": "2029-10-28T00:00:00", "time_zone": "+02:00"}}}, [1, 3]),
        ({"range": {"seen": {"gte": 1887840000000, "format": "epoch_millis"}}}, [3]),
        ({"range": {"seen": {"lt": "2029-10-27T22:00:00.000Z", "format": "strict_date_optional_time"}}}, [0]),
        ({"range": {"tick": {"gt": "2029-01-01T00:00:00.000000007Z"}}}, [4]),
        ({"range": {"tick": {"lte": "2029-01-01T00:00:00.000000007Z"}}}, [2]),
        ({"term": {"from": "198.51.100.0/26"}}, [0]),
        ('from:"2001:db8:aa::/48"', [3]),
        ({"term": {"serial": 2**53 + 1}}, [2]),
        ({"term": {"serial": 2**53}}, [4]),
        ({"term": {"tries": "8"}}, [0]),
        ({"term": {"cached": True}}, [4]),
        ({"term": {"ratio": {"value": 0.125}}}, [4]),
        ({"range": {"tries": {"gte": 7, "lt": 3}}}, []),
        ({"term": {"hops.ms": 6}}, [5]),
        ({"match": {"phase": "UP"}}, [1, 3]),
        ({"term": {"phase.keyword": "up"}}, [3]),
        ("warming", [1]),
    ],
)
def test_a_query_finds_exactly_these(index, query, places):
    assert index.find(query) == places


def test_a_bound_that_is_no_date_is_an_error(index):
    query = {"range": {"seen": {"gte": "2029-10-27Tnever"}}}
    assert index.node.request("POST", f"/{index.name}/_search", {"query": query}).status == 400


def test_sorts_reach_across_splits_and_put_missing_values_where_asked(index):
    assert index.ordered(sort=["unit"]) == [3, 2, 1, 0, 4, 5]
    assert index.ordered(sort=["unit"], search_after=["cache [cold] start"]) == [1, 0, 4, 5]
    assert index.ordered(sort=["tries"]) == [3, 0, 1, 2, 4, 5]
    assert index.ordered(sort=[{"tries": {"missing": "_first"}}]) == [1, 2, 4, 5, 3, 0]


def test_filter_buckets_and_keyword_terms_count_across_splits(index):
    tried = {"filter": {"exists": {"field": "tries"}}, "aggs": {"mean": {"avg": {"field": "tries"}}}}
    assert index.node.aggregate(index.name, tried) == {"doc_count": 2, "mean": {"value": 5}}
    few = {"filters": {"filters": {"few": {"query_string": {"query": "tries:<8"}}}}}
    assert index.node.aggregate(index.name, few)["buckets"] == {"few": {"doc_count": 1}}
    assert index.node.term_counts(index.name, "phase.keyword") == {"Warming Up": 1, "up": 1}
