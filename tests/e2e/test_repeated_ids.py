"""A shipper's retry does not double a line."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from mapped import bulk, expect, statuses


def send(node, ids, index="logs"):
    return statuses(bulk(node, index, *(({"_id": str(id)}, {"id": id}) for id in ids)))


def test_the_first_copy_that_is_valid_is_the_one_that_is_kept(node):
    expect(node, 200, "PUT", "/logs", {"mappings": {"properties": {"n": {"type": "long"}}}})
    copies = [({"_id": "a"}, {"n": n}) for n in ["junk", 1, 2]]
    verdicts = bulk(node, "logs", *copies, ({}, {"n": 3}), ({"_id": "a", "_index": "other"}, {}))
    assert statuses(verdicts) == [400, 201, 409, 201, 201]
    assert verdicts[2]["error"]["type"] == "version_conflict_engine_exception"
    assert node.sources("logs", sort=["n"]) == [{"n": 1}, {"n": 3}]


def test_copies_far_apart_in_a_large_request_are_found(node):
    documents = [({"_id": str(n % 3000)}, {"pad": "x" * 500}) for n in range(6000)]
    assert statuses(bulk(node, "logs", *documents)) == [201] * 3000 + [409] * 3000
    assert node.count("logs") == 3000


def test_of_requests_that_race_exactly_one_stores_each_id(node):
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda first: send(node, range(first, first + 40)), range(0, 160, 10)))
    verdicts = [status for reply in replies for status in reply]
    assert (verdicts.count(201), verdicts.count(409)) == (190, 450)
    assert node.term_counts("logs", "id") == dict.fromkeys(range(190), 1)


@pytest.mark.parametrize("ending", ["kill", "stop"])
def test_ids_are_known_after_a_restart_whether_published_or_only_logged(node, ending):
    send(node, ["published", "2031-01-01"])
    node.post("/logs/_flush")
    send(node, ["logged"])
    getattr(node, ending)()
    node.start()
    assert send(node, ["logged", "new", "published", "2031-01-01"]) == [409, 201, 409, 409]
    assert send(node, ["new", "logged"]) == [409, 409]


def test_a_new_index_of_the_same_name_knows_no_id(node):
    assert send(node, ["a"]) == [201]
    expect(node, 200, "DELETE", "/logs")
    assert send(node, ["a"]) == [201]
