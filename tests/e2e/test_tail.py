"""Live tail: each new match once, or else counted as missed."""

import json
import random
import socket
from contextlib import ExitStack, contextmanager
from urllib.parse import quote

from cluster import Cluster
from node import eventually
from sources import Index, file_source, source_node, text_of


ALSO_IN_A_CLUSTER = True


class Events:
    def __init__(self, response):
        self.response = response

    def next(self):
        """The next event's name and data, or None at the end."""
        for _ in range(20):  # Each comment stands for a silence.
            line = self.response.readline()
            if not line:
                return None
            if line.startswith(b"event: "):
                return line[7:].strip().decode(), json.loads(self.response.readline().removeprefix(b"data: "))
        raise AssertionError("no event came")

    def hits(self, count):
        events = [self.next() for _ in range(count)]
        assert {name for name, _ in events} == {"hit"}
        return [data for _, data in events]

    def ids(self, count):
        return [hit["_source"]["id"] for hit in self.hits(count)]


@contextmanager
def tail(node, indexes, query=""):
    with node.connect() as connection:
        connection.connect()
        connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 64 << 10)
        connection.request("GET", f"/api/v1/{indexes}/tail?query={quote(query)}")
        with connection.getresponse() as response:
            assert (response.status, response.headers["Content-Type"]) == (200, "text/event-stream")
            yield Events(response)


def publish(node, index, documents):
    node.ingest(index, documents, refresh=False)
    node.post(f"/{index}/_flush")


def published_splits(node, index):
    return node.request("GET", f"/api/v1/indexes/{index}/splits?split_states=Published").json["splits"]


def test_a_hit_is_a_new_match_as_it_was_sent(shared_node):
    publish(shared_node, "sent", [{"level": "error", "id": "published"}])
    shared_node.ingest("sent", [{"level": "error", "id": "fresh"}])
    with tail(shared_node, "sent", "level:error") as events:
        document = {"level": "error", "@timestamp": "1999-01-01", "big": 2**64 - 1, "text": "a\n\nevent: error\r"}
        verdicts = shared_node.ingest("sent", [{"level": "info"}, document], refresh=False)
        assert events.next() == ("hit", {"_index": "sent", "_id": verdicts[1]["create"]["_id"], "_source": document})


def test_matches_come_once_and_in_order_across_publishes_and_merges(shared_node):
    chance = random.Random(1)
    with tail(shared_node, "moving*", "keep:true") as events:
        expected = []
        for turn in range(60):
            ids = range(turn * 100, turn * 100 + chance.randint(1, 100))
            documents = [
                {"id": id, "keep": id % 3 == 0, "timestamp": f"{chance.randint(1990, 2040)}-01-01"} for id in ids
            ]
            expected += [id for id in ids if id % 3 == 0]
            shared_node.ingest("moving", documents, refresh=chance.random() < 0.5)
            if chance.random() < 0.6:
                shared_node.post("/moving/_flush")
        in_order = sorted if isinstance(shared_node, Cluster) else list  # Only each node's keep their order.
        assert in_order(events.ids(len(expected))) == expected
        eventually(lambda: len(published_splits(shared_node, "moving")) < 10)
        shared_node.ingest("moving", [{"id": "last", "keep": True}])
        assert events.ids(1) == ["last"]


def test_any_node_follows_the_writes_of_all_even_of_one_that_dies(tmp_path):
    chance = random.Random(1)
    with Cluster(tmp_path) as cluster:
        near, _, doomed = cluster
        publish(doomed, "logs", [{"id": "published"}])
        doomed.ingest("logs", [{"id": "fresh"}])
        with tail(near, "logs") as events:
            expected = []
            for turn in range(60):
                writer = chance.choice(cluster.nodes)
                expected += (ids := [[writer.id, turn, number] for number in range(chance.randint(1, 20))])
                writer.ingest("logs", [{"id": id} for id in ids], refresh=chance.random() < 0.5)
                if chance.random() < 0.4:
                    writer.post("/logs/_flush")
            doomed.ingest("logs", [{"id": ["c", 60]}], refresh=False)
            doomed.kill()
            assert sorted(events.ids(len(expected) + 1), key=lambda id: id[0]) == sorted([*expected, ["c", 60]])
            eventually(lambda: sum(split["num_docs"] for split in published_splits(near, "logs")) == len(expected) + 3)
            near.ingest("logs", [{"id": "last"}])
            assert events.ids(1) == ["last"]


