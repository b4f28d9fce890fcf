"""What `compare --wide` measures besides: searches under load, the larger tasks, and writes of every size."""

from __future__ import annotations

import json
import math
import re
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle, islice
from urllib.parse import urlencode

from engines import HITS, Connection, ElasticApi, Engine, Millrace
from loading import Corpus, cpu_seconds, post_bulks, settle
from queries import Query, Roles, Where

Figures = dict[str, float]
Plan = dict[str, list[Query]]

CLIENTS = 16
SELECTIVE = ["needle by id", "latest 50", "latest 50, field + word", "count, word, one hour"]
SCROLL_SIZE = 10_000
WRITING_SECONDS = 3
FORM = "application/x-www-form-urlencoded"


def milliseconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return (time.perf_counter() - began) * 1000


def latencies(engine: Engine, queries: Iterator[Query] | list[Query]) -> Iterator[float]:
    connection = Connection(engine.port)
    return (milliseconds(partial(connection.call, "POST", *engine.request(query))) for query in queries)


def cpu_per_search(engine: Engine, plan: Plan) -> Figures:
    """Each client asks each kind of question once."""
    turns = [[queries[client % len(queries)] for queries in plan.values()] for client in range(CLIENTS)]
    before = cpu_seconds(engine)
    with ThreadPoolExecutor(CLIENTS) as pool:
        searches = sum(pool.map(lambda turn: len(list(latencies(engine, turn))), turns))
    return {f"CPU per search, {CLIENTS} clients, ms": (cpu_seconds(engine) - before) / searches * 1000}


