"""The commands that search, follow and manage a node."""

import json
import signal
import subprocess
from datetime import datetime, timedelta, timezone

import pytest

from commands import Commands
from node import PATIENCE_SECONDS, PROGRAM, ROOT, Node, eventually, free_port
from test_tls import SecureNode


def ago(**amount):
    return (datetime.now(timezone.utc) - timedelta(**amount)).strftime("%FT%TZ")


@pytest.fixture(scope="module")
def commands(shared_node):
    shared_node.ingest(
        "logs",
        [
            {"@timestamp": ago(minutes=5), "n": 1, "level": "error", "message": "disk full", "host": {"name": "web-1"}},
            {"@timestamp": "2020-01-01T00:00:00.123Z", "n": 2, "level": "error", "message": "disk slow"},
            {
                "@timestamp": ago(minutes=1),
                "n": 3,
                "level": "info",
                "message": "all is well",
                "host": {"name": "1-web"},
            },
            {"timestamp": ago(minutes=2), "n": 4, "level": "warn", "message": "cup full"},
        ],
    )
    return Commands.of(shared_node)


def found(commands, *arguments, index="logs"):
    return [document["n"] for document in commands.run("search", index, *arguments).lines]


def test_search_reads_quickwits_language_and_gives_the_newest_first(commands):
    assert found(commands) == [3, 1, 2, 4]
    assert found(commands, "disk full") == found(commands, "disk", "full") == found(commands, "host.name:web-1") == [1]
    assert found(commands, "cup OR disk AND slow") == [2, 4]
    assert found(commands, "level:error", "--reverse") == [2, 1]
    assert found(commands, "--sort", "n", "--limit", "2") == [4, 3]
    assert found(commands, "nothing") == []


def test_search_takes_a_period_and_counts(commands):
    assert found(commands, "--since", "15m") == [3, 1, 4]
    assert found(commands, "--since", "2020-01-01T00:00:00.123Z", "--until", "3m") == [1, 2]
    assert found(commands, "--until", "2020-01-01T00:00:00.123Z") == []
    assert commands.run("search", "logs", "full", "--since", "3m", "--count").out == "1\n"
    assert commands.run("search", "log*", "--count").out == "4\n"


def test_search_goes_by_the_time_field_that_an_index_declares(commands, shared_node):
    fields = [{"name": "at", "type": "datetime", "input_formats": ["unix_timestamp"], "fast": True}]
    shared_node.post(
        "/api/v1/indexes", {"index_id": "own", "doc_mapping": {"timestamp_field": "at", "field_mappings": fields}}
    )
    now = int(datetime.now().timestamp())
    shared_node.ingest("own", [{"at": now - 10, "n": 1}, {"at": now - 9000, "n": 2}, {"at": now - 20, "n": 3}])
    assert found(commands, "--since", "1h", index="own") == [1, 3]


def test_search_prints_only_the_fields_that_are_asked_for(commands):
    assert commands.run("search", "logs", "n:1", "--fields", "n,host.name").lines == [
        {"n": 1, "host": {"name": "web-1"}}
    ]
    table = commands.on_terminal("search", "logs", "level:error", "--fields", "host.name,n")
    assert table == "host.name  n\nweb-1      1\n           2\n"


def test_a_terminal_gets_a_table_and_none_of_a_logs_control_characters(commands, shared_node):
    hostile = "\x1b[2J\x1b]0;title\x07\x9b31m\u202e\r\nnext"
    shared_node.ingest("hostile", [{"message": hostile, hostile: hostile, "level": "x", "long": "y" * 300}])
    for options in [(), ("--output", "json"), ("--fields", "*")]:
        shown = commands.on_terminal("search", "hostile", *options, columns=150)
        assert shown.replace("\n", "").isprintable() and "\\u001b[2j" in shown.lower()
    assert json.loads(commands.on_terminal("search", "hostile", "--output", "json"))["message"] == hostile
    assert commands.on_terminal("search", "logs", "slow") == (
        "TIME                      LEVEL  MESSAGE\n2020-01-01T00:00:00.123Z  error  disk slow  n=2\n"
    )


def test_an_export_has_no_cap_and_ends_quietly_when_its_reader_does(node):
    commands = Commands.of(node)
    node.ingest("big", [{"@timestamp": f"2026-01-01T00:00:{n % 3:02}Z", "n": n} for n in range(25_000)])
    assert sorted(found(commands, "--all", index="big")) == list(range(25_000))
    assert len(found(commands, "--limit", "10001", index="big")) == 10_001
    assert commands.run("search", "big").errors == "20 of 25,000 matches; see --limit and --all\n"
    with commands.start("search", "big", "--all") as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.wait(PATIENCE_SECONDS), process.stderr.read()) == (0, b"")
    assert node.request("DELETE", "/_search/scroll/_all").json["num_freed"] == 0
    with open("/dev/full", "wb") as full, commands.start("search", "big", stdout=full) as process:
        assert process.wait(PATIENCE_SECONDS) == 1 and b"No space left" in process.stderr.read()


