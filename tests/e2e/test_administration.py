"""Elasticsearch's API for indexes, aliases, templates and single documents."""

import pytest

from mapped import bulk, expect, statuses

NUMBERS = {"mappings": {"properties": {"n": {"type": "long"}}}}


def properties(node, index):
    return expect(node, 200, "GET", f"/{index}/_mapping")[index]["mappings"].get("properties", {})


@pytest.mark.parametrize("root", ["", "/api/v1/_elastic"])
def test_an_index_is_created_found_and_deleted_only_by_its_name(node, root):
    expect(node, 404, "HEAD", f"{root}/logs")
    expect(node, 200, "PUT", f"{root}/logs", NUMBERS | {"settings": {"number_of_shards": 3}, "aliases": {"all": {}}})
    assert expect(node, 400, "PUT", f"{root}/logs")["error"]["type"] == "resource_already_exists_exception"
    assert expect(node, 400, "PUT", f"{root}/Logs")["error"]["type"] == "invalid_index_name_exception"
    described = expect(node, 200, "GET", f"{root}/all")["logs"]
    assert (described["aliases"], described["mappings"]) == ({"all": {}}, NUMBERS["mappings"])
    for too_wide in ["lo*", "_all", "all", ","]:
        expect(node, 400, "DELETE", f"{root}/{too_wide}")
    expect(node, 404, "DELETE", f"{root}/logs,absent")
    expect(node, 200, "HEAD", f"{root}/logs")
    expect(node, 200, "DELETE", f"{root}/logs,absent?ignore_unavailable=true")
    expect(node, 404, "HEAD", f"{root}/logs")
    expect(node, 404, "GET", f"{root}/_alias/all")


def test_a_document_can_be_read_by_its_id_as_soon_as_it_is_acknowledged(node):
    generated = expect(node, 201, "POST", "/logs/_doc", {"n": 1})["_id"]
    expect(node, 201, "PUT", "/logs/_create/a%2Fb", {"n": 2})
    expect(node, 409, "PUT", "/logs/_doc/a%2Fb", {"n": 3})
    assert expect(node, 200, "GET", f"/logs/_doc/{generated}")["_source"] == {"n": 1}
    assert expect(node, 200, "GET", "/logs/_source/a%2Fb") == {"n": 2}
    assert expect(node, 404, "GET", "/logs/_doc/absent")["found"] is False
    assert "append-only" in expect(node, 400, "DELETE", "/logs/_doc/a%2Fb")["error"]["reason"]


def test_an_alias_searches_all_its_indexes_and_writes_to_one(node):
    expect(node, 200, "PUT", "/logs-1", {"aliases": {"logs": {}}})
    assert bulk(node, "logs", ({}, {"n": 1}))[0]["_index"] == "logs-1"
    expect(node, 200, "PUT", "/logs-2", NUMBERS | {"aliases": {"logs": {}}})
    assert "no write index" in bulk(node, "logs", ({}, {"n": 2}))[0]["error"]["reason"]
    node.post("/_aliases", {"actions": [{"add": {"index": "logs-2", "alias": "logs", "is_write_index": True}}]})
    assert statuses(bulk(node, "logs", ({}, {"n": 2}), ({}, {"n": "x"}))) == [201, 400]
    node.kill()
    node.start()
    assert [hit["_index"] for hit in node.hits("logs,logs-1")] == ["logs-1", "logs-2"]
    assert expect(node, 200, "GET", "/_resolve/index/logs")["aliases"] == [
        {"name": "logs", "indices": ["logs-1", "logs-2"]}
    ]

    clash = [{"remove": {"index": "logs-1", "alias": "logs"}}, {"add": {"index": "logs-1", "alias": "logs-2"}}]
    expect(node, 400, "POST", "/_aliases", {"actions": clash})
    expect(node, 400, "PUT", "/logs")
    assert node.count("logs") == 2
    expect(node, 200, "DELETE", "/logs-1/_alias/logs")
    assert node.sources("logs") == [{"n": 2}]


def test_the_first_document_of_an_index_already_obeys_its_template(node):
    expect(node, 200, "PUT", "/_component_template/numbers", {"template": NUMBERS})
    own = {"mappings": {"properties": {"host": {"type": "ip"}}}, "aliases": {"all": {}}}
    template = {"index_patterns": ["app-*"], "priority": 2, "composed_of": ["numbers"], "template": own}
    expect(node, 200, "PUT", "/_index_template/app", template)
    expect(
        node,
        200,
        "PUT",
        "/_index_template/lower",
        {"index_patterns": "*", "template": {"mappings": {"dynamic": "strict"}}},
    )
    node.kill()
    node.start()
    assert statuses(bulk(node, "app-1", ({}, {"n": "x"}), ({}, {"host": "x"}), ({}, {"more": 1}))) == [400, 400, 201]
    assert statuses(bulk(node, "other", ({}, {"more": 1}))) == [400]
    expect(node, 200, "PUT", "/app-2", {"mappings": {"properties": {"n": {"type": "keyword"}}}})
    assert properties(node, "app-2") == {"n": {"type": "keyword"}, "host": {"type": "ip"}}
    assert node.count("all") == 1
    assert expect(node, 200, "GET", "/_index_template/a*")["index_templates"] == [
        {"name": "app", "index_template": template}
    ]
    expect(node, 400, "DELETE", "/_component_template/numbers")
    expect(node, 200, "DELETE", "/_index_template/app")
    expect(node, 404, "HEAD", "/_index_template/app")


