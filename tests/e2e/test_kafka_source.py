"""Kafka sources, on librdkafka's mock broker."""

import json
import re

import pytest
from mock_kafka import MockKafka

from node import eventually
from sources import Index, kafka_source, lines_of, source_node

LAG = "millrace_source_lag_offsets"
STRATEGIES = ["range", "cooperative-sticky"]


@pytest.fixture
def kafka():
    with MockKafka() as broker:
        broker.create_topic("topic", 4)
        yield broker


@pytest.fixture
def node(tmp_path):
    with source_node(tmp_path / "node") as running:
        yield running


@pytest.fixture
def index(node):
    return Index(node).create()


def spread(kafka, ids):
    for partition in range(4):
        kafka.produce("topic", partition, lines_of(ids[partition::4]))


def test_tombstones_and_bad_records_are_passed_and_a_restart_goes_on_from_the_checkpoint(index, node, kafka):
    spread(kafka, range(100))
    kafka.produce("topic", 2, [None, b"not JSON", b'{\n  "id": 100\n}\n', None])
    index.add(kafka_source("kafka", kafka, "topic", num_pipelines=3))
    index.await_ids(range(101))
    [letter] = eventually(index.dead_letters)
    assert (letter["partition"], letter["offset"], letter["record"]) == ("topic/2", 26, "not JSON")
    eventually(lambda: index.metric(LAG) == 0)

    node.stop()
    spread(kafka, range(101, 200))
    node.start()
    index.await_ids(range(200))
    assert len(index.dead_letters()) == 1


def test_lag_counts_what_is_not_yet_published(node, kafka):
    node.post(
        "/api/v1/indexes", {"version": "0.9", "index_id": "logs", "indexing_settings": {"commit_timeout_secs": 600}}
    )
    index = Index(node)
    spread(kafka, range(100))
    index.add(kafka_source("kafka", kafka, "topic"))
    eventually(lambda: index.metric(LAG) == 100)
    assert index.count() == 0


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_two_nodes_share_a_topic_through_rebalances(tmp_path, kafka, strategy):
    storage = ["--storage", f"file://{tmp_path}/storage"]
    sent = []

    def send_until(condition):
        def send():
            batch = range(len(sent), len(sent) + 4)
            spread(kafka, batch)
            sent.extend(batch)
            return condition()

        eventually(send)

    with source_node(tmp_path / "first", *storage) as first:
        index = Index(first).create()
        index.add(kafka_source("kafka", kafka, "topic", {"partition.assignment.strategy": strategy}))
        send_until(index.count)
        with source_node(tmp_path / "second", *storage) as second:
            send_until(lambda: Index(second).metric("millrace_source_read_bytes_total"))
            second.stop()
        spread(kafka, range(-4, 0))
        index.await_ids([*range(-4, 0), *sent])


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_offsets_that_the_broker_dropped_are_reported_exactly(index, kafka, strategy):
    kafka.produce("topic", 0, lines_of(range(10)))
    index.add(kafka_source("kafka", kafka, "topic", {"partition.assignment.strategy": strategy}))
    index.await_ids(range(10))
    index.call("PUT", "/kafka/toggle", {"enable": False})
    for first in range(10, 8010, 500):
        padded = (json.dumps({"id": id, "padding": "x" * 1000}).encode() for id in range(first, first + 500))
        kafka.produce("topic", 0, padded)
    kafka.produce("topic", 1, lines_of([-1]))

    index.call("PUT", "/kafka/toggle", {"enable": True})
    [letter] = eventually(index.dead_letters)
    last_lost = int(re.search(r"offsets 10 to (\d+) of topic/0", letter["reason"])[1])
    index.await_ids([*range(-1, 10), *range(last_lost + 1, 8010)])
    assert "offsets lost" in index.node.log() and "actor failed" not in index.node.log()


def test_a_topic_made_anew_halts_its_partition_until_the_checkpoint_is_reset(index, kafka):
    kafka.produce("topic", 0, lines_of(range(10)))
    index.add(kafka_source("kafka", kafka, "topic"))
    index.await_ids(range(10))
    with MockKafka() as fresh:
        fresh.create_topic("topic", 4)
        spread(fresh, range(10, 14))
        index.call("PUT", "/kafka", kafka_source("kafka", fresh, "topic"))
        assert "before its checkpoint 10" in eventually(index.dead_letters)[0]["reason"]
        index.await_ids([*range(10), 11, 12, 13])
        index.call("PUT", "/kafka/reset-checkpoint")
        index.await_ids([*range(14), 11, 12, 13])


def test_a_broker_that_is_down_is_waited_for_and_does_not_hold_up_a_stop(index, node, kafka):
    spread(kafka, range(8))
    index.add(kafka_source("kafka", kafka, "topic"))
    index.await_ids(range(8))
    kafka.set_up(False)
    eventually(lambda: "no broker can be reached" in node.log())
    kafka.set_up(True)
    spread(kafka, range(8, 16))
    index.await_ids(range(16))
    kafka.set_up(False)
    node.stop()


def test_a_secret_is_in_no_reply_and_no_log_line(index, node, kafka):
    client = {"sasl.username": "user", "sasl.password": "hunter2", "debug": "all"}
    source = kafka_source("kafka", kafka, "topic", client)
    source["params"]["client_log_level"] = "debug"
    shown = index.add(source)
    spread(kafka, range(4))
    index.await_ids(range(4))
    assert shown["params"]["client_params"]["sasl.password"] == "***redacted***"
    assert index.request("PUT", "/kafka", shown).status == 400
    for target in ["/api/v1/indexes", "/api/v1/indexes/logs", "/api/v1/indexes/logs/sources/kafka"]:
        body = node.request("GET", target).body
        assert b"sasl.password" in body and b"hunter2" not in body
    assert "sasl.password" in node.log() and "hunter2" not in node.log()
