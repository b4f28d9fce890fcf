"""Starts each engine on loopback, loads it, and asks it the questions of queries.py."""

from __future__ import annotations

import json
import os
import random
import shutil
import socket
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from queries import Query, Where, rfc3339

HITS = 50
BUCKET_MINUTES = 10

Answer = dict[str, float]


class Busy(RuntimeError):
    """The server asked for the request to be sent again later."""


class Connection:
    """A bare keep-alive HTTP/1.1 client: http.client costs more than the fastest answers do."""

    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=7200)  # a forced merge can take long
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.reader = self.socket.makefile("rb")

    def call(self, method: str, target: str, body: bytes = b"", media: str = "application/json") -> bytes:
        head = f"{method} {target} HTTP/1.1\r\nHost: localhost\r\nContent-Type: {media}\r\n"
        self.socket.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        if not (status := self.reader.readline()):
            raise ConnectionError(f"{method} {target}: the server closed the connection")
        fields = (line.lower().rstrip().partition(b": ") for line in iter(self.reader.readline, b"\r\n"))
        headers = {name: value for name, _, value in fields}
        if headers.get(b"transfer-encoding") == b"chunked":
            chunks = []
            while size := int(self.reader.readline(), 16):
                chunks.append(self.reader.read(size + 2)[:-2])
            self.reader.readline()
            reply = b"".join(chunks)
        else:
            reply = self.reader.read(int(headers.get(b"content-length", 0)))
        if not (code := status.split()[1]).startswith(b"2"):
            raise (Busy if code in (b"429", b"503") else RuntimeError)(f"{method} {target}: {status!r} {reply[:500]!r}")
        return reply


def free_port() -> int:
    """One below those that the system gives to outgoing connections, which could take it before its server does."""
    for port in random.sample(range(10_000, 32_000), 1_000):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError("no port is free")


def epoch_ms(text: str) -> int:
    return round(datetime.fromisoformat(text).timestamp() * 1000)


def ranked(values: Iterable[float]) -> Answer:
    return {f"#{rank}": value for rank, value in enumerate(values)}


def leaders(counts: Answer) -> Answer:
    """A top list: every count by rank, and by key unless it nearly ties with the last."""
    last = min(counts.values())
    return ranked(sorted(counts.values())) | {key: count for key, count in counts.items() if count > 1.5 * last}


class Engine(ABC):
    name: str
    bulk_target = "/_bulk"
    bulk_media = "application/x-ndjson"

    def __init__(self, program: str, home: Path, stream_fields: Sequence[str]) -> None:
        self.program, self.home, self.stream_fields = program, home, stream_fields
        self.data, self.port = home / "data", free_port()
        self.environment = dict(os.environ)

    def start(self) -> None:
        self.data.mkdir(parents=True, exist_ok=True)
        command = self.command()
        with (self.home / "log").open("ab") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=self.environment)
        deadline = time.monotonic() + 180
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                self.call("GET", "/")
                return
            except (OSError, RuntimeError):
                time.sleep(0.002)
        raise RuntimeError(f"{self.name} did not start:\n{(self.home / 'log').read_text()[-2000:]}")

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait(120)

    def call(self, method: str, target: str, body: Any = None) -> bytes:
        return Connection(self.port).call(method, target, b"" if body is None else json.dumps(body).encode())

    def prepare(self) -> None:
        """Whatever the engine needs before its first document."""

    def compact(self) -> None:
        """A peer's manual compaction: done for its benefit, and not timed."""

    def tidy(self) -> None:
        """Drops, while the engine is stopped, what it keeps only for searches still running."""

    @abstractmethod
    def command(self) -> list[str]:
        """The command line that starts the engine."""

    @abstractmethod
    def refresh(self) -> None:
        """Returns once every document is searchable."""

    @abstractmethod
    def flush(self) -> None:
        """Returns once every document is on disk in its final form."""

    @abstractmethod
    def request(self, query: Query) -> tuple[str, bytes, str]:
        """The target, body and media type that ask the question."""

    @abstractmethod
    def answer(self, query: Query, reply: bytes) -> Answer:
        """The reply reduced to numbers that every engine must agree on."""


