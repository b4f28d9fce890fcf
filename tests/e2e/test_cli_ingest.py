"""`millrace ingest` and `millrace import` against a node, with faults on the way."""

import json
import re
import signal
import time
from itertools import count

import pytest

from commands import Commands
from node import PATIENCE_SECONDS, Node, eventually, free_port
from proxy import Proxy
from services import Service

SMALL_BATCHES = "--batch-size", "2KiB"


def numbered(size):
    return "".join(f'{{"n": {n}}}\n' for n in range(size)).encode()


def stored_numbers(node, index="logs"):
    node.post(f"/{index}/_refresh")
    return sorted(source["n"] for source in node.sources(index, size=10_000))


def proxy_to(node, rule):
    return Proxy(Service(f"http://127.0.0.1:{node.port}"), rule)


def url_of(proxy):
    return f"http://127.0.0.1:{proxy.server_port}"


def is_upload(exchange):
    return "/ingest" in exchange.path or "/_bulk" in exchange.path


@pytest.mark.parametrize("options", [(), ("--ids",)])
def test_files_are_searchable_when_it_ends_and_rejections_name_their_lines(node, tmp_path, options):
    node.request("PUT", "/logs", {"mappings": {"properties": {"n": {"type": "integer"}}}})
    (tmp_path / "one file.jsonl").write_bytes(numbered(1000) + b'\n\n{"n": "many"}\n{"n": 1000}\n{"n": }\n')
    (tmp_path / "two.csv").write_text("n\n1001\nnone\n")
    arguments = "ingest", "logs", "one file.jsonl", "-", "two.csv", *SMALL_BATCHES, *options
    outcome = Commands.of(node, tmp_path).run(*arguments, piped=b'[{"n": 1002}]', code=3)
    assert outcome.lines == [{"index": "logs", "stored": 1003, "rejected": 3}]
    assert node.count("logs") == 1003 and stored_numbers(node) == list(range(1003))
    reasons = dict(line.split(": ", 1) for line in outcome.errors.splitlines() if ": note: " not in line)
    assert list(reasons) == ["one file.jsonl:1003", "one file.jsonl:1005", "two.csv:3"]
    assert "[n]" in reasons["two.csv:3"] and "not valid JSON" in reasons["one file.jsonl:1005"]


def test_one_connection_keeps_the_order(node):
    Commands.of(node).run("ingest", "logs", "--connections", "1", *SMALL_BATCHES, piped=numbered(3000))
    assert [source["n"] for source in node.sources("logs", size=3000, sort=["_doc"])] == list(range(3000))


@pytest.mark.parametrize(
    ("path", "config"),
    [
        ("/logs", {"mappings": {"properties": {"timestamp": {"type": "date", "format": "dd/MM/yyyy"}}}}),
        (
            "/api/v1/indexes/logs?create=true",
            {
                "index_id": "logs",
                "doc_mapping": {
                    "field_mappings": [{"name": "timestamp", "type": "datetime", "input_formats": ["%d/%m/%Y"]}]
                },
            },
        ),
    ],
)
def test_times_are_left_to_an_index_that_declares_their_format(node, path, config):
    assert node.request("PUT", path, config).status == 200
    Commands.of(node).run("ingest", "logs", piped=b'{"timestamp": "03/04/2026"}')
    assert node.count("logs", {"range": {"timestamp": {"gte": "2026-04-01", "format": "yyyy-MM-dd"}}}) == 1


def test_nothing_is_sent_if_a_file_is_missing_or_there_is_no_node(node, tmp_path):
    (tmp_path / "a.json").write_bytes(numbered(1))
    commands = Commands.of(node, tmp_path)
    assert "cannot open b.json" in commands.run("ingest", "logs", "a.json", "b.json", code=1).errors
    assert "is a folder" in commands.run("ingest", "logs", "a.json", ".", code=1).errors
    assert "Logs" in commands.run("ingest", "Logs", "a.json", code=2).errors
    assert node.request("HEAD", "/logs").status == 404
    nowhere = f"127.0.0.1:{free_port()}"
    assert nowhere in commands.run("ingest", "logs", "a.json", "--endpoint", nowhere, code=1).errors


