"""The official Elasticsearch and OpenSearch clients need only the node's URL."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from node import PATIENCE_SECONDS
from services import TOOLS, installed

SCRIPTS = Path(__file__).parent / "clients"
PYTHON = "python-clients/bin/python", "use_python_client.py"
NODE = "node-clients/bin/node", "use_node_client.js"


@pytest.mark.parametrize(
    ("program", "script", "package"),
    [
        (*PYTHON, "elasticsearch"),
        (*PYTHON, "opensearchpy"),
        (*NODE, "@elastic/elasticsearch"),
        (*NODE, "@opensearch-project/opensearch"),
    ],
)
def test_a_client_runs_its_bulk_search_and_scroll_helpers(node, program, script, package):
    run = subprocess.run(
        [installed(program), SCRIPTS / script, package, f"http://127.0.0.1:{node.port}"],
        env=os.environ | {"NODE_PATH": str(TOOLS / "node-clients/node_modules")},
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )
    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout) == {
        "existed": False,
        "stored": 250,
        "refused": [400],
        "top": [249, 247],
        "scrolled": list(range(250)),
        "deleted": 125,
        "listed": ["logs"],
    }
    assert node.request("HEAD", "/logs").status == 404
