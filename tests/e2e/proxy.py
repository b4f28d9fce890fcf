"""A proxy on loopback that puts faults between a node and its object store."""

import http.client
import threading
from contextlib import closing
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from node import PATIENCE_SECONDS


@dataclass
class Exchange:
    method: str
    path: str
    headers: http.client.HTTPMessage
    body: bytes
    upstream: str

    def forward(self):
        """Gives the store's reply: a status, headers and a body."""
        with closing(http.client.HTTPConnection(self.upstream, timeout=PATIENCE_SECONDS)) as connection:
            connection.request(self.method, self.path, self.body or None, dict(self.headers))
            response = connection.getresponse()
            return response.status, dict(response.headers), response.read()


def refusal(status, code):
    return status, {}, f"<Error><Code>{code}</Code></Error>".encode()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.rule(Exchange(self.command, self.path, self.headers, body, self.server.upstream))
        if reply is None:
            self.close_connection = True
            return
        status, headers, body = reply
        self.send_response_only(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            if name != "Transfer-Encoding":
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_DELETE = do_GET = do_HEAD = do_POST = do_PUT = relay


class Proxy(ThreadingHTTPServer):
    """`rule` takes each Exchange and gives the reply, or None to hang up. It may be replaced at any time."""

    request_queue_size = 256

    def __init__(self, service, rule=Exchange.forward, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.rule, self.upstream = rule, urlsplit(service.url).netloc
        url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.environment = service.environment | {"AWS_ENDPOINT_URL": url}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01]).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