def during_ingest(engine: Engine, corpus: Corpus, plan: Plan) -> Figures:
    """A quarter of the corpus is sent again, at full rate. All the questions follow as soon as it is searchable."""
    questions = cycle(query for turn in zip(*(plan[name] for name in SELECTIVE)) for query in turn)
    lanes = [corpus.bulks[lane : len(corpus.bulks) // 4 : 3] for lane in range(3)]
    times = []
    with ThreadPoolExecutor(len(lanes)) as pool:
        writers = [pool.submit(post_bulks, engine, lane) for lane in lanes]
        for latency in latencies(engine, questions):
            times.append(latency)
            if all(writer.done() for writer in writers):
                break
            time.sleep(0.002)
    engine.refresh()
    medians = [statistics.median(latencies(engine, queries[:3])) for queries in plan.values()]
    settle(engine)
    return {
        "selective p99 during ingest, ms": sorted(times)[len(times) * 99 // 100],
        "questions just after ingest, ms": statistics.geometric_mean(medians),
    }


def export(engine: Engine, count: int) -> None:
    connection = Connection(engine.port)
    if isinstance(engine, ElasticApi):
        body = {"size": SCROLL_SIZE, "sort": ["_doc"]}
        reply, hits = connection.call("POST", "/logs-*/_search?scroll=1m", json.dumps(body).encode()), 0
        while (hits := hits + reply.count(b'"_source"')) < count and b'"_source"' in reply:
            [scroll] = re.findall(rb'"_scroll_id":"([^"]+)"', reply[:1000])
            reply = connection.call("POST", "/_search/scroll", b'{"scroll":"1m","scroll_id":"%s"}' % scroll)
    else:
        form = urlencode({"query": f"* | limit {count}"}).encode()
        hits = connection.call("POST", "/select/logsql/query", form, FORM).count(b"\n")
    assert hits >= count, f"{engine.name} exported {hits} documents"


def open_page(engine: Engine) -> None:
    """The page, all that it links to or imports, and what it asks first, one after the other."""
    connection = Connection(engine.port)
    names = re.findall(r'"ui/files/([^"]+)"', connection.call("GET", "/ui").decode())
    for name in names:
        imported = re.findall(r'from "\./([^"]+)"', connection.call("GET", f"/ui/files/{name}").decode())
        names += [other for other in imported if other not in names]
    connection.call("GET", "/api/v1/indexes")
    for ask in ("latest", "histogram"):
        connection.call("POST", *engine.request(Query(ask, [])))


def tasks(engine: Engine, corpus: Corpus, roles: Roles) -> Figures:
    """A task that an engine has no counterpart of is infinite for it."""
    connection = Connection(engine.port)
    latest: dict[str, object] = {"size": HITS, "sort": [{"@timestamp": "desc"}]}

    def ask(body: object, logsql: str | None) -> float:
        if isinstance(engine, ElasticApi):
            request = "/logs-*/_search?request_cache=false", json.dumps(body).encode(), "application/json"
        elif logsql is not None:
            request = "/select/logsql/query", urlencode({"query": logsql}).encode(), FORM
        else:
            return math.inf
        return milliseconds(partial(connection.call, "POST", *request))

    def count(query: object, logsql: str) -> float:
        return ask({"query": query, "size": 0, "track_total_hits": True}, f"{logsql} | stats count()")

    fields = "/logs-*/_field_caps?fields=*" if isinstance(engine, ElasticApi) else "/select/logsql/field_names?query=*"
    each: dict[str, Callable[[int, str], float]] = {
        "grep over message, ms": lambda _, word: count(
            {"wildcard": {"message": f"*{word[1:-1]}*"}}, f'_msg:~"{word[1:-1]}"'
        ),
        "a word in any field, ms": lambda _, word: count({"query_string": {"query": word}}, f"*:{word}"),
        "best 10 by BM25, ms": lambda _, word: ask({"query": {"match": {"message": word}}}, None),
        "highlight 50, ms": lambda _, word: ask(
            {"query": {"match": {"message": word}}, "highlight": {"fields": {"message": {}}}, **latest}, None
        ),
        "page 200 of 50, ms": lambda turn, _: ask(
            latest | {"from": 9_950 - turn}, f"* | sort by (_time desc) offset {9_950 - turn} limit {HITS}"
        ),
        "field capabilities, ms": lambda *_: milliseconds(partial(connection.call, "GET", fields)),
    }
    figures: Figures = {
        label: statistics.median([work(turn, word) for turn, word in enumerate(roles.words)])
        for label, work in each.items()
    }
    figures["export of half the documents, ms"] = milliseconds(partial(export, engine, corpus.count // 2))
    is_ours = isinstance(engine, Millrace)
    figures["the page's first load, ms"] = milliseconds(partial(open_page, engine)) if is_ours else math.inf
    return figures


def delete_by_query(engine: Engine, where: Where) -> Figures:
    label = "delete by query, ms"
    if not isinstance(engine, ElasticApi):
        return {label: math.inf}
    body = {"query": engine.clause(where)}
    figure = milliseconds(partial(engine.call, "POST", "/logs-*/_delete_by_query?refresh=true", body))
    assert json.loads(engine.call("POST", "/logs-*/_count", body))["count"] == 0
    settle(engine)
    return {label: figure}


def writes(engine: Engine, corpus: Corpus) -> Figures:
    """Time for each document, until it is acknowledged, over some seconds of writing."""
    lines = b"".join(corpus.bulks[:40]).splitlines(keepends=True)

    def write(bulks: list[bytes], deadline: float) -> int:
        sent: list[int] = []

        def until_deadline() -> Iterator[bytes]:
            for bulk in islice(cycle(bulks), 1_000_000):
                yield bulk
                sent.append(bulk.count(b"\n") // 2)
                if time.perf_counter() > deadline:
                    return

        post_bulks(engine, until_deadline())
        return sum(sent)

    figures: Figures = {}
    for size in (1, 100, 10_000):
        bulks = [b"".join(lines[first : first + 2 * size]) for first in range(0, len(lines), 2 * size)]
        for clients in (1, 64):
            shares = [bulks[client % len(bulks) :: clients] for client in range(clients)]
            began = time.perf_counter()
            with ThreadPoolExecutor(clients) as pool:
                documents = sum(pool.map(partial(write, deadline=began + WRITING_SECONDS), shares))
            label = f"bulks of {size:,} from {clients}, µs each"
            figures[label] = (time.perf_counter() - began) / documents * 1e6
            engine.refresh()
    return figures
