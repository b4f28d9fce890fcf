"""`millrace verify` names what is damaged, and `millrace repair` brings an index back without doubling a document."""

import pytest

from node import bulk_body, eventually, run_program

TURNS = 12


def run_on(node, *arguments):
    return run_program(*arguments, "--data-dir", node.data)


def numbers(node):
    return sorted(source["n"] for source in node.sources("logs", size=1000))


def files(node, pattern):
    return sorted((node.data / "indexes/logs").rglob(pattern))


def flip_a_byte(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 3] ^= 1
    path.write_bytes(data)


def delete(path):
    path.unlink()


@pytest.fixture
def merged(node):
    """Storage holds merged splits beside those that they replaced."""
    definition = {"mappings": {"properties": {"n": {"type": "long"}}}, "aliases": {"current": {}}}
    assert node.request("PUT", "/logs", definition).status == 200
    for n in range(TURNS):
        node.ingest("logs", [{"n": n}])
        node.post("/logs/_flush")
    eventually(lambda: len(node.split_files()) > TURNS)
    return node


@pytest.fixture
def crashed(node):
    """Document 0 is in a split, and 1 to 3 are in a segment each."""
    config = {"version": "0.8", "index_id": "logs", "indexing_settings": {"commit_timeout_secs": 3600}}
    node.post("/api/v1/indexes", config)
    node.ingest("logs", [{"n": 0}])
    node.post("/logs/_flush")
    eventually(lambda: not files(node, "*.segment"))
    for n in range(1, 4):
        node.ingest("logs", [{"n": n}])
    node.kill()
    return node


@pytest.mark.parametrize("harm", [delete, flip_a_byte])
def test_a_lost_index_json_stops_its_index_until_it_is_rebuilt(merged, harm):
    merged.ingest("logs", [{"n": TURNS}])
    merged.kill()
    harm(*files(merged, "index.json"))
    splits = merged.split_files()

    refusal = merged.start().request("POST", "/_bulk", bulk_body("logs", [{"n": -1}]))
    assert b"millrace repair logs" in refusal.body
    assert run_on(merged, "gc", "--grace", "0s").returncode == 1
    assert "logs/index.json" in run_on(merged, "verify").stderr
    assert merged.split_files() == splits

    assert run_on(merged, "repair", "logs").returncode == 0
    eventually(lambda: merged.request("GET", "/logs/_count").status == 200)
    assert numbers(merged) == list(range(TURNS + 1))
    assert merged.count("current") == TURNS + 1
    assert merged.post("/_bulk", bulk_body("logs", [{"n": "no number"}]))["errors"]
    assert run_on(merged, "verify").returncode == 0


def test_the_splits_alone_are_enough_for_the_documents(merged):
    merged.stop()
    for path in files(merged, "*.json"):
        path.unlink()
    assert "aliases, sources and unfinished deletes are lost" in run_on(merged, "repair").stdout
    assert numbers(merged.start()) == list(range(TURNS))


def test_a_node_that_runs_through_the_loss_and_the_repair_keeps_what_it_acknowledged(merged):
    delete(*files(merged, "index.json"))
    merged.ingest("logs", [{"n": TURNS}])
    assert run_on(merged, "repair").returncode == 0
    eventually(lambda: merged.request("POST", "/logs/_flush").status == 200)
    merged.stop()
    assert numbers(merged.start()) == list(range(TURNS + 1))


@pytest.mark.parametrize("harm", [delete, flip_a_byte])
@pytest.mark.parametrize(("pattern", "place", "left"), [("*.split", 0, [1, 2, 3]), ("*.segment", 1, [0, 1, 3])])
def test_a_damaged_file_is_given_up_only_when_asked_and_alone(crashed, harm, pattern, place, left):
    assert "4 documents in 1 splits and 3 segments are sound" in run_on(crashed, "verify", "logs").stdout
    path = files(crashed, pattern)[place]
    harm(path)

    verified, refused = run_on(crashed, "verify"), run_on(crashed, "repair")
    assert verified.returncode == 1 and path.name in verified.stdout
    assert refused.returncode == 1 and path.name in refused.stderr

    assert run_on(crashed, "repair", "--drop-damaged").returncode == 0
    assert run_on(crashed, "verify").returncode == 0
    assert len(files(crashed, "*.damaged")) == (harm is flip_a_byte)
    assert numbers(crashed.start()) == left
    crashed.ingest("logs", [{"n": 4}])
    crashed.stop()
    assert numbers(crashed.start()) == [*left, 4]


@pytest.mark.parametrize("command", ["verify", "repair"])
def test_an_index_that_was_never_there_is_an_error_and_is_not_made(crashed, command):
    result = run_on(crashed, command, "lgos")
    assert result.returncode == 1 and "no such index [lgos]" in result.stderr
    assert not (crashed.data / "indexes/lgos").exists()