def test_legacy_templates_add_up_unless_a_newer_kind_fits(node):
    expect(node, 200, "PUT", "/_template/b", {"index_patterns": ["*"], **NUMBERS})
    later = {"properties": {"n": {"type": "keyword"}, "on": {"type": "boolean"}}}
    expect(node, 200, "PUT", "/_template/a", {"index_patterns": ["app-*"], "order": 1, "mappings": later})
    fields = {"field_mappings": [{"name": "host", "type": "ip"}]}
    native = {"template_id": "native", "index_id_patterns": ["app-q*", "-app-quiet"], "doc_mapping": fields}
    expect(node, 200, "POST", "/api/v1/templates", native)
    expect(node, 409, "POST", "/api/v1/templates", native)
    for index in ["other", "app-quiet", "app-quick"]:
        node.post(f"/api/v1/{index}/ingest", b"{}")
    assert properties(node, "other") == NUMBERS["mappings"]["properties"]
    assert properties(node, "app-quiet") == later["properties"]
    assert properties(node, "app-quick") == {"host": {"type": "ip"}}
    assert expect(node, 200, "GET", "/api/v1/templates") == [native]


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("..%2Flogs%2Findex", {"index_patterns": ["*"]}),
        ("bad", {"template": {}}),
        ("bad", {"index_patterns": ["*"], "composed_of": ["absent"]}),
        ("bad", {"index_patterns": ["*"], "template": {"mappings": {"properties": {"v": {"type": "join"}}}}}),
    ],
)
def test_a_template_that_could_make_no_index_is_refused(shared_node, name, body):
    expect(shared_node, 400, "PUT", f"/_index_template/{name}", body)
    assert expect(shared_node, 200, "GET", "/_index_template") == {"index_templates": []}


def test_field_capabilities_list_what_is_declared_published_and_fresh(node):
    expect(node, 200, "PUT", "/one", NUMBERS)
    node.ingest("one", [{"@timestamp": "2020-01-01T00:00:00Z", "old": True}])
    node.post("/one/_flush")
    node.ingest("one", [{"@timestamp": "2031-01-01T00:00:00Z", "user": {"name": "a"}}])
    node.ingest("two", [{"n": 0.5}])

    def types(target, body=None):
        fields = node.post(target, body)["fields"]
        return {
            name: {type: entry.get("indices") for type, entry in entries.items()} for name, entries in fields.items()
        }

    assert types("/_field_caps?fields=n,user*") == {
        "n": {"long": ["one"], "double": ["two"]},
        "user": {"object": ["one"]},
        "user.name": {"text": ["one"], "keyword": ["one"]},
        "user.name.keyword": {"keyword": ["one"]},
    }
    recent = {"index_filter": {"range": {"@timestamp": {"gte": "2030-01-01"}}}}
    assert types("/one/_field_caps?fields=old", recent) == {}
    node.post("/one/_flush")
    assert types("/one/_field_caps?fields=old,user.name&end_timestamp=1600000000").keys() == {"old"}
    assert types("/one/_field_caps?fields=old") == {"old": {"boolean": None}}


def test_statistics_count_published_and_fresh_documents(node):
    node.ingest("few", [{"n": n} for n in range(9)])
    node.ingest("many", [{"n": n} for n in range(10)])
    node.post("/many/_flush")
    size = sum(path.stat().st_size for path in node.split_files() if "/many/" in str(path))
    stats = expect(node, 200, "GET", "/_stats")
    assert stats["_all"]["primaries"]["docs"]["count"] == 19
    assert stats["indices"]["many"]["total"]["store"]["size_in_bytes"] == size
    table = node.request("GET", "/_cat/indices?v&h=index,docs.count&s=docs.count:desc").body
    assert table == b"index docs.count\nmany  10\nfew   9\n"
    assert expect(node, 200, "GET", "/_cat/indices/m*?format=json&h=store.size&bytes=b") == [{"store.size": str(size)}]
    assert expect(node, 200, "GET", "/_cluster/health?wait_for_status=green")["active_shards"] == 2


def test_an_index_that_cannot_be_read_turns_the_health_red(node):
    node.ingest("logs", [{}])
    node.stop()
    next(node.data.rglob("index.json")).write_text("{")
    node.start()
    assert expect(node, 408, "GET", "/_cluster/health?wait_for_status=yellow")["status"] == "red"
    assert expect(node, 200, "GET", "/_cat/indices?format=json&h=index&health=red") == [{"index": "logs"}]
