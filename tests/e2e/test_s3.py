"""A node whose storage is a bucket."""

import json
import random
import ssl
import subprocess
import threading
from collections import Counter
from datetime import datetime, timedelta, timezone

import pytest

from node import PATIENCE_SECONDS, Node, bulk_body, run_program
from proxy import Proxy, refusal
from services import KEYS

DOCUMENTS = [{"n": n, "message": f"request {n} is done"} for n in range(500)]
NO_KEYS = {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}


def node_on(bucket, home, environment):
    return Node(home, "--storage", f"s3://{bucket}/millrace", "--node-id", "only", environment=environment)


def refusal_to_start(bucket, home, environment):
    arguments = ["--data-dir", home, "--listen", "127.0.0.1:0", "--storage", f"s3://{bucket}"]
    result = run_program("run", *arguments, environment=environment)
    assert result.returncode == 1
    return result.stderr


def test_a_node_is_replaced_without_its_data_directory(minio, tmp_path):
    bucket = minio.new_bucket()
    with node_on(bucket, tmp_path / "first", minio.environment) as first:
        first.ingest("logs", DOCUMENTS[:300])
        first.post("/logs/_flush")
        first.ingest("logs", DOCUMENTS[300:], refresh=False)
    with node_on(bucket, tmp_path / "second", minio.environment) as second:
        assert second.sources("logs", size=1000, sort=["n"]) == DOCUMENTS
    assert "millrace/logs/index.json" in minio.keys(bucket)
    assert all(key.startswith("millrace/") and ".probe" not in key for key in minio.keys(bucket))


@pytest.mark.parametrize("header", ["If-Match", "If-None-Match"])
def test_a_store_that_ignores_a_condition_is_refused(moto, tmp_path, header):
    def strip(exchange):
        del exchange.headers[header]
        return exchange.forward()

    bucket = moto.new_bucket()
    with Proxy(moto, strip) as proxy:
        assert f"ignores {header} " in refusal_to_start(bucket, tmp_path, proxy.environment)
    assert moto.keys(bucket) == []


@pytest.mark.parametrize(
    ("mistake", "reason"),
    [
        ({}, "NoSuchBucket"),
        ({"AWS_SECRET_ACCESS_KEY": "wrong-secret"}, "SignatureDoesNotMatch"),
        ({"AWS_ENDPOINT_URL": "127.0.0.1"}, "AWS_ENDPOINT_URL"),
        (NO_KEYS, "no AWS credentials"),
    ],
)
def test_a_mistake_in_the_settings_is_named_and_no_secret_is_shown(minio, tmp_path, mistake, reason):
    message = refusal_to_start("absent", tmp_path, minio.environment | mistake)
    assert reason in message
    assert "wrong-secret" not in message and KEYS["AWS_SECRET_ACCESS_KEY"] not in message


