"""The endpoints behind the web page: patterns and the supervision tree."""

from collections import Counter
from urllib.parse import quote

import pytest

from node import eventually
from sources import Index, file_source, source_node, text_of

PATTERNS = {
    "user * logged in from *": "user u{0} logged in from 10.0.{0}.7",
    "request * took *": "request 123e4567-e89b-face-a456-{0:012x} took {0}ms",
    r"is \*.log in C:\\temp\? * größe": "is *.log in C:\\temp? {0:X}0 größe",
    "started": "started",
}


def patterns(node, index, parameters="", body=None):
    return node.post(f"/api/v1/{index}/patterns?{parameters}", body)


def source(node, name):
    return next(each for each in node.request("GET", "/api/v1/actors").json["sources"] if each["source"] == name)


@pytest.mark.parametrize("distinct", [2, 5000], ids=["whole values", "templates"])
def test_patterns_are_counted_exactly_however_the_column_is_stored(shared_node, distinct):
    index = f"patterns-{distinct}"
    names = list(PATTERNS)
    chosen = [names[number % 10 % 4] for number in range(10_000)]
    documents = [{"n": n, "message": PATTERNS[name].format(n // 10 % distinct)} for n, name in enumerate(chosen)]
    shared_node.ingest(index, documents[:9000] + [{"message": 5}, {}])
    shared_node.post(f"/{index}/_flush")
    shared_node.ingest(index, documents[9000:])

    reply = patterns(shared_node, index)
    assert {each["pattern"]: each["count"] for each in reply["patterns"]} == Counter(chosen)
    assert (reply["num_hits"], reply["other_count"]) == (10_002, 0)
    for name, count in Counter(chosen).items():
        assert shared_node.count(index, {"wildcard": {"message.keyword": name}}) == count

    narrowed = patterns(shared_node, index, f"size=1&query={quote('n:>=2')}", {"query": {"range": {"n": {"lt": 7}}}})
    assert narrowed == {"num_hits": 5, "patterns": [{"pattern": names[2], "count": 2}], "other_count": 3}
    for refused in ["q=x", "query=(", "size=1001"]:
        assert shared_node.request("GET", f"/api/v1/{index}/patterns?{refused}").status == 400


def test_the_supervision_tree_shows_a_failing_source_until_it_is_deleted(tmp_path):
    file = tmp_path / "lines.gz"
    file.touch()
    with source_node(tmp_path / "node") as node:

        def tree():
            return node.request("GET", "/api/v1/actors").json

        def actors():
            return {actor["path"]: actor for actor in tree()["actors"]}

        index = Index(node).create()
        index.call("POST", body=file_source("file", file, enabled=False))
        assert source(node, "file")["state"] == "disabled"
        file.unlink()
        index.call("PUT", "/file/toggle", {"enable": True})
        eventually(lambda: actors().get("logs/file/source", {}).get("restarts"))
        found = actors()
        assert list(found) == sorted(found)
        assert "lines.gz" in found["logs/file/source"]["last_error"]
        assert found["logs/_push/indexer"] == {
            "path": "logs/_push/indexer",
            "index": "logs",
            "source": "_push",
            "state": "running",
            "generation": 1,
            "restarts": 0,
            "last_error": None,
            "backlog": 0,
        }
        eventually(lambda: source(node, "file")["state"] == "restarting")
        failure = next(event for event in tree()["events"] if event["event"] == "actor failed")
        assert (failure["actor"], failure["reason"]) == ("logs/file/source", found["logs/file/source"]["last_error"])
        index.call("DELETE", "/file")
        eventually(lambda: "logs/file/source" not in actors())


def test_a_source_lags_by_what_it_has_not_published(tmp_path):
    (tmp_path / "lines").write_bytes(text_of(range(10)))
    with source_node(tmp_path / "node", publish_interval="1h") as node:
        node.ingest("logs", [{}] * 3)
        node.ingest("logs", [{}] * 4)
        assert source(node, "_push")["unpublished_documents"] == 7
        eventually(lambda: source(node, "_push")["lag_seconds"] > 0.05)
        node.post("/logs/_flush")
        caught_up = {"index": "logs", "state": "running", "unpublished_documents": 0, "lag_seconds": 0}
        assert source(node, "_push") == {"source": "_push", "type": "push", "lag_offsets": None, **caught_up}

        Index(node).call("POST", body=file_source("file", tmp_path / "lines"))
        eventually(lambda: node.count("logs") == 17)
        eventually(lambda: source(node, "file") == {"source": "file", "type": "file", "lag_offsets": 0, **caught_up})
