"""What all endpoints have in common."""

import gzip
import json

import pytest


@pytest.mark.parametrize(
    "body, encoding, status",
    [
        (b"{}", "br", 400),
        (gzip.compress(b" " * (2 << 20)), "gzip", 413),
        (b" " * (2 << 20), "identity", 413),
    ],
    ids=["unknown", "swells", "large"],
)
def test_a_bad_or_large_body_is_refused(shared_node, body, encoding, status):
    assert shared_node.request("POST", "/_search", body, {"Content-Encoding": encoding}).status == status


def test_clients_get_the_headers_that_they_check(shared_node):
    vendor = "application/vnd.elasticsearch+json"
    reply = shared_node.request("GET", "/api/v1/_elastic/", headers={"Accept": f"{vendor}; compatible-with=8"})
    assert reply.headers["X-Elastic-Product"] == "Elasticsearch"
    assert reply.headers["Content-Type"] == f"{vendor};compatible-with=8"


def test_each_api_has_its_own_shape_of_error(shared_node):
    cause = {"type": "index_not_found_exception", "reason": "no such index [absent]"}
    assert shared_node.request("GET", "/absent/_search").json == {
        "error": {"root_cause": [cause], **cause},
        "status": 404,
    }
    assert shared_node.request("GET", "/api/v1/absent/search?query=*").json == {"message": cause["reason"]}


@pytest.mark.parametrize(
    "method, target, status, named",
    [
        ("GET", "/_sql", 400, "[GET /_sql]"),
        ("DELETE", "/_count", 405, "[GET, HEAD, POST]"),
        ("GET", "/_search?terminate_after=1", 400, "[terminate_after]"),
        ("GET", "/_search?size=1&size=2", 400, "[size] is given twice"),
        ("GET", "/%ff%22/_search", 404, '[\ufffd"]'),
    ],
)
def test_a_refusal_names_what_it_refuses(shared_node, method, target, status, named):
    reply = shared_node.request(method, target)
    assert reply.status == status and named in reply.json["error"]["reason"]


def test_pretty_and_filter_path_shape_a_reply(shared_node):
    shared_node.ingest("shaped", ['{"a":{"b":1.50,"c":2},"d":3}'])
    reply = shared_node.request("GET", "/shaped/_search?pretty&filter_path=**.a,hits.total.v*,-**.c")
    assert b'"b": 1.50\n' in reply.body
    assert json.loads(reply.body) == {"hits": {"total": {"value": 1}, "hits": [{"_source": {"a": {"b": 1.5}}}]}}
