"""`_bulk` and Quickwit's `ingest`."""

import pytest

from node import bulk_body


def test_each_item_has_its_own_verdict(shared_node):
    body = b"""{"index":{"_id":"a\\"b"}}\r
{"n":1}\r

{"create":{}}
{"n":
{"delete":{"_id":"a"}}
{"update":{"_id":"a"}}
{"doc":{}}
{"create":{"_index":"No/Good"}}
{"n":2}
{"create":{"pipeline":"geoip"}}
{"n":3}
{"create":{"_id":null,"routing":null}}
{"n":4}"""
    reply = shared_node.post("/verdicts/_bulk?refresh=wait_for", body)
    items = [verdict for item in reply["items"] for verdict in item.values()]
    assert reply["errors"]
    assert [item["status"] for item in items] == [201, 400, 400, 400, 400, 400, 201]
    assert [items[1]["error"]["type"], items[4]["error"]["type"]] == [
        "document_parsing_exception",
        "invalid_index_name_exception",
    ]
    stored = [(hit["_id"], hit["_source"]["n"]) for hit in shared_node.hits("verdicts")]
    assert stored == [('a"b', 1), (items[-1]["_id"], 4)]


@pytest.mark.parametrize(
    "tail", [b'{"upsert":{}}\n{}\n', b"[]\n{}\n", b'{"index":{"_index":"whole"}}\n', b'{"index":{}}\n{}\n']
)
def test_a_malformed_action_stores_nothing(shared_node, tail):
    assert shared_node.request("POST", "/_bulk", bulk_body("whole", [{}]) + tail).status == 400
    assert shared_node.request("GET", "/whole/_count").status == 404


def test_documents_parsed_side_by_side_keep_their_order_and_ids(shared_node):
    body = b"".join(bulk_body(f"large-{n % 2}", [{"n": n, "padding": "x" * 2000}]) for n in range(6000))
    ids = [item["create"]["_id"] for item in shared_node.post("/_bulk?refresh", body)["items"]]
    hits = shared_node.hits("large-1", size=3000, _source=["n"])
    assert [(hit["_source"]["n"], hit["_id"]) for hit in hits] == list(enumerate(ids))[1::2]


def test_ingest_counts_and_quotes_what_it_rejects(shared_node):
    reply = shared_node.post("/api/v1/native/ingest?commit=force&detailed_response=true", b'{"n":1}\n\n[2]\n{"n":3}')
    assert [reply[f"num_{name}"] for name in ["docs_for_processing", "ingested_docs", "rejected_docs"]] == [3, 2, 1]
    assert [failure["document"] for failure in reply["parse_failures"]] == ["[2]"]
    assert shared_node.sources("native") == [{"n": 1}, {"n": 3}]
