import json

from node import bulk_body, eventually


def test_a_document_comes_back_as_it_was_sent(node):
    text = (
        '{"z":null,"a":{"empty":[],"none":{}},"price":1.50,"big":123456789012345678901234567890,"tiny":1E-7,'
        '"at":"2026-03-01T10:00:00.120+05:30","z":[1,"one",[true]],"a.b":"日本語"}'
    )
    node.ingest("logs", [text])
    assert text.encode() in node.request("GET", "/logs/_search").body


def test_a_bad_document_fails_alone_with_its_reason(node):
    reply = node.post("/_bulk?refresh=true", bulk_body("logs", [{"n": 1}, '{"n":', "[2]", {"n": 3}]))
    items = [item["create"] for item in reply["items"]]
    assert reply["errors"]
    assert [item["status"] for item in items] == [201, 400, 400, 201]
    assert all(item["error"]["reason"] for item in items[1:3])
    assert node.sources("logs") == [{"n": 1}, {"n": 3}]


def test_a_bad_index_name_fails_only_its_own_document(node):
    reply = node.post("/_bulk?refresh=true", bulk_body("../outside", [{"n": 1}]) + bulk_body("logs", [{"n": 2}]))
    assert [item["create"]["status"] for item in reply["items"]] == [400, 201]
    assert node.sources("*") == [{"n": 2}]


def test_verdicts_follow_the_order_of_a_request_over_several_indexes(node):
    names = ["b", "a", "b", "c", "a"]
    body = b"".join(bulk_body(name, [{"n": n}]) for n, name in enumerate(names))
    items = [item["create"] for item in node.post("/_bulk?refresh=true", body)["items"]]
    found = [(hit["_index"], hit["_id"]) for hit in node.hits("*", sort=["n"])]
    assert [item["_index"] for item in items] == names
    assert [(item["_index"], item["_id"]) for item in items] == found
    assert len(set(found)) == len(names)


def test_the_path_names_the_index_for_actions_that_do_not(node):
    node.post("/logs/_bulk?refresh=true", b'{"index":{}}\n{"n":1}\n{"index":{"_index":"other"}}\n{"n":2}\n')
    assert node.sources("logs") == [{"n": 1}]
    assert node.sources("other") == [{"n": 2}]


def test_a_document_becomes_searchable_without_a_refresh(node):
    node.ingest("logs", [{"n": 1}], refresh=False)
    assert eventually(lambda: node.count("logs")) == 1


def test_refresh_waits_for_every_acknowledged_document(node):
    for sent in range(1, 21):
        node.ingest("logs", [{"n": sent}], refresh=False)
        node.post("/logs/_refresh")
        assert node.count("logs") == sent


def test_flush_waits_for_the_publish(node):
    node.ingest("logs", [{"n": n} for n in range(10)], refresh=False)
    node.post("/logs/_flush")
    (split,) = node.split_files()
    (metadata,) = node.data.rglob("logs/index.json")
    assert split.stem in json.dumps(json.loads(metadata.read_text())["splits"])
    assert node.count("logs") == 10


def test_counts_hold_steady_through_publishes_and_merges(node):
    for turn in range(1, 41):
        node.ingest("logs", [{"turn": turn, "n": n} for n in range(25)])
        assert node.count("logs") == 25 * turn
        node.post("/logs/_flush")
        assert node.term_counts("logs", "turn") == {earlier: 25 for earlier in range(1, turn + 1)}
