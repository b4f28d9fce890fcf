"""Run as a program, this makes tests/data/format-N with the current build. A released format's folder never changes."""

import hashlib
import json
import shutil
import tempfile
from pathlib import Path

from node import ROOT, Node

FOLDER = ROOT / "tests/data"
NODE_ID = ["--node-id", "keeper"]
PUBLISHED, DELETED, TOTAL = 300, 7, 310


def story(n):
    """Varied enough to be stored as prose."""
    return hashlib.shake_128(b"%d" % n).hexdigest(80).translate(str.maketrans("0123456789", "   ,tnsior"))


def document(n):
    return {
        "@timestamp": f"2024-03-01T00:{n // 60:02}:{n % 60:02}.{n:03}Z",
        "n": n,
        "level": ["info", "warn", "error"][n % 3],
        "message": f"request {n * 2654435761 % 2**32:08x} from 10.0.{n % 7}.{n % 250} took {n * 3} ms in Zürich",
        "story": story(n),
        "load": n / 8,
        "tags": [n % 2 == 0, None, {"nested": []}],
    }


def fill(node):
    """Leaves a mapping, an alias, a finished delete, published splits, and a log that has not been replayed."""
    definition = {"mappings": {"properties": {"level": {"type": "keyword"}}}, "aliases": {"current": {}}}
    assert node.request("PUT", "/logs", definition).status == 200
    node.ingest("logs", map(document, range(1, PUBLISHED)))
    assert node.request("PUT", "/logs/_create/own-id", document(0)).status == 201
    node.post("/logs/_delete_by_query", {"query": {"term": {"n": DELETED}}})
    node.stop()
    node.start().ingest("logs", map(document, range(PUBLISHED, TOTAL)))


def make():
    with tempfile.TemporaryDirectory() as home:
        with Node(Path(home), *NODE_ID) as node:
            fill(node)
        index = node.data / "indexes/logs"
        folder = FOLDER / f"format-{json.loads((index / 'index.json').read_text())['format_version']}"
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(index, folder / "indexes/logs")


if __name__ == "__main__":
    make()
