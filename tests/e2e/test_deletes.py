"""Deleted documents leave results at once, and storage soon after."""

import random

import pytest

from mapped import expect
from node import Node, eventually


ALSO_IN_A_CLUSTER = True
TASKS = "/api/v1/logs/delete-tasks"


def delete(node, query, indexes="logs"):
    return node.post(f"/{indexes}/_delete_by_query", {"query": query})["deleted"]


def await_purge(node):
    eventually(lambda: all(task["finish_timestamp"] for task in expect(node, 200, "GET", TASKS)))


def published(node):
    splits = expect(node, 200, "GET", "/api/v1/indexes/logs/splits?split_states=Published")["splits"]
    return {split["split_id"]: split["num_docs"] for split in splits}


def test_only_the_splits_that_hold_deleted_documents_change_and_their_files_go(tmp_path):
    with Node(tmp_path, "--grace", "0s") as node:
        node.post("/api/v1/indexes", {"index_id": "logs", "indexing_settings": {"merge_policy": {"type": "no_merge"}}})
        for users in [["ann", "bob"], ["bob"] * 3, ["ann"] * 4]:
            node.ingest("logs", [{"user": user} for user in users])
            node.post("/logs/_flush")
        mixed, spared, emptied = sorted(published(node), key=published(node).get)
        assert delete(node, {"term": {"user": "ann"}}) == 5
        assert node.term_counts("logs", "user") == {"bob": 4}
        await_purge(node)
        assert sorted(published(node).values()) == [1, 3]
        assert published(node).keys() & {mixed, spared, emptied} == {spared}
        eventually(lambda: {path.stem for path in node.split_files()} == published(node).keys())


def test_a_tag_goes_from_the_metadata_with_its_last_document(tmp_path):
    with Node(tmp_path, "--grace", "0s") as node:
        node.post("/api/v1/indexes", {"index_id": "logs", "doc_mapping": {"tag_fields": ["user"]}})
        node.ingest("logs", [{"user": "departed", "n": 1}, {"user": "bob", "n": 1}, {"user": "bob", "n": 2}])
        assert delete(node, {"term": {"n": 1}}) == 2
        eventually(lambda: "departed" not in (node.data / "indexes/logs/index.json").read_text())
        [split] = expect(node, 200, "GET", "/api/v1/indexes/logs/splits")["splits"]
        assert [tag for tag in split["tags"] if ":" in tag] == ["user:bob"]
        assert node.count("logs", {"term": {"user": "bob"}}) == 1


def test_while_a_split_cannot_be_rewritten_its_deleted_documents_stay_hidden(node):
    node.ingest("logs", [{"n": n, "kind": "old"} for n in range(4)])
    node.post("/logs/_flush")
    scratch = node.data / ".millrace-scratch"
    scratch.rmdir()
    scratch.touch()
    assert delete(node, {"range": {"n": {"lt": 2}}}) == 2
    expect(node, 200, "PUT", "/logs/_mapping", {"properties": {"kind": {"type": "keyword"}}})
    node.ingest("logs", [{"n": 0, "kind": "new"}])
    assert delete(node, {"terms": {"n": [1, 2]}}) == 1
    eventually(lambda: "purge failed" in node.log())
    assert expect(node, 200, "GET", TASKS)[0]["num_splits_left"] == 1
    left = [{"n": 0, "kind": "new"}, {"n": 3, "kind": "old"}]
    assert node.sources("logs", sort=["n"]) == left
    node.kill()
    scratch.unlink()
    node.start()
    assert node.sources("logs", sort=["n"]) == left
    await_purge(node)
    assert sum(published(node).values()) == 2


@pytest.mark.parametrize("seed", range(3))
def test_writes_deletes_merges_and_crashes_in_any_order_agree_with_a_list(node, seed):
    generator, kept = random.Random(seed), {}
    node.ingest("logs", [{}])
    for step in range(40):
        action = generator.choices(["write", "flush", "delete", "crash"], [10, 5, 5, 1])[0]
        if action == "write":
            written = {step * 10 + n: generator.randrange(4) for n in range(generator.randint(1, 9))}
            node.ingest("logs", [{"id": id, "group": group} for id, group in written.items()], refresh=False)
            kept |= written
        elif action == "delete":
            doomed, before = generator.randrange(4), len(kept)
            kept = {id: group for id, group in kept.items() if group != doomed}
            assert delete(node, {"term": {"group": doomed}}) == before - len(kept)
            assert node.term_counts("logs", "id") == dict.fromkeys(kept, 1)
        elif action == "flush":
            node.post("/logs/_flush")
        else:
            node.kill()
            node.start()
    node.post("/logs/_flush")
    await_purge(node)
    assert node.term_counts("logs", "id") == dict.fromkeys(kept, 1)
    assert sum(published(node).values()) == len(kept) + 1


def test_a_delete_task_takes_quickwits_query_and_times(node):
    node.ingest("logs", [{"timestamp": f"1970-01-01T00:00:0{n}Z", "note": "drop me", "n": n} for n in range(4)])
    task = node.post(TASKS, {"query": "drop", "search_fields": ["note"], "start_timestamp": 1, "end_timestamp": 3})
    assert (task["opstamp"], task["delete_query"]["query"]) == (1, "drop")
    assert node.term_counts("logs", "n") == {0: 1, 3: 1}


def test_a_delete_may_span_indexes_and_take_its_query_from_the_url(node):
    for index in ["logs-1", "logs-2", "other"]:
        node.ingest(index, [{"n": 1}, {"n": 2}])
    assert node.post("/logs-*/_delete_by_query?q=n:1")["deleted"] == 2
    assert node.term_counts("_all", "n") == {1: 1, 2: 3}


@pytest.mark.parametrize(
    ("target", "body"),
    [
        ("/logs/_delete_by_query", None),
        ("/logs/_delete_by_query?df=n", None),
        ("/logs/_delete_by_query", {"query": {"match_all": {}}, "max_docs": 1}),
        ("/logs/_delete_by_query", {"query": {"nonsense": {}}}),
        ("/logs/_delete_by_query?q=n:2", {"query": {"match_all": {}}}),
        (TASKS, {"query": "n:("}),
        (TASKS, {"query": "*", "max_hits": 1}),
    ],
)
def test_a_request_that_is_not_understood_deletes_nothing(shared_node, target, body):
    shared_node.ingest("logs", [{"n": 1}])
    expect(shared_node, 400, "POST", target, body)
    assert expect(shared_node, 200, "GET", TASKS) == []
