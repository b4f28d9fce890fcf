"""The description is valid, covers every route, and is true: each example is sent, and each reply fits its schema."""

import json
from pathlib import Path

import jsonschema
import pytest
import yaml

from described import every_route_of, operations_of
from node import ROOT, Node

SPECIFICATION = Path("/usr/share/openapi-specification/schemas/v3.0/schema.json")
TEMPLATES = ["/_index_template", "/_component_template", "/_template", "/api/v1/templates"]


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    with Node(tmp_path_factory.mktemp("node"), "--storage", "ram://") as running:
        yield running


@pytest.fixture(scope="module")
def document(node):
    return node.request("GET", "/openapi.json").json


def with_nothing(node, _):
    for path in ["/logs", "/_search/scroll/_all", *(f"{kind}/current" for kind in TEMPLATES)]:
        node.request("DELETE", path)


def with_an_index(node, operations):
    with_nothing(node, operations)
    line = {"@timestamp": "2026-03-01T12:00:00Z", "level": "error", "message": "Disk 3 is full"}
    assert node.request("PUT", "/logs/_doc/1?refresh", line).status == 201
    scroll, point = node.post("/logs/_search?scroll=10s"), node.post("/logs/_pit?keep_alive=10s")
    return {"SCROLL_ID": scroll["_scroll_id"], "PIT_ID": point["id"]}


def with_everything(node, operations):
    ids = with_an_index(node, operations)
    makers = [f"PUT {kind}/{{name}}" for kind in [*TEMPLATES, "/{index}/_alias"]]
    for operation in operations:
        if str(operation) in [*makers, "POST /api/v1/indexes/{index}/sources"]:
            assert operation.send(node).status == 200, str(operation)
    return ids


def choices_among(parameters):
    """None and all, but a scroll goes alone since it rules some others out."""
    groups = [[one for one in parameters if (one["name"] == "scroll") == alone] for alone in [False, True]]
    return [[], *filter(None, groups)]


def check_content(reply, response):
    if "content" in response:
        schema = response["content"][reply.headers.get_content_type()]["schema"]
        is_json = reply.headers.get_content_type() == "application/json"
        jsonschema.Draft4Validator(schema).validate(reply.json if is_json else reply.body.decode())


def test_it_is_valid_openapi(document):
    jsonschema.validate(document, json.loads(SPECIFICATION.read_text()))
    for body in document["components"]["requestBodies"].values():
        for content in body["content"].values():
            jsonschema.validate(content["example"], content["schema"])
    for parameter in document["components"]["parameters"].values():
        jsonschema.validate(parameter["example"], parameter["schema"])


def test_each_route_has_its_details_and_none_are_left_over(document):
    description = yaml.safe_load((ROOT / "src/api/openapi/description.yaml").read_text())
    described = {(dialect, summary) for dialect in ["elastic", "quickwit"] for summary in description[dialect]}
    assert described == {(one.details["tags"][0], one.details["summary"]) for one in operations_of(document)}
    paths = json.dumps(document["paths"])
    for kind in ["parameters", "requestBodies", "responses"]:
        assert [name for name in document["components"][kind] if f'/{kind}/{name}"' not in paths] == []


def test_each_operation_takes_its_examples_and_answers_as_described(node, document):
    operations, faults = operations_of(document), []
    for operation in operations:
        responses = operation.details["responses"]
        for parameters in choices_among(operation.parameters):
            for prepare in [with_everything, with_an_index, with_nothing]:
                reply = operation.send(node, parameters, prepare(node, operations))
                if operation.method != "HEAD":
                    check_content(reply, responses["2XX" if reply.status < 300 else "default"])
                if reply.status < 300 or "2XX" not in responses:
                    break
            else:
                faults.append(f"{operation} with {parameters}: {reply.body}")
    assert not faults, "\n".join(faults)


def test_each_operation_is_served_under_each_of_its_servers(node, document):
    def is_served(operation):
        return f"[{operation.method} /".encode() not in operation.send(node).body

    routes = [route for route in every_route_of(document) if route.method != "HEAD"]
    assert [str(route) for route in routes if not is_served(route)] == []
    assert not is_served(type(routes[0])("PATCH", "/", "", routes[0].details))