class ElasticApi(Engine):
    def refresh(self) -> None:
        self.call("POST", "/logs-*/_refresh")

    def flush(self) -> None:
        self.call("POST", "/logs-*/_flush")

    def request(self, query: Query) -> tuple[str, bytes, str]:
        return "/logs-*/_search?request_cache=false", json.dumps(self.body(query)).encode(), "application/json"

    @classmethod
    def body(cls, query: Query) -> dict[str, Any]:
        clauses: dict[str, list[Any]] = {"filter": [], "must_not": []}
        for where in query.where:
            clauses["must_not" if where.op == "differs" else "filter"].append(cls.clause(where))
        on_field = {"field": query.field}
        histogram = {"date_histogram": {"field": "@timestamp", "fixed_interval": f"{BUCKET_MINUTES}m"}}
        terms = {"terms": {"field": query.by, "size": 100}}
        aggregations: dict[str, Any] = {
            "histogram": histogram,
            "stacked": {**histogram, "aggs": {"inner": terms}},
            "top": {"terms": {"field": query.by, "size": 10}},
            "average": {**terms, "aggs": {"inner": {"avg": on_field}}},
            "percentile": {"percentiles": {**on_field, "percents": [99]}},
            "distinct": {"cardinality": on_field},
        }
        body: dict[str, Any] = {"query": {"bool": clauses}, "size": 0, "track_total_hits": query.ask == "count"}
        if query.ask in ("latest", "largest"):
            body |= {"size": HITS, "sort": [{query.field or "@timestamp": "desc"}]}
        elif query.ask != "count":
            body["aggs"] = {"outer": aggregations[query.ask]}
        return body

    @staticmethod
    def clause(where: Where) -> Any:
        field, value = where.field, where.value
        match where.op:
            case "during":
                return {"range": {field: {"gte": rfc3339(value[0]), "lt": rfc3339(value[1])}}}
            case "between":
                return {"range": {field: {"gte": value[0], "lte": value[1]}}}
            case "contains":
                return {"wildcard": {field: {"value": f"*{value}*"}}}
        kinds = {"equals": "term", "differs": "term", "word": "match", "phrase": "match_phrase", "prefix": "prefix"}
        return {kinds[where.op]: {field: value}}

    def answer(self, query: Query, reply: bytes) -> Answer:
        result = json.loads(reply)
        outer = result.get("aggregations", {}).get("outer", {})
        buckets = {str(bucket["key"]): bucket for bucket in outer.get("buckets", []) if bucket["doc_count"]}
        match query.ask:
            case "count":
                return ranked([result["hits"]["total"]["value"]])
            case "latest":
                return ranked(epoch_ms(hit["_source"]["@timestamp"]) for hit in result["hits"]["hits"])
            case "largest":
                return ranked(hit["_source"][query.field] for hit in result["hits"]["hits"])
            case "stacked":
                pairs = ((key, inner) for key, bucket in buckets.items() for inner in bucket["inner"]["buckets"])
                return {f"{key} {inner['key']}": inner["doc_count"] for key, inner in pairs}
            case "average":
                return {key: bucket["inner"]["value"] for key, bucket in buckets.items()}
            case "percentile":
                return ranked(outer["values"].values())
            case "distinct":
                return ranked([outer["value"]])
        counts = {key: bucket["doc_count"] for key, bucket in buckets.items()}
        return leaders(counts) if query.ask == "top" else counts


class Millrace(ElasticApi):
    """Default settings and no mapping: the first bulk request creates the index."""

    name = "millrace"

    def command(self) -> list[str]:
        return [self.program, "run", "--data-dir", str(self.data), "--listen", f"127.0.0.1:{self.port}"]

    def tidy(self) -> None:
        subprocess.run([self.program, "gc", "--data-dir", self.data, "--grace", "0s"], check=True, capture_output=True)


