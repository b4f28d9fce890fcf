"""Past a limit, a client gets a 4xx that names it, even while it is still sending."""

import http.client
import select
import socket
import time
from contextlib import ExitStack

import pytest

from guarded import GuardedNode
from node import PATIENCE_SECONDS, Node, bulk_body, eventually

MEBIBYTE = 1 << 20


def open_socket(node):
    return socket.create_connection(("127.0.0.1", node.port), timeout=PATIENCE_SECONDS)


def bulk_head(length):
    return f"POST /_bulk?refresh=true HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n".encode()


def read_reply(connection):
    with http.client.HTTPResponse(connection) as response:
        response.begin()
        return response.status, response.read().decode()


@pytest.fixture(scope="module")
def impatient(tmp_path_factory):
    with Node(tmp_path_factory.mktemp("node"), environment={"MILLRACE_CLIENT_TIMEOUT": "2s"}) as running:
        yield running


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_past_the_limit_is_refused_to_a_client_that_sends_it_all(shared_node, chunked):
    length = {} if chunked else {"Content-Length": 120 * MEBIBYTE}
    reply = shared_node.request("POST", "/_bulk", iter([b" " * MEBIBYTE] * 120), length)
    assert reply.status == 413 and f"limit of {100 * MEBIBYTE} bytes" in reply.json["error"]["reason"]


def test_a_large_body_is_refused_before_it_is_sent_if_its_caller_is(tmp_path):
    with GuardedNode(tmp_path) as node:
        with open_socket(node) as connection:
            connection.sendall(bulk_head(50 * MEBIBYTE))
            assert read_reply(connection)[0] == 401
        assert node.sending(None).request("POST", "/_bulk", b" " * 50 * MEBIBYTE).status == 401


@pytest.mark.parametrize(
    ("start", "complaint"),
    [
        ("GET /health/livez HTTP/1.1\r\nContent-Length: 100000", "no request body"),
        ("GET /health/livez HTTP/1.1\r\nTransfer-Encoding: chunked", "no request body"),
        (f"POST /_search HTTP/1.1\r\nContent-Length: {99 * MEBIBYTE}", "larger than the limit"),
    ],
)
def test_only_a_write_can_claim_memory_for_a_large_body(shared_node, start, complaint):
    with open_socket(shared_node) as connection:
        connection.sendall(f"{start}\r\n\r\n".encode())
        status, body = read_reply(connection)
        assert status == 413 and complaint in body


def test_headers_past_the_limit_are_refused(shared_node):
    reply = shared_node.request("GET", "/", None, {"X-Padding": "x" * MEBIBYTE})
    assert reply.status == 413 and "limit of 16384 bytes" in reply.json["error"]["reason"]


def test_a_connection_past_the_limit_is_told_so_and_takes_nobodys_place(tmp_path):
    def is_served(connection):
        connection.sendall(b"GET /health/livez HTTP/1.1\r\n\r\n")
        return read_reply(connection)[0] == 200

    def take_a_place():
        connection = sockets.enter_context(open_socket(node))
        return connection if is_served(connection) else connection.close()

    with Node(tmp_path, environment={"MILLRACE_MAX_CONNECTIONS": "3"}) as node, ExitStack() as sockets:
        served = [eventually(take_a_place) for _ in range(3)]
        for _ in range(4):
            assert not is_served(sockets.enter_context(open_socket(node)))
        reply = node.request("POST", "/_bulk", b" " * 20 * MEBIBYTE)
        assert (reply.status, reply.headers["Retry-After"]) == (429, "1")
        assert "3 connections (max_connections)" in reply.json["error"]["reason"]
        assert all(map(is_served, served))
        served[0].close()
        eventually(node.is_ready)


@pytest.mark.parametrize("start", [b"GET / HTTP/1.1\r\nX-Slow: ", bulk_head(10_000), bulk_head(MEBIBYTE)])
def test_a_request_that_trickles_in_is_cut_off(impatient, start):
    with open_socket(impatient) as connection:
        connection.sendall(start)
        eventually(lambda: connection.send(b"x") and select.select([connection], [], [], 0.1)[0])
        status, body = read_reply(connection)
        assert status == 408 and "client_timeout" in body


def test_a_long_request_that_keeps_its_pace_is_not(impatient):
    body = bulk_body("steady", [{"text": "x" * 1000}] * 200)
    with open_socket(impatient) as connection:
        connection.sendall(bulk_head(len(body)))
        for start in range(0, len(body), 5000):
            connection.sendall(body[start : start + 5000])
            time.sleep(0.1)
        assert read_reply(connection)[0] == 200
    assert impatient.count("steady") == 200


def test_a_connection_that_never_speaks_is_closed(impatient):
    with open_socket(impatient) as connection:
        assert connection.recv(1) == b""


def test_a_client_that_does_not_read_its_reply_loses_its_place(tmp_path):
    limits = {"MILLRACE_MAX_CONNECTIONS": "1", "MILLRACE_CLIENT_TIMEOUT": "2s"}
    node = Node(tmp_path)
    with node:
        node.ingest("wide", [{"text": "x" * MEBIBYTE}] * 20)
    node.environment = limits

    def stall():
        connection = sockets.enter_context(open_socket(node))
        connection.sendall(b"GET /wide/_search?size=20 HTTP/1.1\r\n\r\n")
        return connection if connection.recv(12) == b"HTTP/1.1 200" else connection.close()

    with node, ExitStack() as sockets:
        stalled = eventually(stall)
        eventually(node.is_ready)
        assert len(stalled.makefile("rb").read()) < 20 * MEBIBYTE
