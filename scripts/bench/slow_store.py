"""A proxy on loopback that makes an object store as slow as a distant one, and counts what is asked of it.

    with SlowStore("http://127.0.0.1:9000") as store:
        ...  # Point AWS_ENDPOINT_URL at store.url.
        print(store.take_counts())

It passes bytes on unchanged, so signatures hold. Requests must have a Content-Length or no body, as Millrace's do.
"""

from __future__ import annotations

import asyncio
import re
import threading
from collections import Counter
from contextlib import closing, suppress
from urllib.parse import urlsplit

PIECE_BYTES = 1 << 20


def kind_of(method: str, target: str) -> str:
    """GET, HEAD, LIST, PUT, POST or DELETE, as S3's price list tells them apart."""
    query = urlsplit(target).query
    if method == "GET" and re.search(r"(^|&)(list-type|uploads)\b", query):
        return "LIST"
    return "DELETE" if re.fullmatch("delete=?", query) else method


class SlowStore:
    """Holds each request back for `delay` seconds, which may be changed at any time."""

    def __init__(self, upstream_url: str, delay: float = 0.030) -> None:
        self.delay, self._upstream = delay, urlsplit(upstream_url)
        self._counts: Counter[str] = Counter()
        self._lock = threading.Lock()
        self._ready = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True)

    def __enter__(self) -> SlowStore:
        self._thread.start()
        if not self._ready.wait(60):
            raise TimeoutError("the proxy did not start")
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._stopped.set)
        self._thread.join()

    def take_counts(self) -> Counter[str]:
        """The requests of each kind since the last call."""
        with self._lock:
            counts, self._counts = self._counts, Counter()
        return counts

    async def _serve(self) -> None:
        self._loop, self._stopped = asyncio.get_running_loop(), asyncio.Event()
        with closing(await asyncio.start_server(self._relay, "127.0.0.1", 0, backlog=1024)) as server:
            self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
            self._ready.set()
            await self._stopped.wait()

    async def _relay(self, from_node: asyncio.StreamReader, to_node: asyncio.StreamWriter) -> None:
        with closing(to_node), suppress(OSError, asyncio.CancelledError):
            from_store, to_store = await asyncio.open_connection(self._upstream.hostname, self._upstream.port)
            with closing(to_store):
                await asyncio.gather(self._pass_requests(from_node, to_store), self._pass_replies(from_store, to_node))

    async def _pass_requests(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, asyncio.IncompleteReadError):
            while head := await reader.readuntil(b"\r\n\r\n"):
                length = re.search(rb"(?im)^content-length: *(\d+)", head)
                body = await reader.readexactly(int(length[1]) if length else 0)
                with self._lock:
                    self._counts[kind_of(*head.decode("latin-1").split(" ")[:2])] += 1
                await asyncio.sleep(self.delay)
                writer.write(head + body)
                await writer.drain()

    @staticmethod
    async def _pass_replies(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError):
            while piece := await reader.read(PIECE_BYTES):
                writer.write(piece)
                await writer.drain()
