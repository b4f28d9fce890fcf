"""Each limit of docs/limits.md lets a request reach it, and refuses the next step by name."""

import json

import pytest

from node import Node, bulk_body

MEBIBYTE = 1 << 20
ROWS = 70_000


@pytest.fixture(scope="module")
def logs(shared_node):
    shared_node.ingest("logs", [{"n": 1, "text": "a word", "@timestamp": "2024-01-01T00:00:00Z"}])
    shared_node.ingest("many", [{"n": n, "group": n % 101} for n in range(ROWS)])
    return shared_node


def search(index="logs", **body):
    return "POST", f"/{index}/_search", body


def aggregate(aggregation, index="logs"):
    return search(index, size=0, aggs={"it": aggregation})


def over_time(pipeline):
    return aggregate({"date_histogram": {"field": "@timestamp", "fixed_interval": "1d"}, "aggs": {"step": pipeline}})


def bulk(document, **action):
    return "POST", "/_bulk", f"{json.dumps({'create': {'_index': 'sink', **action}})}\n{document}\n".encode()


def create(name, count, **body):
    return "PUT", f"/{name}-{count}", body


def nested_aggregations(depth):
    return {"terms": {"field": "n"}, **({"aggs": {"it": nested_aggregations(depth - 1)}} if depth > 1 else {})}


