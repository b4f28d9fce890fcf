"""Random requests of every kind agree with a scan of the documents, from the request's text to the reply's.

The splits' own property test goes deeper into the engine. This one takes in the languages and the pipelines.
"""

import json
import os
import random

import pytest

from mapped import MappedIndex
from naive_aggregations import ABSENT, Aggregations
from naive_queries import PROPERTIES, Queries, random_document

TURNS = 25 * int(os.environ.get("MILLRACE_EFFORT", 1))


@pytest.fixture(scope="module", params=["mapped", "unmapped"])
def index(shared_node, request):
    """Two published splits and a fresh run."""
    rng, index = random.Random(1), MappedIndex.elastic(shared_node, PROPERTIES if request.param == "mapped" else {})
    for first in (0, 100, 200):
        shared_node.post(f"/{index.name}/_flush")
        index.add(*(random_document(rng, number) for number in range(first, first + 100)))
    return index


def require(actual, expected, where):
    """A reply may have more members than are expected."""
    if isinstance(expected, dict):
        assert isinstance(actual, dict), where
        for key, value in expected.items():
            require(actual.get(key, ABSENT), value, f"{where} {key}")
    elif isinstance(expected, list):
        assert len(actual) == len(expected), where
        for place, pair in enumerate(zip(actual, expected)):
            require(*pair, f"{where} {place}")
    else:
        assert actual == pytest.approx(expected, rel=1e-13, abs=1e-6), where


def numbers(documents):
    return [document["n"] for document in documents]


@pytest.mark.parametrize("kind", Queries.DSL)
def test_a_query_finds_what_a_scan_does(index, kind):
    queries, counts = Queries(random.Random(kind)), set()
    for _ in range(TURNS):
        query = queries.any(kind)
        found = index.node.sources(index.name, query=query.request, size=len(index.sent), sort=["n"])
        assert numbers(found) == numbers(filter(query.matches, index.sent)), json.dumps(query.request)
        counts.add(len(found))
    assert kind in ("match_all", "match_none") or counts - {0, len(index.sent)}


def test_quickwits_language_finds_what_a_scan_does(index):
    queries = Queries(random.Random(1))
    for _ in range(TURNS):
        text, matches = queries.quickwit()
        body = {"query": text, "search_field": "message", "max_hits": len(index.sent), "sort_by": "-n"}
        found = index.node.post(f"/api/v1/{index.name}/search", body)["hits"]
        assert numbers(found) == numbers(filter(matches, index.sent)), text


@pytest.mark.parametrize("kind", Aggregations.METRICS + Aggregations.BUCKETS + Aggregations.PIPELINES)
def test_an_aggregation_gives_what_a_scan_does(index, kind):
    queries = Queries(random.Random(kind))
    for _ in range(TURNS):
        query = queries.any()
        matches = list(filter(query.matches, index.sent))
        aggregation = Aggregations(queries, matches).any(kind)
        reply = index.node.aggregate(index.name, aggregation.request, query=query.request)
        require(reply, aggregation.answer(matches), json.dumps([query.request, aggregation.request]))
