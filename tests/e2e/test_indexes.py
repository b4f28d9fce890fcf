"""Quickwit's index API, with tags, partitions and retention."""

import pytest

from node import Node, eventually

INDEXES = "/api/v1/indexes"
CONFIG = b"""
version: 0.8
index_id: logs
doc_mapping:
  field_mappings:
    - {name: time, type: datetime, fast: true, input_formats: [rfc3339]}
    - {name: tenant, type: text, tokenizer: raw}
  timestamp_field: time
  tag_fields: [tenant]
  partition_key: hash_mod((tenant), 100)
indexing_settings:
  commit_timeout_secs: 30
"""


def call(node, method, target, body=None, status=200):
    headers = {"Content-Type": "application/yaml"} if isinstance(body, bytes) else None
    reply = node.request(method, INDEXES + target, body, headers)
    assert reply.status == status, reply.body
    return reply.json


def published(node, query=""):
    return call(node, "GET", f"/logs/splits?split_states=Published{query}")["splits"]


def test_an_index_is_created_read_updated_cleared_and_deleted(node):
    created = call(node, "POST", "", CONFIG)
    call(node, "POST", "", CONFIG, 409)
    assert created["index_config"]["doc_mapping"]["max_num_partitions"] == 100
    assert call(node, "PUT", "/logs", created["index_config"]) == created
    node.ingest("logs", [{"time": "2024-01-01T00:00:00Z"}, {"time": "2024-01-01T00:00:09.5Z"}])
    node.ingest("other", [{}])
    node.stop()

    assert call(node.start(), "GET", "?index_id_patterns=lo*") == [created]
    description = call(node, "GET", "/logs/describe")
    assert (description["num_published_docs"], description["min_timestamp"]) == (2, 1704067200)
    assert len(published(node, "&start_timestamp=1704067209")) == 1
    assert published(node, "&start_timestamp=1704067210") == published(node, "&end_timestamp=1704067200") == []
    assert [file["num_docs"] for file in call(node, "DELETE", "/logs?dry_run=true")] == [2]
    assert node.count("logs") == 2

    call(node, "PUT", "/logs/clear")
    assert node.count("logs") == 0
    assert call(node, "GET", "/logs")["index_config"] == created["index_config"]
    call(node, "DELETE", "/logs")
    for method, target in [("GET", ""), ("DELETE", ""), ("GET", "/describe"), ("PUT", "/clear")]:
        call(node, method, f"/logs{target}", status=404)
    call(node, "PUT", "/logs", CONFIG, 404)
    assert call(node, "PUT", "/logs?create=true", CONFIG)["index_uid"] != created["index_uid"]
    assert node.count("other") == 1


@pytest.mark.parametrize(
    ("config", "named"),
    [
        ({"index_id": "../up"}, "../up"),
        ({"index_uri": "file:///elsewhere"}, "index_uri"),
        ({"doc_mapping": {"partition_key": "a,hash_mod(b, 3)"}}, "partition_key"),
        ({"doc_mapping": {"max_num_partitions": 0}}, "max_num_partitions"),
        ({"retention": {"period": "soon"}}, "period"),
        ({"retention": {"period": "0s"}}, "period"),
        ({"indexing_settings": {"commit_timeout_secs": 10**18}}, "commit_timeout_secs"),
    ],
)
def test_a_config_that_cannot_be_obeyed_is_refused_by_name(shared_node, config, named):
    assert named in call(shared_node, "POST", "", {"index_id": "logs"} | config, 400)["message"]
    assert call(shared_node, "GET", "") == []


def test_partitions_keep_their_ids_and_tags_spare_a_search_the_other_splits(node):
    call(node, "POST", "", CONFIG)
    documents = [{"time": "2024-01-01T00:00:00Z", "tenant": "abc"[n % 3], "n": n} for n in range(30)]
    ids = [item["create"]["_id"] for item in node.ingest("logs", documents)]
    node.post("/logs/_flush")
    assert {hit["_id"]: hit["_source"] for hit in node.hits("logs", size=30)} == dict(zip(ids, documents))
    splits = {split["tags"][-1]: split["split_id"] for split in published(node)}
    assert sorted(splits) == ["tenant:a", "tenant:b", "tenant:c"]

    node.stop()
    next(file for file in node.split_files() if file.stem == splits["tenant:c"]).unlink()
    assert node.start().count("logs", {"terms": {"tenant": ["a", "b"]}}) == 20
    assert node.request("POST", "/logs/_count", {"query": {"term": {"tenant": "c"}}}).status == 500
    call(node, "PUT", "/logs/splits/mark-for-deletion", {"split_ids": [splits["tenant:c"]]})
    assert node.term_counts("logs", "tenant") == {"a": 10, "b": 10}


def test_retention_that_is_set_later_drops_old_splits_and_their_files(tmp_path):
    with Node(tmp_path, "--grace", "0s") as node:
        unmerged = {"index_id": "logs", "indexing_settings": {"merge_policy": {"type": "no_merge"}}}
        call(node, "POST", "", unmerged)
        for document in [{"@timestamp": "2001-01-01T00:00:00Z"}, {"undated": True}]:
            node.ingest("logs", [document])
            node.post("/logs/_flush")
        call(node, "PUT", "/logs", unmerged | {"retention": {"period": "30 days"}})
        eventually(lambda: len(node.split_files()) == 1)
        assert node.sources("logs") == [{"undated": True}]
        assert b'millrace_published_documents{index="logs"} 1\n' in node.request("GET", "/metrics").body
