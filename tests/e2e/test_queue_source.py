"""Files named by SQS messages, on moto."""

import json

import pytest

from node import eventually
from sources import Index, Queue, queue_source, source_node, text_of


@pytest.fixture
def node(tmp_path, moto):
    with source_node(tmp_path / "node", environment=moto.environment) as running:
        yield running


@pytest.fixture
def index(node):
    return Index(node).create()


@pytest.fixture
def queue(moto):
    return Queue(moto)


@pytest.fixture
def bucket(moto):
    return moto.new_bucket()


@pytest.fixture
def upload(moto, bucket):
    def put(key, ids):
        moto.client("s3").put_object(Bucket=bucket, Key=key, Body=text_of(ids))
        return f"s3://{bucket}/{key}"

    return put


def notify(moto, bucket, queue, through_sns=False):
    target = {"QueueArn": queue.arn}
    if through_sns:
        target = {"TopicArn": moto.client("sns").create_topic(Name=bucket)["TopicArn"]}
        moto.client("sns").subscribe(**target, Protocol="sqs", Endpoint=queue.arn)
    kind = "TopicConfigurations" if through_sns else "QueueConfigurations"
    rules = {kind: [target | {"Events": ["s3:ObjectCreated:*", "s3:ObjectRemoved:*"]}]}
    moto.client("s3").put_bucket_notification_configuration(Bucket=bucket, NotificationConfiguration=rules)


@pytest.mark.parametrize("through_sns", [False, True])
def test_the_events_of_a_bucket_are_indexed_and_deleted(index, moto, bucket, queue, upload, through_sns):
    notify(moto, bucket, queue, through_sns)
    index.add(queue_source("queue", queue.url, "s3_notification") | {"num_pipelines": 2})
    for number in range(25):
        upload(f"dt=1/a b+é%{number}.json", [number])
    upload("dt=1/a b+é%0.json", [0])
    upload("empty", [])
    index.await_ids(range(25))
    upload("dt=1/a b+é%0.json", [25])
    queue.await_empty()
    index.await_ids(range(26))
    assert index.dead_letters() == []


def test_an_object_overwritten_before_it_is_read_is_a_dead_letter(index, moto, bucket, queue, upload):
    notify(moto, bucket, queue)
    upload("key", [1])
    upload("key", [2])
    queue.send("no event")
    index.add(queue_source("queue", queue.url, "s3_notification"))
    queue.await_empty()
    index.await_ids([2])
    message, file = sorted(index.dead_letters(), key=lambda letter: letter["partition"])
    assert message["record"] == "no event" and "was replaced" in file["reason"]


def test_an_overwritten_object_is_found_by_its_version(index, moto, bucket, queue, upload):
    s3 = moto.client("s3")
    s3.put_bucket_versioning(Bucket=bucket, VersioningConfiguration={"Status": "Enabled"})
    records = []
    for number in range(2):
        stored = s3.put_object(Bucket=bucket, Key="key", Body=text_of([number]))
        entry = {"key": "key", "size": len(text_of([number])), "eTag": stored["ETag"], "versionId": stored["VersionId"]}
        records.append({"eventName": "ObjectCreated:Put", "s3": {"bucket": {"name": bucket}, "object": entry}})
    queue.send(json.dumps({"Records": records}))
    index.add(queue_source("queue", queue.url, "s3_notification"))
    index.await_ids([0, 1])


def test_a_message_cannot_name_a_file_outside_the_source_roots(index, queue, tmp_path, tmp_path_factory):
    for number, folder in enumerate([tmp_path, tmp_path_factory.mktemp("outside")]):
        (folder / "file").write_bytes(text_of([number]))
        queue.send(f"file://{folder}/file")
    index.add(queue_source("queue", queue.url, "raw_uri"))
    queue.await_empty()
    index.await_ids([0])
    assert "--source-root" in eventually(index.dead_letters)[0]["reason"]


def test_a_message_is_kept_hidden_until_its_file_is_published(node, queue, upload):
    settings = {"indexing_settings": {"commit_timeout_secs": 7}}
    node.post("/api/v1/indexes", {"version": "0.9", "index_id": "logs", **settings})
    index = Index(node)
    queue.send(upload("key", [1]))
    index.add(queue_source("queue", queue.url, "raw_uri"))
    eventually(lambda: index.call("GET", "/queue/shards"))

    def is_published():
        held = queue.size()
        published = index.count() == 1
        assert held == 1 or published
        assert "Messages" not in queue.sqs.receive_message(QueueUrl=queue.url, WaitTimeSeconds=1)
        return published

    eventually(is_published)
    queue.await_empty()
    assert "warning" not in node.log()


@pytest.mark.parametrize("entry_is_lost", [False, True])
def test_a_source_pruned_to_no_shards_works_after_a_restart(index, node, queue, upload, entry_is_lost):
    window = {"deduplication_window_duration_secs": 1, "deduplication_cleanup_interval_secs": 1}
    index.add(queue_source("queue", queue.url, "raw_uri", **window))
    queue.send(upload("first", [1]))
    index.await_ids([1])
    eventually(lambda: index.call("GET", "/queue/shards") == [])
    node.stop()

    file = node.data / "indexes/logs/index.json"
    stored = json.loads(file.read_text())
    assert stored["shard_table"]["queue"] == {}
    if entry_is_lost:
        del stored["shard_table"]["queue"], stored["checksum"]
        file.write_text(json.dumps(stored))

    node.start()
    uri = upload("second", [2])
    queue.send(uri)
    queue.send(uri)
    queue.await_empty()
    index.await_ids([1, 2])


def test_a_source_that_is_deleted_and_added_again_starts_empty(index, queue, upload):
    source, uri = queue_source("queue", queue.url, "raw_uri"), upload("key", [1])
    index.add(source)
    queue.send(uri)
    queue.await_empty()
    assert [shard["shard_state"] for shard in index.call("GET", "/queue/shards")] == ["closed"]

    index.call("DELETE", "/queue")
    index.add(source)
    assert index.call("GET", "/queue/shards") == []
    queue.send(uri)
    index.await_ids([1, 1])


def test_calls_go_to_the_nodes_endpoint_whatever_host_the_url_names(index, queue, upload, moto):
    index.add(queue_source("queue", queue.url.replace(moto.url, "http://127.0.0.1:1"), "raw_uri"))
    queue.send(upload("key", [1]))
    index.await_ids([1])