def test_a_merge_does_not_bring_back_the_documents_of_an_earlier_log(node):
    publish(node, "logs", [{"id": "old"}])
    node.stop()
    node.start()
    with tail(node, "logs") as events:
        for id in range(12):
            publish(node, "logs", [{"id": id}])
        eventually(lambda: all(split["num_docs"] > 1 for split in published_splits(node, "logs")[:1]))
        node.ingest("logs", [{"id": "last"}])
        assert events.ids(13) == [*range(12), "last"]


def test_old_splits_are_not_opened(node):
    node.post("/api/v1/indexes", {"index_id": "logs", "indexing_settings": {"merge_policy": {"type": "no_merge"}}})
    publish(node, "logs", [{"id": "old"}])
    node.stop()
    for file in node.split_files():
        file.unlink()
    node.start()
    with tail(node, "logs") as events:
        publish(node, "logs", [{"id": "new"}])
        assert events.ids(1) == ["new"]


def test_pulled_and_pushed_documents_both_come(tmp_path):
    (tmp_path / "lines").write_bytes(text_of(range(3000)))
    with source_node(tmp_path / "node") as node:
        index = Index(node).create()
        with tail(node, "logs") as events:
            index.call("POST", body=file_source("file", tmp_path / "lines"))
            node.ingest("logs", [{"id": -1}])
            ids = events.ids(3001)
    ids.remove(-1)
    assert ids == list(range(3000))


def test_a_new_index_is_followed_from_its_start_and_one_that_gains_the_alias_from_then_on(shared_node):
    publish(shared_node, "archive", [{"id": "old"}])
    with tail(shared_node, "later-*") as events:
        shared_node.post("/_aliases", {"actions": [{"add": {"index": "archive", "alias": "later-alias"}}]})
        publish(shared_node, "later-1", [{"id": "first"}])
        assert events.ids(1) == ["first"]
        shared_node.ingest("archive", [{"id": "new"}])
        assert [(hit["_index"], hit["_source"]) for hit in events.hits(1)] == [("archive", {"id": "new"})]


def test_a_reader_that_stalls_is_told_how_many_it_missed(shared_node):
    total = 20_000
    with tail(shared_node, "flood*") as stalled, tail(shared_node, "flood*", "id:last") as prompt:
        shared_node.ingest("flood", [{"id": id, "padding": "x" * 2000} for id in range(total)])
        # The other tail is served all along, and is silent for longer than a round waits for its reader.
        assert [prompt.response.readline() for _ in range(4)] == [b": listening\n", b"\n"] * 2
        ids, missed = [], 0
        while len(ids) + missed < total:
            name, data = stalled.next()
            missed += data["count"] if name == "missed" else 0
            ids += [data["_source"]["id"]] if name == "hit" else []
        assert missed > 0 and ids == list(range(total - missed))
        shared_node.ingest("flood", [{"id": "last"}])
        assert stalled.ids(1) == prompt.ids(1) == ["last"]


def test_deleting_the_index_ends_its_tail_with_the_reason(shared_node):
    shared_node.ingest("doomed", [{}])
    with tail(shared_node, "doomed") as events:
        shared_node.request("DELETE", "/doomed")
        assert events.next() == ("error", {"message": "no such index [doomed]"})
        assert events.next() is None


def test_a_bad_request_is_refused_before_the_stream_starts(shared_node):
    for target, status in [("none/tail", 404), ("none*/tail?query=(", 400), ("none*/tail?max_hits=1", 400)]:
        assert shared_node.request("GET", f"/api/v1/{target}").status == status


def test_tails_are_limited_and_a_closed_one_frees_its_place(node):
    with ExitStack() as tails:
        for _ in range(127):
            tails.enter_context(tail(node, "*"))
        with tail(node, "*"):
            refusal = node.request("GET", "/api/v1/*/tail")
            assert refusal.status == 503 and "limit of 128" in refusal.json["message"]
        eventually(lambda: node.request("HEAD", "/api/v1/*/tail").status == 200)
        node.stop()
