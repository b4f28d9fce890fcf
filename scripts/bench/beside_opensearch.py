"""Starts Millrace or OpenSearch with the same mappings, and the same idea of a word."""

from __future__ import annotations

import argparse
import runpy
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from elastic_requests import MAPPINGS
from engines import Engine, Millrace, OpenSearch
from loading import Corpus, load, settle

APP = Path(__file__).parent / "corpora/app.py"
SEARCH = "/logs-0/_search?request_cache=false"
KINDS: list[type[Engine]] = [Millrace, OpenSearch]


def parser_for(description: str | None, documents: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    for kind in KINDS:
        parser.add_argument(f"--{kind.name}", metavar="PROGRAM", required=True)
    parser.add_argument("--documents", type=int, default=documents)
    parser.add_argument("--seed", type=int, default=1)
    return parser


def app_corpus() -> dict[str, Any]:
    return runpy.run_path(str(APP))


@contextmanager
def loaded(kind: type[Engine], options: argparse.Namespace, corpus: Corpus) -> Iterator[Engine]:
    definition: dict[str, Any] = {"mappings": MAPPINGS}
    if kind is OpenSearch:
        words = {"type": "pattern", "pattern": "[^\\p{L}\\p{N}]+"}
        definition["settings"] = {"analysis": {"analyzer": {"default": words}}}
    with tempfile.TemporaryDirectory() as home:
        engine = kind(getattr(options, kind.name), Path(home), [])
        engine.start()
        try:
            engine.prepare()
            engine.call("PUT", "/logs-0", definition)
            load(engine, corpus)
            engine.compact()
            settle(engine)
            yield engine
        finally:
            engine.stop()