@pytest.mark.parametrize(
    ("arguments", "code", "reason"),
    [
        (["search", "missing"], 1, "no such index"),
        (["search", "logs", "level:("], 2, "query"),
        (["search", "logs", "--since", "soon"], 2, "--since"),
        (["search", "logs", "--all", "--count"], 2, "only one"),
        (["search", "logs", "--output", "xml"], 2, "--output"),
        (["search", "logs", "--endpoint", "http://ann:secret@127.0.0.1"], 2, "cannot hold credentials"),
        (["search"], 2, "millrace search --help"),
        (["tail", "logs", "level:("], 2, "query"),
        (["index", "delete", "--index", "logs"], 2, "--yes"),
        (["index", "delete", "--yes", "--index", "logs/sources/a"], 2, "not a valid name"),
        (["index"], 2, "describe"),
    ],
)
def test_a_failure_has_its_exit_code_and_reason(commands, arguments, code, reason):
    outcome = commands.run(*arguments, code=code)
    assert reason in outcome.errors and "secret" not in outcome.errors and outcome.out == ""


def test_credentials_come_from_the_environment_or_a_file_and_https_needs_its_certificate(tmp_path):
    node = SecureNode(tmp_path)
    create = node.create_credential
    (tmp_path / "token").write_text(create("writer-of-logs", "--scope", "write", "--index", "logs") + "\n")
    token = create("reader-of-all", "--scope", "read")
    create("ann", "--scope", "read", password="correct horse")
    with node:
        url, trust = f"https://127.0.0.1:{node.port}", {"MILLRACE_CA_FILE": str(node.files / "cert.pem")}
        anyone = Commands(url, tmp_path, **trust)
        anyone.run("ingest", "logs", "--token-file", "token", piped=b'{"n": 1}')
        for variables in [
            {"MILLRACE_TOKEN": token},
            {"MILLRACE_API_KEY": token},
            {"MILLRACE_USER": "ann", "MILLRACE_PASSWORD": "correct horse"},
        ]:
            assert found(Commands(url, **trust, **variables)) == [1]
        assert "MILLRACE_TOKEN" in anyone.run("ingest", "logs", piped=b"{}", code=1).errors
        assert "writer-of-logs" in anyone.run("search", "logs", "--token-file", "token", code=1).errors
        assert "not stored" in anyone.run("ingest", "other", "--token-file", "token", piped=b"{}", code=1).errors
        assert "--ca-file" in Commands(url, MILLRACE_TOKEN=token).run("search", "logs", code=1).errors


def test_tail_prints_new_matches(node):
    node.ingest("logs", [{"level": "error", "n": 0}])
    with Commands.of(node).start("tail", "logs", "level:error", "--fields", "n", "--limit", "2") as process:
        try:
            assert b"following" in process.stderr.readline()
            node.ingest("logs", [{"level": "info", "n": 1}, {"level": "error", "n": 2}])
            assert process.stdout.readline() == b'{"n":2}\n'
            node.ingest("logs", [{"level": "error", "n": 3}] * 2)
            assert (process.wait(PATIENCE_SECONDS), process.stdout.read()) == (0, b'{"n":3}\n')
        finally:
            process.kill()


def test_tail_goes_on_after_the_node_restarts_and_tells_of_the_gap(tmp_path):
    with Node(tmp_path) as node, pytest.MonkeyPatch.context() as patch:
        node.ingest("logs", [{"n": 0}])
        with Commands.of(node).start("tail", "logs", "--limit", "1") as process:
            try:
                process.stderr.readline()
                node.stop()
                patch.setattr("node.free_port", lambda: node.port)
                node.start()
                assert b"trying again" in process.stderr.readline()
                assert b"meanwhile is not shown" in process.stderr.readline()
                node.ingest("logs", [{"n": 1}])
                assert (process.wait(PATIENCE_SECONDS), process.stdout.read()) == (3, b'{"n":1}\n')
            finally:
                process.kill()


def test_actors_shows_the_tree(commands):
    actors = commands.run("actors").lines
    assert any(actor["index"] == "logs" and actor["state"] == "running" for actor in actors)
    title, *rows = commands.on_terminal("actors").splitlines()
    assert title.split() == ["ACTOR", "STATE", "RESTARTS", "BACKLOG", "LAST", "ERROR"]
    own = rows[rows.index("logs") :]
    assert own[1].split() == ["janitor", "running", "0", "0"]
    assert own[own.index("  _push") + 1].startswith("    indexer ")
    assert sum("running" in row for row in rows) == len(actors)
    assert all(event.keys() >= {"time", "actor"} for event in commands.run("actors", "--events").lines)


