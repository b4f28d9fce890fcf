"""`search_after`, scrolls and points in time."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from node import Node, eventually


ALSO_IN_A_CLUSTER = True
COUNT = 24


def document(n):
    moment = f"2030-01-01T00:00:0{n % 3}"
    values = {"@timestamp": f"{moment}Z", "seen": f"{moment}Z", "exact": f"{moment}.00000{n % 4}Z", "odd": n % 2 == 1}
    return {
        "n": n,
        **values,
        "name": "abc"[n % 3],
        "message": "word " * (n % 5 + 1),
        **({"rare": n % 2} if n > 9 else {}),
    }


@pytest.fixture(scope="module")
def pages(shared_node):
    for start in range(0, COUNT, 4):
        shared_node.ingest(f"pages-{start // 4 % 2}", map(document, range(start, start + 4)))
    return shared_node


def numbers(hits):
    return [hit["_source"]["n"] for hit in hits]


def page_through(node, target, body):
    hits = []
    for _ in range(COUNT):
        after = {"search_after": hits[-1]["sort"]} if hits else {}
        if not (page := node.post(target, {**body, "size": 5, **after})["hits"]["hits"]):
            break
        hits += page
    return numbers(hits)


@pytest.mark.parametrize("order", ["asc", "desc"])
@pytest.mark.parametrize("field", ["@timestamp", "seen", "exact", "odd", "name", "rare", "_score"])
def test_search_after_loses_and_repeats_nothing(pages, field, order):
    query = {"match": {"message": "word"}}
    body = {"query": query, "sort": [{field: order}, {"_doc": order}]}
    assert page_through(pages, "/pages-*/_search", body) == numbers(pages.hits("pages-*", size=COUNT, **body))

    body = {"query": query, "sort": [{field: order}]}
    point = {"id": pages.post("/pages-*/_pit?keep_alive=1m")["id"]}
    assert page_through(pages, "/_search", {**body, "pit": point}) == numbers(pages.hits("pages-*", size=COUNT, **body))


@pytest.mark.parametrize("sort", [["scattered"], ["tied", "scattered"], ["tied"]], ids=str)
def test_the_largest_and_deepest_pages_are_in_order(node, sort):
    documents = [{"n": n, "scattered": n * 7_919 % 40_009, "tied": n % 7} for n in range(40_000)]
    node.ingest("logs", documents)
    node.post("/logs/_flush")
    expected = sorted(documents, key=lambda document: [document[key] for key in sort])

    assert node.sources("logs", size=10_000, sort=sort) == expected[:10_000]
    assert node.sources("logs", size=50, sort=sort, **{"from": 950}) == expected[950:1_000]


def test_doc_is_the_order_of_arrival(pages):
    assert numbers(pages.hits("pages-0", size=5, sort={"_doc": "desc"})) == [19, 18, 17, 16, 11]
    assert pages.post("/api/v1/pages-0/search", {"query": "*", "max_hits": 1})["hits"] == [document(19)]


@pytest.mark.parametrize(
    "body", [{}, {"sort": "_doc"}, {"sort": {"seen": "desc"}}, {"query": {"match": {"message": "word"}}}], ids=str
)
def test_a_scroll_gives_every_hit_once(pages, body):
    reply = pages.post("/pages-*/_search?scroll=1m", {**body, "size": 5, "aggs": {"most": {"max": {"field": "n"}}}})
    assert reply["aggregations"] == {"most": {"value": COUNT - 1}}
    hits = reply["hits"]["hits"]
    for _ in range(6):
        reply = pages.post("/_search/scroll", {"scroll_id": reply["_scroll_id"], "scroll": "1m"})
        assert reply["hits"]["total"]["value"] == COUNT and "aggregations" not in reply
        hits += reply["hits"]["hits"]
    assert numbers(hits) == numbers(pages.hits("pages-*", size=COUNT, **body))

    closing = {"scroll_id": [reply["_scroll_id"]]}
    assert pages.request("DELETE", "/_search/scroll", closing).json == {"succeeded": True, "num_freed": 1}
    assert pages.request("GET", f"/_search/scroll/{reply['_scroll_id']}").status == 404


def test_more_scrolls_than_may_search_ahead_each_keep_their_place(pages):
    firsts = [pages.post("/pages-*/_search?scroll=1m", {"size": size, "sort": "n"}) for size in range(2, 9)]
    found = {first["_scroll_id"]: first["hits"]["hits"] for first in firsts}
    for _ in range(COUNT // 2):
        for scroll, hits in found.items():
            hits += pages.post("/_search/scroll", {"scroll_id": scroll})["hits"]["hits"]
    assert [numbers(hits) for hits in found.values()] == [list(range(COUNT))] * len(firsts)


def test_clients_that_share_a_scroll_get_each_page_once(pages):
    first = pages.post("/pages-*/_search?scroll=1m", {"size": 1, "sort": "n"})

    def take_pages(_):
        body = {"scroll_id": first["_scroll_id"]}
        replies = [pages.request("POST", "/_search/scroll", body) for _ in range(COUNT)]
        assert {reply.status for reply in replies} <= {200, 409}
        return [hit for reply in replies if reply.status == 200 for hit in reply.json["hits"]["hits"]]

    with ThreadPoolExecutor(4) as pool:
        hits = sum(pool.map(take_pages, range(4)), first["hits"]["hits"])
    assert sorted(numbers(hits)) == list(range(COUNT))


def test_a_point_in_time_ends_when_it_is_closed_or_not_kept_alive(pages):
    closed = pages.post("/pages-0/_search/point_in_time?keep_alive=1m")["pit_id"]
    assert pages.request("DELETE", "/_search/point_in_time", {"pit_id": [closed]}).json["pits"][0]["successful"]
    lapsed = pages.post("/pages-0/_pit?keep_alive=1nanos")["id"]
    for point in [closed, lapsed]:
        reply = pages.request("POST", "/_search", {"pit": {"id": point}})
        assert (reply.status, reply.json["error"]["type"]) == (404, "search_context_missing_exception")


def test_a_point_in_time_keeps_its_files_past_the_collectors_grace(tmp_path):
    with Node(tmp_path, "--grace", "1s") as node:
        node.ingest("held", [{"n": 0}])
        node.post("/held/_flush")
        [file] = node.split_files()
        point = {"id": node.post("/held/_pit?keep_alive=5m")["id"]}
        node.ingest("held", [{"n": 1}])
        assert (
            node.request("PUT", "/api/v1/indexes/held/splits/mark-for-deletion", {"split_ids": [file.stem]}).status
            == 200
        )
        time.sleep(3)
        assert numbers(node.post("/_search", {"pit": point})["hits"]["hits"]) == [0]
        assert node.request("DELETE", "/_pit", point).status == 200
        eventually(lambda: not file.exists())
