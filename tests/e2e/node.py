"""A real node on loopback, and a client for it."""

import http.client
import json
import os
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("MILLRACE_PROGRAM", ROOT / "build/millrace")
PATIENCE_SECONDS = 300 if "MILLRACE_SANITIZED" in os.environ else 60  # that build is many times slower


def eventually(condition):
    """Polls until the condition gives something true, and gives that."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return result


# Below the ports that the system gives to outgoing connections, one of which could take a port before its server does.
PORTS = cycle(range(10_000 + os.getpid() % 20 * 1_000, 32_000))


def free_port(count=1):
    """The first of so many in a row."""
    for _ in range(1_000):
        ports = list(islice(PORTS, count))
        with suppress(OSError), ExitStack() as probes:
            for port in range(ports[0], ports[0] + count):
                probes.enter_context(socket.create_server(("127.0.0.1", port)))
            return ports[0]
    raise OSError("no port is free")


def run_program(*arguments, environment=None, piped=""):
    variables = os.environ | (environment or {})
    return subprocess.run(
        [PROGRAM, *arguments], env=variables, input=piped, capture_output=True, text=True, timeout=PATIENCE_SECONDS
    )


def bulk_body(index, documents):
    """Documents may be values or JSON texts."""
    action = json.dumps({"create": {"_index": index}})
    texts = (document if isinstance(document, str) else json.dumps(document) for document in documents)
    return "".join(f"{action}\n{text}\n" for text in texts).encode()


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Node:
    def __init__(self, home, *options, environment=None):
        """The options go to `millrace run`, and the environment is laid over that of the tests."""
        home.mkdir(exist_ok=True)
        self.options, self.environment = options, environment or {}
        self.data = home / "data"
        self.log_file = home / "log"
        self.process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def launch(self):
        self.port = free_port()
        command = [PROGRAM, "run", "--data-dir", self.data, "--listen", f"127.0.0.1:{self.port}"]
        with self.log_file.open("ab") as log:
            self.process = subprocess.Popen([*command, *self.options], stderr=log, env=os.environ | self.environment)

    def start(self):
        self.launch()
        try:
            eventually(self.is_ready)
        except BaseException:
            self.process.kill()
            raise
        return self

    def is_ready(self):
        assert self.process.poll() is None, self.log()
        try:
            return self.request("GET", "/health/readyz").status == 200
        except ConnectionError:
            return False

    def stop(self):
        self.process.terminate()
        assert self.process.wait(PATIENCE_SECONDS) == 0, self.log()

    def kill(self):
        """Also fails the test if the node had crashed."""
        self.process.kill()
        assert self.process.wait() in (0, -signal.SIGKILL), self.log()

    def log(self):
        return self.log_file.read_text()

    def split_files(self):
        return sorted(self.data.rglob("*.split"))

    def connect(self):
        return closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS))

    def request(self, method, target, body=None, headers=None):
        """A dictionary is sent as JSON, bytes as they are, and an iterator in chunks."""
        with self.connect() as connection:
            payload = json.dumps(body).encode() if isinstance(body, dict) else body
            connection.request(method, target, payload, {"Content-Type": "application/json", **(headers or {})})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())

    def post(self, target, body=None, headers=None):
        reply = self.request("POST", target, body, headers)
        assert reply.status == 200, reply.body
        return reply.json

    def ingest(self, index, documents, refresh=True):
        verdicts = self.post("/_bulk?refresh=true" if refresh else "/_bulk", bulk_body(index, documents))
        assert not verdicts["errors"], verdicts
        return verdicts["items"]

    def count(self, index, query=None):
        return self.post(f"/{index}/_count", {"query": query or {"match_all": {}}})["count"]

    def hits(self, index, **body):
        return self.post(f"/{index}/_search", body)["hits"]["hits"]

    def sources(self, index, **body):
        return [hit["_source"] for hit in self.hits(index, **body)]

    def aggregate(self, index, aggregation, **body):
        return self.post(f"/{index}/_search", {"size": 0, "aggs": {"it": aggregation}, **body})["aggregations"]["it"]

    def term_counts(self, index, field, **options):
        buckets = self.aggregate(index, {"terms": {"field": field, "size": 60_000, **options}})["buckets"]
        return {bucket["key"]: bucket["doc_count"] for bucket in buckets}
