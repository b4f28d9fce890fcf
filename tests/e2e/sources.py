"""Source configs, and a view of one index's sources through a node."""

import json
import re
from collections import Counter
from itertools import count

from node import Node, eventually

QUEUE_NUMBERS = count(1)


def source_node(home, *options, environment=None, publish_interval="200ms"):
    """A node that publishes often, and may read the files beside its home."""
    home.mkdir(exist_ok=True)
    settings = home / "node.yaml"
    settings.write_text(f"publish_interval: {publish_interval}\n")
    return Node(home, "--config", settings, "--source-root", home.parent, *options, environment=environment)


def lines_of(ids):
    return [json.dumps({"id": id}).encode() for id in ids]


def text_of(ids):
    return b"".join(line + b"\n" for line in lines_of(ids))


def file_source(id, path, **more):
    return {"version": "0.8", "source_id": id, "source_type": "file", "params": {"filepath": str(path)}, **more}


def queue_source(id, url, message_type, **notification):
    queue = {"type": "sqs", "queue_url": url, "message_type": message_type, "visibility_timeout_secs": 3}
    return {"source_id": id, "source_type": "file", "params": {"notifications": [queue | notification]}}


def kafka_source(id, kafka, topic, client=None, **more):
    # A rebalance of the mock broker takes about as long as a session.
    timing = {"session.timeout.ms": 3000, "heartbeat.interval.ms": 300, "reconnect.backoff.max.ms": 300}
    params = {"topic": topic, "client_params": {"bootstrap.servers": kafka.address, **timing, **(client or {})}}
    return {"source_id": id, "source_type": "kafka", "params": params, **more}


class Queue:
    def __init__(self, moto):
        self.sqs = moto.client("sqs")
        self.url = self.sqs.create_queue(QueueName=f"queue-{next(QUEUE_NUMBERS)}")["QueueUrl"]
        self.arn = self.attributes()["QueueArn"]

    def attributes(self):
        return self.sqs.get_queue_attributes(QueueUrl=self.url, AttributeNames=["All"])["Attributes"]

    def send(self, body):
        self.sqs.send_message(QueueUrl=self.url, MessageBody=body)

    def size(self):
        attributes = self.attributes()
        return int(attributes["ApproximateNumberOfMessages"]) + int(attributes["ApproximateNumberOfMessagesNotVisible"])

    def await_empty(self):
        eventually(lambda: self.size() == 0)


class Index:
    def __init__(self, node, name="logs"):
        self.node, self.name = node, name

    def create(self):
        self.node.post("/api/v1/indexes", {"version": "0.9", "index_id": self.name})
        return self

    def request(self, method, rest="", body=None, headers=None):
        return self.node.request(method, f"/api/v1/indexes/{self.name}/sources{rest}", body, headers)

    def call(self, method, rest="", body=None, headers=None):
        reply = self.request(method, rest, body, headers)
        assert reply.status == 200, reply.body
        return reply.json

    def add(self, source):
        return self.call("POST", "", source)

    def read_file(self, source):
        """Adds a source, and waits until it has published its file."""
        ended = self.node.log().count("source read to its end")
        self.add(source)
        eventually(lambda: self.node.log().count("source read to its end") > ended)

    def count(self):
        return self.node.count(self.name)

    def documents(self):
        return self.node.sources(self.name, size=10_000)

    def await_ids(self, ids):
        """Waits for as many documents, and requires that they have exactly these ids."""
        expected = Counter(ids)
        eventually(lambda: self.count() >= expected.total())
        assert self.node.term_counts(self.name, "id") == expected

    def dead_letters(self):
        self.node.post("/dead-letters*/_refresh")
        query = {"term": {"index": self.name}}
        return self.node.sources("dead-letters*", query=query, size=100, sort=[{"offset": "asc"}])

    def metric(self, name):
        """The sum over this index's series."""
        text = self.node.request("GET", "/metrics").body.decode()
        return sum(map(float, re.findall(rf'^{name}{{.*index="{self.name}".*}} (\S+)$', text, re.MULTILINE)))
