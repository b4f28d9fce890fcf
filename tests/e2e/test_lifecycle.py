from node import eventually, run_program

STAGES = ["source", "indexer", "packager", "uploader", "publisher", "merge_planner", "merge_executor"]


def documents(count, turn=0):
    return [{"turn": turn, "n": n, "message": f"request {n} of turn {turn} is done"} for n in range(count)]


def test_sigterm_publishes_what_was_acknowledged_and_exits_with_zero(node):
    node.ingest("logs", documents(500), refresh=False)
    with node.connect() as idle:
        idle.connect()
        node.stop()
    assert node.split_files()
    assert node.start().sources("logs", size=1000) == documents(500)


def test_gc_removes_replaced_splits_once_their_grace_is_over(node):
    turns = 40
    for turn in range(turns):
        node.ingest("logs", documents(10, turn))
        node.post("/logs/_flush")
    eventually(lambda: len(node.split_files()) > turns)
    node.stop()
    before = node.split_files()

    assert run_program("gc", "--data-dir", node.data).returncode == 0
    assert node.split_files() == before
    assert run_program("gc", "--data-dir", node.data, "--grace", "0s").returncode == 0
    assert len(node.split_files()) < turns
    assert node.start().term_counts("logs", "turn") == {turn: 10 for turn in range(turns)}


def test_a_damaged_split_fails_the_search_and_spares_other_indexes(node):
    node.ingest("damaged", documents(500))
    node.post("/damaged/_flush")
    (split,) = node.split_files()
    node.ingest("sound", documents(5))
    node.stop()
    data = bytearray(split.read_bytes())
    for offset in range(0, len(data) // 2, 16):
        data[offset] ^= 0xFF
    split.write_bytes(data)

    reply = node.start().request("POST", "/damaged/_search", {"size": 500})
    assert reply.status == 500
    assert split.stem in reply.json["error"]["reason"]
    assert node.sources("sound") == documents(5)


def test_a_port_that_is_taken_is_an_error_that_names_it(node, tmp_path):
    second = run_program("run", "--data-dir", tmp_path / "second", "--listen", f"127.0.0.1:{node.port}")
    assert second.returncode != 0
    assert str(node.port) in second.stderr
