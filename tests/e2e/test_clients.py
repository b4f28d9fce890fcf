"""The official Elasticsearch and OpenSearch clients need only the node's URL."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from guarded import GuardedNode
from node import PATIENCE_SECONDS, Node
from services import TOOLS, installed

SCRIPTS = Path(__file__).parent / "clients"
PYTHON = "python-clients/bin/python", "use_python_client.py"
NODE = "node-clients/bin/node", "use_node_client.js"


@pytest.fixture(params=["open", "guarded"])
def node_and_url(request, tmp_path):
    """On a guarded node, the URL has a token that reaches only the client's own index."""
    with (Node if request.param == "open" else GuardedNode)(tmp_path) as node:
        user = "" if request.param == "open" else f"client:{node.caller('admin', 'logs').token}@"
        yield node, f"http://{user}127.0.0.1:{node.port}"


@pytest.mark.parametrize(
    ("program", "script", "package"),
    [
        (*PYTHON, "elasticsearch"),
        (*PYTHON, "opensearchpy"),
        (*NODE, "@elastic/elasticsearch"),
        (*NODE, "@opensearch-project/opensearch"),
    ],
)
def test_a_client_runs_its_bulk_search_and_scroll_helpers(node_and_url, program, script, package):
    node, url = node_and_url
    run = subprocess.run(
        [installed(program), SCRIPTS / script, package, url],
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
