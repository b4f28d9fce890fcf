"""Sorts, aggregations and patterns heed what a field holds: addresses, numbers in quotes, strings that are too long."""

import random

import pytest

from mapped import MappedIndex, expect
from naive_queries import address

ADDRESSES = ["::1", "9.9.9.9", "10.0.0.2", "10.0.0.10", "100.0.0.1", "2001:db8::9", "2001:db8::10", "fe80::1"]


@pytest.fixture
def node(shared_node):
    return shared_node


@pytest.fixture(scope="module")
def peers(shared_node):
    """Half of them are published."""
    shuffled = [{"peer": peer} for peer in random.Random(1).sample(ADDRESSES, len(ADDRESSES))]
    index = MappedIndex.elastic(shared_node, {"peer": {"type": "ip"}}).add(*shuffled[:4])
    shared_node.post(f"/{index.name}/_flush")
    return index.add(*shuffled[4:])


def keys(aggregation):
    return [bucket["key"] for bucket in aggregation["buckets"]]


@pytest.mark.parametrize(("order", "expected"), [("asc", ADDRESSES), ("desc", ADDRESSES[::-1])])
def test_addresses_go_in_their_own_order_everywhere(node, peers, order, expected):
    def first(count, **body):
        return [hit["sort"][0] for hit in node.hits(peers.name, sort=[{"peer": order}], size=count, **body)]

    assert first(10) == expected
    assert [first(1, search_after=[peer])[0] for peer in expected[:-1]] == expected[1:]
    by_key = {"field": "peer", "size": 5, "order": {"_key": order}}
    assert keys(node.aggregate(peers.name, {"terms": by_key})) == expected[:5]
    of_none = node.aggregate(peers.name, {"terms": by_key | {"min_doc_count": 0}}, query={"match_none": {}})
    assert keys(of_none) == expected[:5]
    pages = {"sources": [{"p": {"terms": {"field": "peer", "order": order}}}], "after": {"p": expected[2]}}
    assert keys(node.aggregate(peers.name, {"composite": pages})) == [{"p": peer} for peer in expected[3:]]
    [top] = node.aggregate(peers.name, {"top_hits": {"size": 1, "sort": [{"peer": order}]}})["hits"]["hits"]
    assert top["_source"] == {"peer": expected[0]}


def test_many_addresses_sort_as_their_numbers_do(node):
    rng = random.Random(1)
    octets = ([rng.choice([1, 10, 200]), 0, rng.randrange(256), rng.randrange(256)] for _ in range(20_000))
    sent = [
        [".".join(map(str, four)), f"2001:db8::{rng.randrange(1, 65536):x}"][: rng.randint(1, 2)] for four in octets
    ]
    index = MappedIndex.elastic(node, {"peer": {"type": "ip"}})
    node.ingest(index.name, [{"peer": peers} for peers in sent])
    for order, pick in (("asc", min), ("desc", max)):
        expected = sorted((pick(peers, key=address) for peers in sent), key=address, reverse=order == "desc")
        assert [hit["sort"][0] for hit in node.hits(index.name, sort=[{"peer": order}], size=50)] == expected[:50]


def test_one_mapping_of_addresses_orders_all_the_indexes_of_a_search(node, peers):
    loose = MappedIndex.elastic(node, {}).add({"peer": "10.0.0.3"}, {"peer": "-"})
    found = [source["peer"] for source in node.sources(f"{peers.name},{loose.name}", sort=["peer"])]
    assert found == [*ADDRESSES[:3], "10.0.0.3", *ADDRESSES[3:], "-"]


def test_ranges_of_addresses_leave_out_their_ends(node, peers):
    ranges = [{"to": "10.0.0.10"}, {"from": "10.0.0.10", "to": "2001:db8::10", "key": "mid"}, {"mask": "10.0.0.0/29"}]
    buckets = node.aggregate(peers.name, {"ip_range": {"field": "peer", "ranges": ranges, "keyed": True}})["buckets"]
    assert list(buckets) == ["*-10.0.0.10", "10.0.0.0/29", "mid"]
    assert buckets == {
        "*-10.0.0.10": {"to": "10.0.0.10", "doc_count": 3},
        "mid": {"from": "10.0.0.10", "to": "2001:db8::10", "doc_count": 3},
        "10.0.0.0/29": {"from": "10.0.0.0", "to": "10.0.0.8", "doc_count": 1},
    }


@pytest.mark.parametrize("kind", ["min", "max", "stats", "percentiles"])
def test_a_field_that_can_hold_no_number_is_not_measured(node, peers, kind):
    reply = expect(node, 400, "POST", f"/{peers.name}/_search", {"aggs": {"it": {kind: {"field": "peer"}}}})
    assert "[peer] is mapped to hold addresses" in reply["error"]["reason"]