def test_https_trusts_only_the_certificates_that_it_is_given(minio, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -nodes -newkey ed25519 -subj /CN=store -addext subjectAltName=IP:127.0.0.1".split()
    subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    bucket = minio.new_bucket()
    with Proxy(minio, tls=tls) as proxy:
        assert "certificate" in refusal_to_start(bucket, tmp_path, proxy.environment)
        with node_on(bucket, tmp_path, proxy.environment | {"AWS_CA_BUNDLE": str(certificate)}) as node:
            node.ingest("logs", DOCUMENTS)
            assert node.count("logs") == len(DOCUMENTS)


def test_an_instance_role_is_used_with_its_session_token(minio, tmp_path):
    role = minio.client("sts").assume_role(RoleArn="arn:aws:iam::000000000000:role/x", RoleSessionName="test")
    keys = role["Credentials"]
    expiry = datetime.now(timezone.utc) + timedelta(hours=1)
    document = keys | {"Token": keys["SessionToken"], "SessionToken": None, "Expiration": expiry.isoformat()}
    pages = {"token": "ticket", "": "role", "role": json.dumps(document)}

    with Proxy(minio, lambda exchange: (200, {}, pages[exchange.path.rpartition("/")[2]].encode())) as metadata:
        instance = {
            "AWS_EC2_METADATA_DISABLED": "false",
            "AWS_EC2_METADATA_SERVICE_ENDPOINT": metadata.environment["AWS_ENDPOINT_URL"],
        }
        with node_on(minio.new_bucket(), tmp_path, minio.environment | NO_KEYS | instance) as node:
            node.ingest("logs", DOCUMENTS)
            assert node.count("logs") == len(DOCUMENTS)


def test_lost_replies_and_throttling_lose_and_double_nothing(minio, tmp_path):
    rng, faults = random.Random(1), Counter()

    def misbehave(exchange):
        fault = rng.choices(["none", "lost reply", "lost request", "late error", "throttled"], [12, 2, 1, 1, 1])[0]
        faults[fault] += 1
        reply = None if fault in ("lost request", "throttled") else exchange.forward()
        replies = {"none": reply, "late error": refusal(500, "InternalError"), "throttled": refusal(503, "SlowDown")}
        return replies.get(fault)

    bucket, turns = minio.new_bucket(), 25
    with Proxy(minio, misbehave) as proxy, node_on(bucket, tmp_path, proxy.environment) as node:
        for turn in range(turns):
            node.ingest("logs", [{"turn": turn}] * 10)
            node.post("/logs/_flush")
            assert node.count("logs") == 10 * (turn + 1)
    with node_on(bucket, tmp_path, minio.environment) as node:
        assert node.term_counts("logs", "turn") == {turn: 10 for turn in range(turns)}
    assert len(faults) == 5


def test_nothing_is_acknowledged_during_an_outage_and_the_node_recovers(minio, tmp_path):
    with Proxy(minio) as proxy:
        with node_on(minio.new_bucket(), tmp_path, proxy.environment | {"AWS_MAX_ATTEMPTS": "2"}) as node:
            node.ingest("logs", [{"n": 1}])
            working, proxy.rule = proxy.rule, lambda _: refusal(503, "SlowDown")
            reply = node.request("POST", "/_bulk", bulk_body("logs", [{"n": 2}]))
            assert reply.status == 503
            proxy.rule = working
            node.ingest("logs", [{"n": 3}])
            assert node.sources("logs", sort=["n"]) == [{"n": 1}, {"n": 3}]


def test_a_search_that_waits_for_the_store_times_out_and_holds_up_no_other(minio, tmp_path):
    released = threading.Event()

    def stall(exchange):
        if "/cold/" in exchange.path and exchange.path.endswith(".split"):
            released.wait(PATIENCE_SECONDS)
        return exchange.forward()

    bucket = minio.new_bucket()
    with node_on(bucket, tmp_path, minio.environment) as node:
        node.ingest("cold", DOCUMENTS)
        node.stop()
    with Proxy(minio, stall) as proxy, node_on(bucket, tmp_path, proxy.environment) as node:
        for _ in range(20):
            assert node.post("/cold/_search", {"timeout": "20ms"})["timed_out"]
        node.ingest("warm", DOCUMENTS)
        assert node.sources("warm", size=1000, sort=["n"]) == DOCUMENTS
        released.set()
        assert node.sources("cold", size=1000, sort=["n"]) == DOCUMENTS


def test_gc_removes_orphans_from_a_bucket_and_leaves_what_is_not_its_own(minio, tmp_path):
    bucket = minio.new_bucket()
    with node_on(bucket, tmp_path, minio.environment) as node:
        node.ingest("logs", DOCUMENTS)
        node.stop()
        (split,) = (key for key in minio.keys(bucket) if key.endswith(".split"))
        orphan = f"{split.rpartition('/')[0]}/orphan.split"
        for key in [orphan, "millrace/logs/notes.txt", orphan.replace("millrace/", "millrace-2/")]:
            minio.client("s3").put_object(Bucket=bucket, Key=key, Body=b"x")
        before = set(minio.keys(bucket))

        gc = run_program("gc", "--storage", f"s3://{bucket}/millrace", "--grace", "0s", environment=minio.environment)
        assert gc.returncode == 0, gc.stderr
        assert before - set(minio.keys(bucket)) == {orphan}
        assert node.start().sources("logs", size=1000, sort=["n"]) == DOCUMENTS
