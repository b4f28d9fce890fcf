import gzip
import http.client
import json
import socket

import pytest

from node import PATIENCE_SECONDS, bulk_body

DOCUMENTS = [{"n": n, "message": "x" * 200} for n in range(2000)]


def open_socket(node):
    return socket.create_connection(("127.0.0.1", node.port), timeout=PATIENCE_SECONDS)


def test_the_root_and_the_health_endpoints_answer(shared_node):
    assert shared_node.request("GET", "/").json["version"]["number"]
    assert shared_node.request("GET", "/health/livez").status == 200


def test_the_api_is_also_served_under_its_prefix(shared_node):
    shared_node.post("/api/v1/_elastic/_bulk?refresh=true", bulk_body("prefixed", [{"n": 1}]))
    assert shared_node.post("/api/v1/_elastic/prefixed/_count")["count"] == 1


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize("compressed", [False, True])
def test_a_body_may_be_chunked_and_compressed(shared_node, chunked, compressed):
    index = f"body-{chunked}-{compressed}".lower()
    body = gzip.compress(bulk_body(index, DOCUMENTS)) if compressed else bulk_body(index, DOCUMENTS)
    chunks = (body[start : start + 999] for start in range(0, len(body), 999))
    headers = {"Content-Encoding": "gzip"} if compressed else {}
    shared_node.post("/_bulk?refresh=true", chunks if chunked else body, headers)
    assert shared_node.sources(index, size=len(DOCUMENTS), sort=["n"]) == DOCUMENTS


def test_a_gzip_body_that_is_cut_short_is_refused_whole(shared_node):
    body = gzip.compress(bulk_body("cut", DOCUMENTS))[:-20]
    assert shared_node.request("POST", "/_bulk?refresh=true", body, {"Content-Encoding": "gzip"}).status == 400
    assert shared_node.request("GET", "/cut/_count").status == 404


def test_a_client_that_expects_100_continue_is_told_to_go_on(shared_node):
    body = bulk_body("patient", [{"n": 1}])
    head = (
        f"POST /_bulk?refresh=true HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: {len(body)}"
    )
    with open_socket(shared_node) as connection, connection.makefile("rb") as replies:
        connection.sendall(f"{head}\r\n\r\n".encode())
        assert replies.readline().startswith(b"HTTP/1.1 100")
        http.client.parse_headers(replies)
        connection.sendall(body)
        assert replies.readline().startswith(b"HTTP/1.1 200")
    assert shared_node.count("patient") == 1


def test_one_connection_serves_many_requests_and_outlives_errors(shared_node):
    shared_node.ingest("kept", [{"n": 1}])
    with shared_node.connect() as connection:
        connection.connect()
        first_socket = connection.sock
        for index, body, status in [("kept", "{}", 200), ("absent", "{}", 404), ("kept", "{", 400)] * 5:
            connection.request("POST", f"/{index}/_search", body)
            response = connection.getresponse()
            assert json.load(response) and response.status == status
        assert connection.sock is first_socket


def test_a_request_that_is_not_http_does_no_harm(shared_node):
    with open_socket(shared_node) as connection:
        connection.sendall(b"\x00\xff nonsense\r\n\r\n")
        assert connection.recv(12) == b"HTTP/1.1 400"
    assert shared_node.is_ready()


def test_a_bulk_whose_client_hangs_up_midway_adds_nothing(shared_node):
    body = bulk_body("dropped", DOCUMENTS)
    with open_socket(shared_node) as connection:
        connection.sendall(
            f"POST /_bulk HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body) + 1}\r\n\r\n".encode() + body
        )
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(12) != b"HTTP/1.1 200"
    shared_node.ingest("dropped", [{"n": -1}])
    assert shared_node.count("dropped") == 1