def nested_query(depth):
    query = {"match_all": {}} if depth % 2 else {"term": {"n": {"value": 1}}}
    for _ in range((depth - 3) // 2):
        query = {"bool": {"must": query}}
    return query


def named(count, value):
    return {f"name{n}": value for n in range(count)}


def grams(length):
    tokenizer = {"name": "grams", "type": "ngram", "min_gram": length, "max_gram": length}
    mapping = {"tokenizers": [tokenizer], "field_mappings": [{"name": "f", "type": "text", "tokenizer": "grams"}]}
    return "POST", "/api/v1/indexes", {"index_id": f"grams-{length}", "doc_mapping": mapping}


KEYWORD = {"type": "keyword"}
COUNT = {"count": "_count"}

# By name: the limit, and the request of a given size.
LIMITS = {
    "other body": (MEBIBYTE, lambda n: ("POST", "/logs/_search", b"{}".ljust(n))),
    "body depth": (100, lambda n: search(query=nested_query(n))),
    "document depth": (128, lambda n: bulk('{"a":' * n + "1" + "}" * n)),
    "fields": (100_000, lambda n: bulk(json.dumps(named(n, None)))),
    "path": (4096, lambda n: bulk(json.dumps({"k" * n: 1}))),
    "id": (512, lambda n: bulk("{}", _id="i" * n)),
    "action": (4096, lambda n: ("POST", "/sink/_bulk", b'{"create":{}'.ljust(n - 1) + b"}\n{}\n")),
    "documents": (1_000_000, lambda n: ("POST", "/api/v1/sink/ingest", b"{}\n" * n)),
    "index name": (255, lambda n: ("PUT", "/" + "i" * n, {})),
    "aliases": (1000, lambda n: create("aliased", n, aliases=named(n, {}))),
    "declared fields": (20_000, lambda n: create("wide", n, mappings={"properties": named(n, KEYWORD)})),
    "dynamic templates": (
        256,
        lambda n: create("dynamic", n, mappings={"dynamic_templates": [{"t": {"match": "*", "mapping": KEYWORD}}] * n}),
    ),
    "subfields": (
        256,
        lambda n: create("sub", n, mappings={"properties": {"f": {**KEYWORD, "fields": named(n, KEYWORD)}}}),
    ),
    "n-gram": (64, grams),
    "clauses": (4096, lambda n: search(query={"bool": {"should": [{"term": {"n": 1}}] * (n - 1)}})),
    "terms": (65_536, lambda n: search(query={"terms": {"n": list(range(n))}})),
    "wildcard": (1000, lambda n: search(query={"wildcard": {"text": "a" * (n - 1) + "?"}})),
    "regexp": (1000, lambda n: search(query={"regexp": {"text": "a" * n}})),
    "fuzzy": (255, lambda n: search(query={"fuzzy": {"text": "a" * n}})),
    "slop": (1000, lambda n: search(query={"match_phrase": {"text": {"query": "a word", "slop": n}}})),
    "parentheses": (32, lambda n: search(query={"query_string": {"query": "(" * n + "word" + ")" * n}})),
    "window": (10_000, lambda n: search(size=n - 1, **{"from": 1})),
    "sort keys": (16, lambda n: search(sort=["n"] * n)),
    "field patterns": (1024, lambda n: search(_source=list(named(n, None)))),
    "searches": (128, lambda n: ("POST", "/logs/_msearch", b"{}\n{}\n" * n)),
    "buckets": (65_536, lambda n: aggregate({"terms": {"field": "n", "size": n}}, "many")),
    "aggregations": (256, lambda n: search(aggs=named(n, {"max": {"field": "n"}}))),
    "aggregation depth": (8, lambda n: aggregate(nested_aggregations(n))),
    "top hits": (100, lambda n: aggregate({"top_hits": {"size": n}})),
    "top hits in all": (
        10_000,
        lambda n: aggregate({"terms": {"field": "n", "size": n}, "aggs": {"top": {"top_hits": {"size": 1}}}}, "many"),
    ),
    "sources": (16, lambda n: aggregate({"multi_terms": {"terms": [{"field": "n"}] * n}})),
    "percents": (256, lambda n: aggregate({"percentiles": {"field": "n", "percents": [p / 10 for p in range(n)]}})),
    "lag": (10_000, lambda n: over_time({"serial_diff": {"buckets_path": "_count", "lag": n}})),
    "script": (1000, lambda n: over_time({"bucket_script": {"buckets_path": COUNT, "script": "1".ljust(n)}})),
}


def verdict(reply):
    """That of the first item, in a bulk."""
    item = reply.json.get("items", [{}])[0].get("create")
    return (item["status"], json.dumps(item)) if item else (reply.status, reply.body.decode())


@pytest.mark.parametrize("name", LIMITS)
def test_a_request_may_reach_a_limit_and_not_pass_it(logs, name):
    limit, request_of = LIMITS[name]
    status, text = verdict(logs.request(*request_of(limit)))
    assert status in (200, 201), text[:300]
    status, text = verdict(logs.request(*request_of(limit + 1)))
    assert status in (400, 413) and str(limit) in text, text[:300]


def test_a_pattern_that_is_short_but_costly_is_refused(logs):
    assert logs.request(*search(query={"regexp": {"text": "((a{100}){100}){100}"}})).status == 400


def test_a_scroll_past_the_limit_waits_for_another_to_close(node):
    node.ingest("logs", [{"n": 1}])
    scrolls = [node.post("/logs/_search?scroll=1h", {})["_scroll_id"] for _ in range(500)]
    reply = node.request("POST", "/logs/_search?scroll=1h", {})
    assert reply.status == 429 and b"limit of 500" in reply.body
    assert node.request("DELETE", "/_search/scroll", {"scroll_id": scrolls[0]}).status == 200
    node.post("/logs/_search?scroll=1h", {})


def test_a_template_past_the_limit_is_refused(tmp_path):
    with Node(tmp_path, "--storage", "ram://") as node:
        replies = [node.request("PUT", f"/_component_template/t{n}", {"template": {}}) for n in range(1001)]
    assert [reply.status for reply in replies] == [200] * 1000 + [400]
    assert b"1000" in replies[-1].body


@pytest.mark.parametrize("name", ["..", "../outside", "a/../../outside", "/outside", ".drafts", "_nodes", "a\0b"])
def test_no_index_name_leads_out_of_its_folder(node, name):
    assert verdict(node.request("POST", "/_bulk", bulk_body(name, [{}])))[0] == 400
    assert not list(node.data.parent.rglob("index.json"))


def test_a_scroll_is_kept_for_a_day_at_most(logs):
    assert [logs.request("POST", f"/logs/_search?scroll={hours}h", {}).status for hours in (24, 25)] == [200, 400]