def test_a_string_counts_as_the_number_that_it_spells(node):
    index = MappedIndex.elastic(node, {}).add({"ms": "10"}, {"ms": 20}, {"ms": ["3e1", "slow"]}, {"ms": "-"}, {})
    assert node.aggregate(index.name, {"stats": {"field": "ms"}}) == dict(count=3, min=10, max=30, avg=20, sum=60)
    assert node.aggregate(index.name, {"sum": {"field": "ms", "missing": 100}}) == {"value": 260}
    assert node.aggregate(index.name, {"percentiles": {"field": "ms", "percents": [50]}}) == {"values": {"50.0": 20}}
    assert keys(node.aggregate(index.name, {"histogram": {"field": "ms", "interval": 10}})) == [10, 20, 30]


def test_a_field_of_integers_and_fractions_is_one_double_in_whichever_splits_they_lie(node):
    index = MappedIndex.elastic(node, {}).add({"ms": 5})
    node.post(f"/{index.name}/_flush")
    assert index.add({"ms": 0.5}).node.post(f"/{index.name}/_field_caps")["fields"]["ms"].keys() == {"double"}


def test_each_subfield_has_its_own_limit_of_length(node):
    subfields = {name: {"type": "keyword", "ignore_above": limit} for name, limit in (("short", 5), ("longer", 9))}
    index = MappedIndex.elastic(node, {"it": {"type": "text", "fields": subfields | {"any": {"type": "keyword"}}}})
    index.add({"it": "ééééé"}, {"it": "disk full"}, {"it": ["disk", "disk is full"]})
    for _ in range(2):
        assert node.term_counts(index.name, "it.short").keys() == {"ééééé", "disk"}
        assert node.term_counts(index.name, "it.longer").keys() == {"ééééé", "disk", "disk full"}
        assert len(node.term_counts(index.name, "it.any")) == 4
        assert index.find("it.short:*") == [0, 2]
        assert index.find({"term": {"it.short": "disk full"}}) == []
        assert index.find("it:full") == index.find("full") == [1, 2]
        node.post(f"/{index.name}/_flush")
    assert all(name.startswith("it") and name.isascii() for name in node.post(f"/{index.name}/_field_caps")["fields"])


def test_a_sort_on_an_unknown_field_is_an_error_only_where_no_document_can_add_it(node):
    loose, strict = (MappedIndex.elastic(node, {}, dynamic=dynamic).add({}, {}) for dynamic in (True, "strict"))
    assert loose.ordered(sort=["absent"]) == [0, 1]
    assert "[absent]" in expect(node, 400, "POST", f"/{strict.name}/_search", {"sort": ["absent"]})["error"]["reason"]
    assert strict.ordered(sort=[{"absent": {"unmapped_type": "long"}}]) == [0, 1]
    assert len(node.hits(f"{loose.name},{strict.name}", sort=["absent"])) == 4


def test_a_pattern_stands_for_the_fields_that_fit_it(node):
    index = MappedIndex.elastic(node, {})
    index.add({"user": {"name": "Ann Lee"}}, {"user": {"id": 7, "boss": "ann"}}, {"users": "ann", "host.name": "lee"})
    assert index.find({"multi_match": {"query": "ann", "fields": ["user.*"]}}) == [0, 1]
    assert index.find(r"\*.name:lee") == [0, 2]
    assert index.find(r"user.\*:7") == [1]
    assert index.find({"multi_match": {"query": "ann", "fields": ["user*.keyword"]}}) == [1, 2]


def test_a_post_filter_narrows_the_hits_and_not_the_aggregations(node):
    index = MappedIndex.elastic(node, {}).add({"k": "a", "n": 1}, {"k": "b", "n": 2}, {"k": "a", "n": 4}, {"k": "a"})
    body = {"query": {"exists": {"field": "n"}}, "post_filter": {"term": {"k": "a"}}}
    assert index.ordered(**body) == [0, 2]
    assert node.aggregate(index.name, {"sum": {"field": "n"}}, **body) == {"value": 7}


def test_tracked_scores_are_shown_and_change_no_order(node):
    index = MappedIndex.elastic(node, {}).add({"message": "disk is very full", "n": 1}, {"message": "disk", "n": 1})
    query = {"match": {"message": "disk"}}
    scores = {hit["_id"]: hit["_score"] for hit in node.hits(index.name, query=query)}
    hits = node.hits(index.name, query=query, sort=["n"], track_scores=True)
    assert [(hit["_id"], hit["_score"], hit["sort"]) for hit in hits] == [(id, scores[id], [1]) for id in "01"]
    assert scores["0"] < scores["1"]
