"""Push clients, a file, a queue and a topic feed one index in a bucket, while the node is killed again and again."""

import gzip
import json
import random
import time

from mock_kafka import MockKafka

from node import eventually
from sources import Index, Queue, file_source, kafka_source, lines_of, queue_source, source_node, text_of

ROUNDS = 3
FILE_LINES = 2000


def test_each_document_is_indexed_exactly_once(tmp_path, minio, moto):
    chance, bucket, queue = random.Random(1), minio.new_bucket(), Queue(moto)
    environment = minio.environment | {"AWS_ENDPOINT_URL_SQS": moto.url}
    node = source_node(
        tmp_path / "node", "--storage", f"s3://{bucket}/indexes", environment=environment, publish_interval="20ms"
    )
    expected = [f"file-{number}" for number in range(FILE_LINES)]

    # Blank padding makes the file take many commits, at little cost in space.
    padding = gzip.compress(b" " * (1 << 20) + b"\n")
    (tmp_path / "file.gz").write_bytes(b"".join(gzip.compress(line) + padding for line in lines_of(expected)))

    def new_ids(kind, count):
        expected.extend(f"{kind}-{number}" for number in range(len(expected), len(expected) + count))
        return expected[-count:]

    def feed():
        node.ingest("logs", [{"id": id} for id in new_ids("push", 2)], refresh=False)
        kafka.produce("topic", chance.randrange(3), lines_of(new_ids("kafka", 2)))
        key = f"incoming/{len(expected)}"
        minio.client("s3").put_object(Bucket=bucket, Key=key, Body=text_of(new_ids("queue", 2)))
        for _ in range(chance.randint(1, 2)):
            queue.send(f"s3://{bucket}/{key}")

    def published(source):
        return node.count("logs", {"prefix": {"id": source}})

    with MockKafka() as kafka, node:
        kafka.create_topic("topic", 3)
        index = Index(node).create()
        index.add(queue_source("queue", queue.url, "raw_uri"))
        index.add(kafka_source("kafka", kafka, "topic"))
        index.add(file_source("file", tmp_path / "file.gz"))
        kills_in_mid_file = 0
        for source in ["file"] * ROUNDS + ["queue", "kafka"] * ROUNDS:
            # Each kill comes just after this source has published, unless it is the file and that has ended.
            before = published(source)
            eventually(lambda: feed() or published(source) > before or before == FILE_LINES)
            feed()
            time.sleep(chance.uniform(0, 0.02))
            node.kill()
            stored = json.load(minio.client("s3").get_object(Bucket=bucket, Key="indexes/logs/index.json")["Body"])
            kills_in_mid_file += sum(not at["at_end"] for at in stored["sources"]["file"]["checkpoint"].values())
            node.start()

        assert kills_in_mid_file > 0
        queue.await_empty()
        index.await_ids(expected)
        assert index.dead_letters() == []