def test_a_slow_pipe_is_sent_as_it_comes_and_an_interruption_loses_nothing_that_was_read(node):
    with Commands.of(node).start("ingest", "logs") as process:
        try:
            for number in range(1, 3):
                process.stdin.write(b"a line of text\n")
                process.stdin.flush()
                eventually(lambda: node.request("GET", "/logs/_count").json.get("count") == number)
            process.send_signal(signal.SIGINT)
            assert process.wait(PATIENCE_SECONDS) == 1
            assert json.loads(process.stdout.read())["stored"] == 2
            assert b"stdin:3: interrupted" in process.stderr.read()
        finally:
            process.kill()


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_node_is_tried_again_and_no_line_is_doubled(node, status):
    turns = count()
    with proxy_to(
        node, lambda it: (status, {}, b"") if is_upload(it) and next(turns) % 3 == 0 else it.forward()
    ) as way:
        outcome = Commands(url_of(way)).run("ingest", "logs", *SMALL_BATCHES, piped=numbered(3000))
    assert stored_numbers(node) == list(range(3000)) and "trying again" in outcome.errors


def test_a_node_that_stays_busy_is_given_up_with_what_was_not_stored(node):
    with proxy_to(node, lambda it: (503, {}, b'{"message": "full"}') if is_upload(it) else it.forward()) as way:
        outcome = Commands(url_of(way)).run("ingest", "logs", "--retry-for", "300ms", piped=numbered(5), code=1)
    assert outcome.errors.endswith("stdin:1 to stdin:5: not stored\nmillrace: full\n")


@pytest.mark.parametrize("reply", [None, (504, {}, b""), (200, {}, b"<html>")])
def test_a_batch_whose_reply_is_lost_is_sent_again_only_with_ids(node, reply):
    def lose_third(exchange):
        real = exchange.forward()
        return reply if is_upload(exchange) and next(turns) == 2 else real

    with proxy_to(node, lose_third) as way:
        turns = count()
        outcome = Commands(url_of(way)).run("ingest", "logs", *SMALL_BATCHES, piped=numbered(3000), code=1)
        first, last = map(int, re.search(r"stdin:(\d+) to stdin:(\d+): may or may not be", outcome.errors).groups())
        unsent = int(re.search(r"stdin:(\d+) and all after it: not sent", outcome.errors)[1])
        assert stored_numbers(node) == list(range(unsent - 1)) and "--ids" in outcome.errors
        assert outcome.lines[0]["stored"] == unsent - 1 - (last - first + 1)

        turns = count()
        outcome = Commands(url_of(way)).run("ingest", "other", "--ids", *SMALL_BATCHES, piped=numbered(3000))
        assert stored_numbers(node, "other") == list(range(3000))
        assert outcome.lines == [{"index": "other", "stored": 3000, "rejected": 0}]


def test_with_ids_it_outlasts_a_crash_of_the_node(node):
    turns = count()

    def crash_once(exchange):
        way.upstream = exchange.upstream = f"127.0.0.1:{node.port}"
        reply = exchange.forward()
        if not is_upload(exchange) or next(turns) != 3:
            return reply
        node.kill()
        node.start()

    with proxy_to(node, crash_once) as way:
        Commands(url_of(way)).run("ingest", "logs", "--ids", "--connections", "1", *SMALL_BATCHES, piped=numbered(500))
    assert stored_numbers(node) == list(range(500))


def test_a_terminal_shows_progress_and_a_summary(node, tmp_path):
    def slowly(exchange):
        time.sleep(0.3)
        return exchange.forward()

    (tmp_path / "a.json").write_bytes(numbered(50_000) + b"\x1b[2J\n" * 60)
    with proxy_to(node, slowly) as way:
        shown = Commands(url_of(way), tmp_path).on_terminal("ingest", "logs", "a.json", code=3)
    assert re.search(r"\r\[#+ *\] +\d+%  [\d,]+ stored  [\d.]+ \w+/s  \d+:\d\d left", shown)
    assert shown.count("not a JSON object") == 50 and "More are rejected" in shown and "\x1b" not in shown
    assert re.search(r"Stored 50,000 documents in logs in .*; rejected 60.\n$", shown)


