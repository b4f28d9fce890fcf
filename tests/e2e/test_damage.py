"""Files that are damaged or cannot be written give errors, never wrong answers, and spare the other indexes."""

import resource
from random import Random

import pytest

from node import bulk_body, eventually


def documents(count):
    noise = Random(1)
    return [{"n": n, "message": noise.randbytes(20).hex()} for n in range(count)]


def flip_bytes(path):
    data = bytearray(path.read_bytes())
    for offset in range(0, len(data) // 2, 16):
        data[offset] ^= 0xFF
    path.write_bytes(data)


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-5])


def empty(path):
    path.write_bytes(b"")


def delete(path):
    path.unlink()


HARMS = [flip_bytes, cut_short, empty, delete]


@pytest.mark.parametrize(
    ("pattern", "harm"),
    [(pattern, harm) for pattern in ["index.json", "*.split", "*.segment"] for harm in HARMS],
)
def test_a_damaged_file_fails_the_searches_of_its_index_until_it_is_restored(node, pattern, harm):
    node.ingest("sound", documents(5))
    node.ingest("damaged", documents(500))
    node.post("/damaged/_flush")
    folder = node.data / "indexes/damaged"
    eventually(lambda: not list(folder.rglob("*.segment")))
    for _ in range(2):
        node.ingest("damaged", documents(10), refresh=False)
    node.kill()
    path = min(folder.rglob(pattern))
    original = path.read_bytes()
    harm(path)

    reply = node.start().request("POST", "/damaged/_search", {"size": 1000})
    assert reply.status == 500
    assert path.name in reply.json["error"]["reason"]
    assert node.sources("sound") == documents(5)

    node.kill()
    path.write_bytes(original)
    assert len(node.start().sources("damaged", size=1000)) == 520


def test_a_write_that_the_disk_refuses_is_not_acknowledged_and_later_ones_succeed(node):
    node.ingest("logs", documents(5))
    unlimited = resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, (50_000, unlimited[1]))
    reply = node.request("POST", "/_bulk", bulk_body("logs", documents(5000)))
    assert reply.status == 503
    assert "File too large" in reply.json["error"]["reason"]

    resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, unlimited)
    node.ingest("logs", documents(7))
    assert node.count("logs") == 12
