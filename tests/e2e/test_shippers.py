"""Real shippers deliver logs, with the settings of docs/shippers.md."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from node import PATIENCE_SECONDS, ROOT, eventually
from services import TOOLS, installed

SCRIPTS = Path(__file__).parent / "clients"
NODE = "node-clients/bin/node"


def has_documents(node, index, count):
    return node.request("GET", f"/{index}/_count").json.get("count") == count


@pytest.mark.parametrize("compression", ["none", "gzip"])
@pytest.mark.parametrize(
    "command",
    [
        ("python-otel/bin/python", "export_python_logs.py"),
        (NODE, "export_node_logs.js", "@opentelemetry/exporter-logs-otlp-http"),
        (NODE, "export_node_logs.js", "@opentelemetry/exporter-logs-otlp-proto"),
    ],
    ids=["python", "node-json", "node-protobuf"],
)
def test_an_opentelemetry_exporter_delivers(node, command, compression):
    settings = {
        "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{node.port}",
        "OTEL_EXPORTER_OTLP_COMPRESSION": compression,
        "OTEL_SERVICE_NAME": "shop",
        "NODE_PATH": str(TOOLS / "node-otel/node_modules"),
    }
    run = subprocess.run(
        [installed(command[0]), SCRIPTS / command[1], *command[2:]],
        env={name: value for name, value in os.environ.items() if not name.startswith("OTEL_")} | settings,
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )
    assert run.returncode == 0, run.stderr
    eventually(lambda: has_documents(node, "otel-logs", 601))

    def find(query):
        return node.post("/api/v1/otel-logs/search", {"query": query})

    everything = f"service_name:shop scope_name:checkout trace_id:{run.stdout.strip()} @timestamp:>now-1h"
    assert find(everything)["num_hits"] == 601
    assert find("déclined severity_text:ERROR attributes.order:>=100")["num_hits"] == 500
    [payment] = find("attributes.order:7")["hits"]
    assert payment["message"] == "Payment 7 déclined"
    assert payment["attributes"].items() >= {"share": 0.5, "tags": ["a", "b"]}.items()
    assert [hit["body"] for hit in find("severity_number:13")["hits"]] == [{"cart": {"items": 3}}]


def test_rsyslog_delivers(node, tmp_path):
    lines = [f'Job {number} said "déjà vu" in C:\\temp' for number in range(3000)]
    (tmp_path / "app.log").write_text("".join(f"{line}\n" for line in lines))
    documented = re.search(r"```rsyslog\n(.*?)```", (ROOT / "docs/shippers.md").read_text(), re.DOTALL)[1]
    (tmp_path / "rsyslog.conf").write_text(
        f"""
        global(workDirectory="{tmp_path}")
        module(load="imfile")
        input(type="imfile" file="{tmp_path}/app.log" tag="jobs" severity="warning")
        {documented.replace("7280", str(node.port))}
        """
    )
    program = installed("rsyslog/usr/sbin/rsyslogd")
    [modules] = TOOLS.glob("rsyslog/usr/lib/*-linux-*/rsyslog")
    options = ["-n", "-f", tmp_path / "rsyslog.conf", "-i", tmp_path / "pid", "-M", modules]
    with subprocess.Popen([program, *options]) as rsyslog:
        try:
            eventually(lambda: node.request("GET", "/syslog/_count?q=program:jobs").json.get("count") == len(lines))
        finally:
            rsyslog.kill()
    query = {"query_string": {"query": "+program:jobs +level:warning +déjà +@timestamp:>now-1h"}}
    assert sorted(source["message"] for source in node.sources("syslog", query=query, size=5000)) == sorted(lines)
