import pytest

from node import eventually, run_program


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


def test_a_port_that_is_taken_is_an_error_that_names_it(node, tmp_path):
    second = run_program("run", "--data-dir", tmp_path / "second", "--listen", f"127.0.0.1:{node.port}")
    assert second.returncode != 0
    assert str(node.port) in second.stderr


def test_a_config_file_may_be_a_pipe(tmp_path):
    result = run_program("gc", "--config", "/dev/stdin", piped=f"data_dir: {tmp_path}/named-in-the-pipe")
    assert "named-in-the-pipe" in result.stderr


@pytest.mark.parametrize("scheme", ["s3", "https"])
def test_a_password_in_the_storage_uri_is_refused_and_not_repeated(scheme):
    result = run_program("gc", "--storage", f"{scheme}://key:hunter2@127.0.0.1")
    assert result.returncode != 0
    assert "s3://" in result.stderr and "hunter2" not in result.stderr