class OpenSearch(ElasticApi):
    """Tuned for logs: one shard, no replica, keywords, sorted by time, rare refreshes, best compression."""

    name = "opensearch"

    def command(self) -> list[str]:
        root = Path(self.program).resolve().parent.parent
        (root / "plugins").mkdir(exist_ok=True)
        shutil.copytree(root / "config", self.home / "config", dirs_exist_ok=True)
        self.environment |= {
            "OPENSEARCH_PATH_CONF": str(self.home / "config"),
            "OPENSEARCH_JAVA_OPTS": "-Xms4g -Xmx4g",
            "OPENSEARCH_JAVA_HOME": str(root.parent.parent / "lib/jvm"),
        }
        settings = {
            "path.data": self.data,
            "path.logs": self.home / "logs",
            "network.host": "127.0.0.1",
            "http.port": self.port,
            "transport.port": free_port(),
            "discovery.type": "single-node",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        command = [str(root / "bin/opensearch"), *(f"-E{key}={value}" for key, value in settings.items())]
        if os.geteuid() != 0:
            return command
        subprocess.run(["chown", "-R", "nobody", self.home, root / "logs"], check=True)  # it refuses root
        return ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups", *command]

    def prepare(self) -> None:
        settings = {"number_of_replicas": 0, "refresh_interval": "30s", "codec": "best_compression"}
        settings |= {"sort.field": "@timestamp", "sort.order": "desc"}
        mappings = {
            "dynamic_templates": [
                {"strings": {"match_mapping_type": "string", "mapping": {"type": "keyword"}}},
                {"reals": {"match_mapping_type": "double", "mapping": {"type": "double"}}},
            ],
            "properties": {"@timestamp": {"type": "date"}, "message": {"type": "text"}},
        }
        template = {"index_patterns": ["logs-*"], "template": {"settings": settings, "mappings": mappings}}
        self.call("PUT", "/_index_template/logs", template)

    def compact(self) -> None:
        self.call("POST", "/logs-*/_forcemerge?max_num_segments=1")
        self.flush()
        self.refresh()


class VictoriaLogs(Engine):
    """Given its stream fields. It acknowledges before it syncs, and has no separate indexes."""

    name = "victorialogs"

    def command(self) -> list[str]:
        fields = {"_time_field": "@timestamp", "_msg_field": "message", "_stream_fields": ",".join(self.stream_fields)}
        self.bulk_target = "/insert/elasticsearch/_bulk?" + urlencode(fields)
        listen = f"-httpListenAddr=127.0.0.1:{self.port}"
        patient = ["-retentionPeriod=100y", "-search.maxQueueDuration=10m", "-search.maxQueryDuration=10m"]
        patient.append("-http.connTimeout=0")  # or it ends each connection after two minutes
        return [self.program, f"-storageDataPath={self.data}", listen, *patient]

    def refresh(self) -> None:
        self.call("POST", "/internal/force_flush")

    def flush(self) -> None:
        time.sleep(6)  # it writes to disk on a five-second timer

    def compact(self) -> None:
        self.call("POST", "/internal/force_merge")

    def request(self, query: Query) -> tuple[str, bytes, str]:
        bucket = f"_time:{BUCKET_MINUTES}m"
        pipe = {
            "count": "| stats count() n",
            "latest": f"| sort by (_time desc) limit {HITS}",
            "largest": f"| sort by ({query.field} desc) limit {HITS}",
            "histogram": f"| stats by ({bucket}) count() n",
            "stacked": f"| stats by ({bucket}, {query.by}) count() n",
            "top": f"| top 10 by ({query.by}) hits as n",
            "average": f"| stats by ({query.by}) avg({query.field}) n",
            "percentile": f"| stats quantile(0.99, {query.field}) n",
            "distinct": f"| stats count_uniq_hash({query.field}) n",
        }[query.ask]
        filters = " ".join(map(self.clause, query.where)) or "*"
        form = {"query": f"{filters} {pipe}"}
        if query.ask == "latest" and query.where[0].op == "during":  # `limit` narrows the window by itself
            form = {"query": filters, "limit": str(HITS)}
        return "/select/logsql/query", urlencode(form).encode(), "application/x-www-form-urlencoded"

    def clause(self, where: Where) -> str:
        field, value = where.field, where.value
        match where.op:
            case "during":
                return f"_time:[{rfc3339(value[0])}, {rfc3339(value[1])})"
            case "between":
                return f"{field}:range[{value[0]}, {value[1]}]"
            case "equals" if field in self.stream_fields:
                return f"{{{field}={json.dumps(value)}}}"
        forms = {"equals": "{0}:={1}", "differs": "-{0}:={1}", "prefix": "{0}:={1}*", "contains": "{0}:~{1}"}
        return forms.get(where.op, "{1}").format(field, json.dumps(value))

    def answer(self, query: Query, reply: bytes) -> Answer:
        rows = [json.loads(line) for line in reply.splitlines()]
        match query.ask:
            case "latest":
                return ranked(sorted((epoch_ms(row["_time"]) for row in rows), reverse=True))
            case "largest":
                return ranked(float(row[query.field]) for row in rows)
            case "histogram" | "stacked":
                return {f"{epoch_ms(row['_time'])} {row.get(query.by, '')}".strip(): float(row["n"]) for row in rows}
            case "top":
                return leaders({row[query.by]: float(row["n"]) for row in rows})
            case "average":
                return {row[query.by]: float(row["n"]) for row in rows}
        return ranked(float(row["n"]) for row in rows)
