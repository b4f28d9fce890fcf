"""File sources, and the source API."""

import base64
import gzip
import json
from itertools import count

import pytest

from node import eventually
from sources import Index, file_source, source_node, text_of

INDEX_NUMBERS = count(1)
CLEAN = b'{"a":1}\n{"a":"caf\xc3\xa9"}\n{"a":3}\n'


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("root")


@pytest.fixture(scope="module")
def node(root):
    with source_node(root / "node") as running:
        yield running


@pytest.fixture
def index(node):
    return Index(node, f"logs-{next(INDEX_NUMBERS)}").create()


@pytest.fixture
def path(root, index):
    return root / index.name


@pytest.mark.parametrize("input_format", ["json", "plain_text"])
@pytest.mark.parametrize(
    "contents",
    [
        pytest.param(CLEAN, id="clean"),
        pytest.param(b"\xef\xbb\xbf" + CLEAN, id="byte-order mark"),
        pytest.param(CLEAN.replace(b"\n{", b"\n\xef\xbb\xbf{"), id="joined files with marks"),
        pytest.param(CLEAN.replace(b"\n", b"\r\n"), id="CRLF"),
        pytest.param(b"\n" + CLEAN.replace(b"\n", b"\n \t\r\n\n"), id="blank lines"),
        pytest.param(CLEAN.rstrip(), id="no final line feed"),
        pytest.param(gzip.compress(CLEAN[:10]) + gzip.compress(CLEAN[10:]), id="gzip members"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_documents(index, path, contents, input_format):
    path.write_bytes(contents)
    index.read_file(file_source("file", path, input_format=input_format))
    lines = CLEAN.decode().splitlines()
    expected = [json.loads(line) if input_format == "json" else {"plain_text": line} for line in lines]
    assert sorted(index.documents(), key=str) == sorted(expected, key=str)
    assert index.dead_letters() == []


def test_bad_records_are_searchable_dead_letters_and_the_rest_is_indexed(index, path):
    lines = [b'{"id":1}\n', b'{"id":\n', b"[2]\n", b'{"id":"caf\xe9"}\n', b"x" * (17 << 20) + b"\n", b'{"id":2}\n']
    path.write_bytes(b"".join(lines))
    index.read_file(file_source("file", path))
    index.await_ids([1, 2])
    letters = eventually(index.dead_letters)
    assert [letter["offset"] for letter in letters] == [len(b"".join(lines[:number])) for number in range(1, 5)]
    assert all(letter["source"] == "file" and letter["partition"].startswith(f"file://{path}#") for letter in letters)
    assert [letter["record"] for letter in letters[:2]] == ['{"id":', "[2]"]
    assert base64.b64decode(letters[2]["record_base64"]) == lines[3].rstrip()
    assert "UTF-8" in letters[2]["reason"]
    assert "longer than the limit" in letters[3]["reason"] and letters[3]["record_start"] == "x" * 4096
    assert index.metric("millrace_source_dead_letters_total") == 4


def test_a_file_of_only_bad_records_is_finished_and_not_read_again(tmp_path):
    (tmp_path / "bad").write_bytes(b"not JSON\n")
    with source_node(tmp_path / "node") as node:
        index = Index(node).create()
        index.read_file(file_source("file", tmp_path / "bad"))
        node.stop()
        node.start()
        eventually(lambda: node.log().count("source read to its end") == 2)
        assert len(index.dead_letters()) == 1


def test_a_source_is_toggled_updated_reset_and_deleted(index, path):
    other = path.with_suffix(".other")
    path.write_bytes(text_of([1]))
    other.write_bytes(text_of([2]))
    assert index.add(file_source("file", path, enabled=False))["enabled"] is False
    assert f"{index.name}/file/source" not in index.node.log()

    index.call("PUT", "/file/toggle", {"enable": True})
    index.await_ids([1])
    assert index.call("GET", "/file")["enabled"] is True
    assert f"{index.name}/file/source" in index.node.log()

    assert index.call("PUT", "/file", file_source("file", other))["params"] == {"filepath": str(other)}
    index.await_ids([1, 2])
    index.call("PUT", "/file/reset-checkpoint")
    index.await_ids([1, 2, 2])

    index.call("DELETE", "/file")
    assert index.request("GET", "/file").status == 404
    index.call("PUT", "/file?create=true", file_source("file", path))
    index.await_ids([1, 2, 2, 1])


def test_a_config_may_be_yaml(index, path):
    path.write_bytes(text_of([1]))
    yaml = (
        f"# Saved on Windows\r\nversion: 0.8\r\nsource_id: file\r\nsource_type: file\r\nparams:\r\n  filepath: {path}"
    )
    index.call("POST", "", yaml.encode("utf-8-sig"), {"Content-Type": "application/yaml"})
    index.await_ids([1])


def test_a_request_that_is_wrong_is_refused_with_its_cause(index, path, tmp_path):
    for file in [path, tmp_path / "outside"]:
        file.touch()
    index.add(file_source("file", path))
    kafka = {"source_id": "file", "source_type": "kafka"}
    kafka["params"] = {"topic": "t", "client_params": {"bootstrap.servers": "127.0.0.1:1"}}
    for reply, status, cause in [
        (index.request("POST", "", file_source("file", path)), 409, "exists already"),
        (index.request("POST", "", file_source("new", tmp_path / "outside")), 400, "--source-root"),
        (index.request("POST", "", file_source("new", f"{path}.absent")), 400, "No such file"),
        (index.request("POST", "", file_source("new", index.node.data)), 400, "not a regular file"),
        (index.request("POST", "", b"source_id: new"), 400, "application/yaml"),
        (index.request("PUT", "/new", file_source("new", path)), 404, "no such source"),
        (index.request("PUT", "/file", file_source("new", path)), 400, "the URL"),
        (index.request("PUT", "/file", kafka), 400, "cannot change"),
        (index.request("DELETE", "/_push"), 400, "built in"),
        (Index(index.node, "absent").request("POST", "", file_source("new", path)), 404, "index"),
    ]:
        assert (reply.status, cause in reply.json["message"]) == (status, True), reply.body


def test_a_node_with_no_source_root_reads_no_local_file(shared_node, root):
    (root / "file").touch()
    reply = Index(shared_node).create().request("POST", "", file_source("file", root / "file"))
    assert reply.status == 400 and "--source-root" in reply.json["message"]


def test_an_object_is_read_once_it_is_there(tmp_path, minio):
    bucket, key = minio.new_bucket(), "dt=1/a b+é.json.gz"
    with source_node(tmp_path / "node", environment=minio.environment) as node:
        index = Index(node).create()
        index.add(file_source("object", f"s3://{bucket}/{key}"))
        eventually(lambda: "there is no object" in node.log())
        minio.client("s3").put_object(Bucket=bucket, Key=key, Body=gzip.compress(text_of(range(50_000))))
        index.await_ids(range(50_000))


def test_a_record_that_breaks_the_mapping_is_a_dead_letter(node, index, path):
    node.post(f"/{index.name}/_mapping", {"properties": {"a": {"type": "long"}}})
    path.write_bytes(CLEAN)
    index.read_file(file_source("file", path))
    assert index.documents() == [{"a": 1}, {"a": 3}]
    assert [letter["reason"] for letter in index.dead_letters()] == [
        "failed to parse field [a]: [café] is not of type [long]"
    ]