@pytest.fixture
def origin(tmp_path):
    with Node(tmp_path / "origin") as running:
        lines = (f'{{"create":{{"_id":"id \\"{n}"}}}}\n{{"n":{n},"exact":1.10}}\n' for n in range(2500))
        running.post("/old/_bulk?refresh=true", "".join(lines).encode())
        yield running


def test_import_copies_documents_with_their_ids_and_digits(node, origin):
    commands, source = Commands.of(node), f"http://127.0.0.1:{origin.port}"
    outcome = commands.run("import", "--from", source, "old", "--page-size", "1000")
    assert outcome.lines == [{"index": "old", "stored": 2500, "rejected": 0}]
    assert stored_numbers(node, "old") == list(range(2500))
    assert node.request("GET", "/old/_source/id%20%227").body == b'{"n":7,"exact":1.10}'
    assert origin.request("DELETE", "/_search/scroll/_all").json["num_freed"] == 0

    assert commands.run("import", "--from", source, "old", "--query", "n:<3", code=3).errors.count("exists") == 3
    commands.run("import", "--from", source, "old", "few", "--query", "n:<3", "--new-ids")
    assert stored_numbers(node, "few") == [0, 1, 2] and node.request("GET", "/few/_doc/id%20%221").status == 404
    assert "no such index" in commands.run("import", "--from", source, "none", code=1).errors


def test_import_can_copy_the_mapping(node, origin):
    origin.request("PUT", "/typed", {"mappings": {"properties": {"at": {"type": "date", "format": "epoch_second"}}}})
    origin.ingest("typed", [{"at": 1773583500}])
    Commands.of(node).run("import", "--from", f"127.0.0.1:{origin.port}", "typed", "--mapping")
    assert node.count("typed", {"range": {"at": {"gte": "2026", "format": "yyyy"}}}) == 1


def test_import_reads_a_server_that_answers_as_quickwit_does(node, origin):
    def as_quickwit(exchange):
        assert "Authorization" not in exchange.headers
        if exchange.path == "/api/v1/version":
            return 200, {}, b'{"build": {"version": "0.9.0"}}'
        if not exchange.path.startswith("/api/v1/_elastic/"):
            return 404, {}, b""
        reply = json.loads(exchange.forward()[2])
        for hit in reply.get("hits", {}).get("hits", []):
            hit["_id"] = ""
        return 200, {}, json.dumps(reply, indent=2).encode()

    with proxy_to(origin, as_quickwit) as way:
        Commands.of(node, MILLRACE_TOKEN="ours").run("import", "--from", url_of(way), "old", "--page-size", "999")
    assert stored_numbers(node, "old") == list(range(2500))


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda reply: reply["hits"]["hits"].clear(), "ended after 1,000 of 2,500"),
        (lambda reply: reply["_shards"].update(failed=1), "only a part"),
        (lambda reply: reply.update(timed_out=True), "only a part"),
        (lambda reply: reply["hits"]["hits"][0].pop("_source"), "_source"),
    ],
)
def test_import_fails_rather_than_miss_documents(node, origin, damage, reason):
    def damage_later_pages(exchange):
        status, _, body = exchange.forward()
        reply = json.loads(body)
        if (exchange.method, exchange.path) == ("POST", "/_search/scroll"):
            damage(reply)
        return status, {}, json.dumps(reply).encode()

    with proxy_to(origin, damage_later_pages) as way:
        outcome = Commands.of(node).run("import", "--from", url_of(way), "old", "--page-size", "1000", code=1)
    assert reason in outcome.errors and outcome.lines[0]["stored"] == 1000
