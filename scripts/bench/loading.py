"""Generates a corpus, loads it into an engine through `_bulk`, and watches what that costs."""

from __future__ import annotations

import ctypes
import json
import os
import pickle
import subprocess
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from engines import Busy, Connection, Engine
from queries import SPAN_MS, START_MS, Document, rfc3339

BULK_BYTES = 4 << 20
LANES = 3


@dataclass
class Corpus:
    bulks: list[bytes]
    sample: list[Document]
    count: int
    size: int
    days: int = 1  # how many times it is sent

    @property
    def total_size(self) -> int:
        return self.size * self.days

    def lane(self, number: int) -> Iterator[bytes]:
        """Each further day has its own date and ids, so that merges do not find them all repeated."""
        yield from self.bulks[number::LANES]
        for day in range(1, self.days):
            first, date = (rfc3339(START_MS + offset * SPAN_MS)[:11].encode() for offset in (0, day))
            for bulk in self.bulks[number::LANES]:
                yield bulk.replace(first, date).replace(b'_id":"', b'_id":"%x' % day)


def generate(source: dict[str, Any], count: int, indexes: int, seed: int) -> Corpus:
    corpus, lines, pending = Corpus([], [], count, 0), [], 0
    for position, document in enumerate(source["documents"](count, seed)):
        line = json.dumps(document, separators=(",", ":"), ensure_ascii=False).encode() + b"\n"
        lines += [b'{"create":{"_index":"logs-%d"}}\n' % (position * indexes // count), line]
        corpus.size += len(line)
        pending += len(line)
        if position % max(1, count // 2000) == 0:
            corpus.sample.append(document)
        if pending >= BULK_BYTES or position == count - 1:
            corpus.bulks.append(b"".join(lines))
            lines, pending = [], 0
    return corpus


def cached_corpus(path: Path, source: dict[str, Any], count: int, indexes: int, seed: int) -> Corpus:
    key = sha256(path.read_bytes()).hexdigest()[:8]
    cache = Path.home() / f".cache/millrace-bench/{path.stem}-{key}-{count}-{indexes}-{seed}"
    if not cache.exists():
        cache.parent.mkdir(parents=True, exist_ok=True)
        cache.write_bytes(pickle.dumps(vars(generate(source, count, indexes, seed))))
    return Corpus(**pickle.loads(cache.read_bytes()))


def cpu_seconds(engine: Engine) -> float:
    clock = ctypes.c_int()
    if failure := ctypes.CDLL(None).clock_getcpuclockid(engine.process.pid, ctypes.byref(clock)):
        raise OSError(failure, os.strerror(failure))
    return time.clock_gettime(clock.value)


def heap_mb(engine: Engine) -> float:
    return int(Path(f"/proc/{engine.process.pid}/status").read_text().split("RssAnon:")[1].split()[0]) / 1024


def wants_cpu(engine: Engine) -> bool:
    states = subprocess.run(["ps", "-Lo", "state=", str(engine.process.pid)], capture_output=True, check=True)
    return b"R" in states.stdout


def settle(engine: Engine) -> None:
    """Waits until background merges have been quiet for three seconds, and not just kept waiting by other programs."""
    for _ in range(200):
        before = cpu_seconds(engine)
        time.sleep(3)
        if cpu_seconds(engine) - before < 0.15 and not wants_cpu(engine):
            return


def post_bulks(engine: Engine, bulks: Iterable[bytes]) -> None:
    connection = Connection(engine.port)
    for bulk in bulks:
        for _ in range(600):
            try:
                connection.call("POST", engine.bulk_target, bulk, engine.bulk_media)
                break
            except Busy:
                time.sleep(0.1)
                connection = Connection(engine.port)  # a refusal before the body is read ends the connection


def load(engine: Engine, corpus: Corpus) -> list[float]:
    return load_lanes(engine, [corpus.lane(number) for number in range(LANES)], corpus.total_size)


def load_lanes(engine: Engine, lanes: Sequence[Iterable[bytes]], size: int) -> list[float]:
    """Wall time until all is searchable; CPU and memory until it is flushed and merging has stopped."""
    peak, done = [0.0], threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            peak[0] = max(peak[0], heap_mb(engine))

    threading.Thread(target=watch, daemon=True).start()
    cpu, began = cpu_seconds(engine), time.perf_counter()
    with ThreadPoolExecutor(len(lanes)) as pool:
        list(pool.map(post_bulks, [engine] * len(lanes), lanes))
    engine.refresh()
    wall = time.perf_counter() - began
    engine.flush()
    settle(engine)
    done.set()
    return [wall / size * 1e9, (cpu_seconds(engine) - cpu) / size * 1e9, peak[0]]