def test_an_index_and_its_splits_are_managed_as_in_quickwit(node, tmp_path):
    commands, index = Commands.of(node, tmp_path), ("--index", "logs")
    (tmp_path / "index.yaml").write_text("version: 0.9\nindex_id: logs\n")
    commands.run("index", "create", "--index-config", "index.yaml")
    assert "exists" in commands.run("index", "create", "--index-config", "index.yaml", code=1).errors
    retained = b'{"index_id": "logs", "retention": {"period": "36500 days"}}'
    commands.run("index", "update", *index, "--index-config", "-", piped=retained)
    assert node.request("GET", "/api/v1/indexes/logs").json["index_config"]["retention"]["period"]
    commands.run(
        "index", "ingest", *index, "--force", piped=b'{"@timestamp": "2026-03-15T14:05:00Z", "n": 1}\n{"n": 2}'
    )

    assert [(one["index_id"], one["num_docs"]) for one in commands.run("index", "list").lines] == [("logs", 2)]
    assert commands.run("index", "describe", *index).lines[0]["num_published_docs"] == 2
    assert "2026-03-15T14:05:00Z" in commands.on_terminal("index", "describe", *index)
    [reply] = commands.run(
        "index", "search", *index, "--query", "n:2", "--aggregation", '{"a": {"sum": {"field": "n"}}}'
    ).lines
    assert (reply["hits"], reply["aggregations"]) == ([{"n": 2}], {"a": {"value": 2}})

    [split] = commands.run("split", "list", *index, "--states", "published", "--start-date", "2026-03-15").lines
    assert commands.run("split", "list", *index, "--end-date", "2026-03-15").lines == []
    assert commands.run("split", "describe", *index, "--split", split["split_id"]).lines == [split]
    assert commands.run("index", "delete", *index, "--dry-run").lines[0]["split_id"] == split["split_id"]
    commands.run("split", "mark-for-deletion", *index, "--splits", split["split_id"], "--yes")
    assert node.count("logs") == 0 and len(commands.run("split", "list", *index, "--states", "marked").lines) == 1

    node.ingest("logs", [{"n": 3}])
    assert "nothing was changed" in commands.on_terminal("index", "clear", *index, typed=b"\n", code=1)
    assert node.count("logs") == 1
    commands.on_terminal("index", "clear", *index, typed=b"y\n")
    assert node.count("logs") == 0
    commands.run("index", "delete", *index, "--yes")
    assert commands.run("index", "list").lines == []


def test_a_source_is_managed_as_in_quickwit(tmp_path):
    (tmp_path / "in.json").write_text('{"n": 1}\n')
    (tmp_path / "source.yaml").write_text(
        f"source_id: in\nsource_type: file\nparams:\n  filepath: {tmp_path}/in.json\n"
    )
    with Node(tmp_path / "node", "--source-root", tmp_path) as node:
        commands, source = Commands.of(node, tmp_path), ("--index", "logs", "--source", "in")

        def enabled():
            return {one["source_id"]: one["enabled"] for one in commands.run("source", "list", *source[:2]).lines}

        node.post("/api/v1/indexes", {"index_id": "logs", "indexing_settings": {"commit_timeout_secs": 1}})
        commands.run("source", "create", *source[:2], "--source-config", "source.yaml")
        eventually(lambda: commands.run("source", "describe", *source).lines[0]["checkpoint"])
        commands.run("source", "disable", *source)
        assert enabled()["in"] is False
        commands.run("source", "reset-checkpoint", *source, "--yes")
        commands.run("source", "enable", *source)
        eventually(lambda: node.count("logs") == 2)
        commands.run("source", "update", *source, "--source-config", "source.yaml")
        commands.run("source", "delete", *source, "--yes")
        assert "in" not in enabled()


def test_the_demo_has_logs_arriving_and_what_it_suggests_works(tmp_path):
    address = f"127.0.0.1:{free_port()}"
    commands = Commands(f"http://{address}")
    arguments = [ROOT / "scripts/demo", PROGRAM, "--listen", address]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, cwd=tmp_path) as demo:
        try:
            suggested = [
                line for line in iter(demo.stdout.readline, "Ctrl-C stops the demo.\n") if line or pytest.fail()
            ]
            to_run = [
                line for line in suggested if line.startswith("  ") and " tail " not in line and "/ui" not in line
            ]
            assert len(to_run) >= 4
            for line in to_run:
                assert subprocess.run(line, shell=True, capture_output=True, check=True, cwd=tmp_path).stdout.strip(
                    b"0\n"
                )
            assert len(commands.run("tail", "demo", "--limit", "3").lines) == 3
        finally:
            demo.send_signal(signal.SIGTERM)
        assert demo.wait(PATIENCE_SECONDS) == 0
    assert "no reply" in commands.run("actors", code=1).errors and list(tmp_path.iterdir()) == []
