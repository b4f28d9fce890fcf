"""What a credential may reach, wherever a request names an index."""

import json
from itertools import islice

import pytest

from guarded import GuardedNode
from node import bulk_body, eventually


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    with GuardedNode(tmp_path_factory.mktemp("node")) as node:
        node.ingest("app-a", [{"n": 1}, {"n": 2}])
        node.ingest("payroll", [{"salary": 1}])
        aliases = [("app-a", "app-own"), ("payroll", "app-door"), ("app-a", "payroll-view")]
        node.post("/_aliases", {"actions": [{"add": {"index": index, "alias": alias}} for index, alias in aliases]})
        yield node


@pytest.fixture(scope="module")
def team(root):
    return root.caller("admin", "app-*")


def test_write_does_not_read_and_read_does_not_write(root):
    reader, writer = root.caller("read"), root.caller("write")
    writer.ingest("fresh", [{"n": 1}])
    assert reader.count("fresh") == 1
    assert "[read]" in writer.request("GET", "/fresh/_count").json["error"]["reason"]
    assert "[write]" in reader.request("POST", "/_bulk", bulk_body("fresh", [{}])).json["error"]["reason"]


@pytest.mark.parametrize("indexes", ["*", "_all", "app-a,pay*", "*a*", "app-own", "app-d*,app-a", "*,-app-z"])
def test_a_pattern_takes_in_only_what_the_caller_reaches(team, indexes):
    assert {hit["_index"] for hit in team.hits(indexes)} == {"app-a"}


@pytest.mark.parametrize("indexes", ["payroll", "absent", "app-a,payroll", "app-door", "payroll-view", "pay%72oll"])
def test_a_name_out_of_reach_is_refused_whether_or_not_it_exists(team, indexes):
    assert team.request("GET", f"/{indexes}/_search?ignore_unavailable=true").status == 403
    assert team.request("GET", f"/api/v1/{indexes}/search?query=*").status == 403


def test_each_item_of_a_bulk_is_judged_alone(root, team):
    body = b"".join(bulk_body(index, [{}]) for index in ["payroll", "app-door", "elsewhere"])
    items = team.post("/app-a/_bulk?refresh=true", body + bulk_body("app-new", [{}]))["items"]
    assert [item["create"]["status"] for item in items] == [403, 403, 403, 201]
    assert "payroll" not in json.dumps(items[1])
    assert root.count("payroll") == 1 and root.request("HEAD", "/elsewhere").status == 404
    assert root.request("DELETE", "/app-new").status == 200


def test_each_search_of_an_msearch_is_judged_alone(team):
    body = "".join(f'{{"index":"{index}"}}\n{{}}\n' for index in ["app-a", "payroll", "app-door"]).encode()
    assert [reply["status"] for reply in team.post("/app-a/_msearch", body)["responses"]] == [200, 403, 403]


def test_scrolls_and_points_in_time_belong_to_the_credential_that_opened_them(root, team):
    scroll = {"scroll_id": root.post("/payroll/_search?scroll=5m")["_scroll_id"]}
    point = root.post("/payroll/_pit?keep_alive=5m")["id"]
    assert team.request("POST", "/_search/scroll", scroll).status == 404
    assert team.request("POST", "/_search", {"pit": {"id": point}}).status == 404
    team.request("DELETE", "/_search/scroll/_all")
    team.request("DELETE", "/_pit", {"id": point})
    assert root.request("POST", "/_search/scroll", scroll).status == 200
    assert root.post("/_search", {"pit": {"id": point}})["hits"]["hits"]


def test_a_point_in_time_does_not_outlast_the_reach_of_its_credential(root):
    wide = root.caller("read", name="narrowed")
    search = {"pit": {"id": wide.post("/payroll/_pit?keep_alive=5m")["id"]}}
    root.credential("delete", "narrowed")
    eventually(lambda: not wide.is_admitted())
    assert root.caller("read", "app-*", name="narrowed").request("POST", "/_search", search).status == 404


@pytest.mark.parametrize(
    "target",
    ["/_cat/indices", "/_cat/aliases", "/_aliases", "/_mapping", "/_stats", "/_resolve/index/*", "/api/v1/indexes"],
)
def test_a_listing_shows_only_what_the_caller_reaches(root, team, target):
    assert b"payroll" in root.request("GET", target).body
    listing = team.request("GET", target).body
    assert b"app-a" in listing and b"payroll" not in listing


@pytest.mark.parametrize(
    ("method", "target", "body"),
    [
        ("POST", "/_aliases", {"actions": [{"add": {"index": "payroll", "alias": "app-way-in"}}]}),
        ("POST", "/_aliases", {"actions": [{"add": {"index": "app-door", "alias": "app-way-in"}}]}),
        ("POST", "/_aliases", {"actions": [{"add": {"index": "app-a", "alias": "audit"}}]}),
        ("PUT", "/app-b", {"aliases": {"audit": {}}}),
        ("POST", "/api/v1/indexes?overwrite=true", {"index_id": "payroll"}),
        ("PUT", "/_index_template/all", {"index_patterns": ["*"], "template": {"aliases": {"app-all": {}}}}),
        ("POST", "/api/v1/indexes/app-a/sources", {"source_id": "files", "source_type": "file"}),
    ],
)
def test_the_admin_of_some_indexes_cannot_reach_further(root, team, method, target, body):
    before = root.request("GET", "/_aliases").json
    assert team.request(method, target, body).status == 403
    assert root.request("GET", "/_aliases").json == before and root.count("payroll") == 1


def test_a_tail_shows_only_what_the_caller_reaches_and_ends_with_its_credential(root):
    follower = root.caller("read", "live-own*", name="follower")
    with follower.connect() as connection:
        connection.request("GET", "/api/v1/live-*/tail", headers={"Authorization": follower.authorization})
        with connection.getresponse() as events:
            for index in ["live-other", "live-own"]:
                root.ingest(index, [{"n": 1}])
            first = next(line for line in islice(events, 100) if line.startswith(b"data: "))
            assert json.loads(first.removeprefix(b"data: "))["_index"] == "live-own"
            root.credential("delete", "follower")
            assert b"live-other" not in b"".join(islice(events, 10)) and events.isclosed()


def test_a_sources_secrets_are_shown_to_nobody(root):
    client = {"bootstrap.servers": "127.0.0.1:1", "sasl.username": "sesame-name", "sasl.password": "sesame"}
    params = {"topic": "logs", "client_params": client}
    source = {"source_id": "topic", "source_type": "kafka", "enabled": False, "params": params}
    root.post("/api/v1/indexes/app-a/sources", source)
    reader = root.caller("read")
    assert reader.request("GET", "/api/v1/indexes/app-a/sources/topic").status == 403
    for caller in [reader, root]:
        for target in ["/api/v1/indexes", "/api/v1/indexes/app-a"]:
            shown = caller.request("GET", target).body
            assert b"sasl.password" in shown and b"sesame" not in shown
