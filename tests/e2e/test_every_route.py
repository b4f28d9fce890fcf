"""Walks every route, as the node itself lists them, with credentials that must not get through."""

import pytest

from described import every_route_of
from guarded import GuardedNode, encoded

# Kept apart from the routes' declarations, so that one cannot be loosened by a slip.
PUBLIC = ("/health/", "/ui")
FOR_ANY_CREDENTIAL = (
    "/",
    "/openapi.json",
    "/{index}/_refresh",
    "/_refresh",
    "/_cluster/health",
    "/_cluster/health/{index}",
)
READING_BY_POST = (
    "search",
    "patterns",
    "_count",
    "_field_caps",
    "scroll",
    "scroll/{id}",
    "_pit",
    "_time",
    "_time/{id}",
)
WRITING = ("_bulk", "ingest", "_flush", "/_doc", "/_doc/{id}", "/_create/{id}", "/_update/{id}", "/v1/logs")

SECRETS = [b"payroll", b"salary"]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    with GuardedNode(tmp_path_factory.mktemp("node"), "--storage", "ram://") as node:
        assert node.request("PUT", "/payroll", {"aliases": {"app-door": {}}}).status == 200
        node.post("/api/v1/payroll/ingest?commit=force", {"level": "debug", "user": "ann", "salary": 1})
        yield node


@pytest.fixture(scope="module")
def routes(root):
    return list(every_route_of(root.request("GET", "/openapi.json").json))


def scope_of(route):
    if route.path.startswith(PUBLIC):
        return "nothing"
    if route.path in FOR_ANY_CREDENTIAL or (route.method, route.path) == ("HEAD", "/{index}"):
        return "credential"
    if "/sources" in route.path:
        return "admin"
    if route.path.endswith(READING_BY_POST) or (route.method in ("GET", "HEAD") and "_flush" not in route.path):
        return "read"
    return "write" if route.path.endswith(WRITING) else "admin"


def getting_past(status, caller, routes, **path):
    assert routes
    return [str(route) for route in routes if route.send(caller, **path).status != status]


def test_each_route_declares_the_need_that_its_kind_has(routes):
    assert len(routes) > 300
    assert [str(route) for route in routes if route.details["x-need"].removesuffix("_all") != scope_of(route)] == []


@pytest.mark.parametrize(
    "authorization", [None, "Bearer millrace_0", "ApiKey MDow", f"Basic {encoded('root', 'root')}"]
)
def test_no_token_and_a_wrong_token_get_a_401(root, routes, authorization):
    stranger = root.sending(authorization)
    assert getting_past(401, stranger, [route for route in routes if scope_of(route) != "nothing"]) == []
    assert stranger.request("GET", "/no/such/route/at/all").status == 401


@pytest.mark.parametrize(("scopes", "lacking"), [("read", ["write", "admin"]), ("write", ["read", "admin"])])
def test_too_narrow_a_scope_gets_a_403(root, routes, scopes, lacking):
    beyond = [route for route in routes if scope_of(route) in lacking]
    assert getting_past(403, root.caller(scopes), beyond, index="payroll") == []


def test_the_admin_of_other_indexes_gets_a_403(root, routes):
    beyond = [route for route in routes if "{index}" in route.path or route.details["x-need"].endswith("_all")]
    assert getting_past(403, root.caller("admin", "app-*"), beyond, index="payroll") == []


@pytest.mark.parametrize("index", ["app-door", "*", "_all", "pay*", "app-door,app-*"])
def test_no_alias_or_pattern_shows_or_changes_an_index_out_of_reach(root, routes, index):
    def state():
        return [root.request("GET", target).json for target in ["/payroll", "/api/v1/payroll/delete-tasks"]]

    team, before = root.caller("admin", "app-*"), state()
    for route in routes:
        body = route.send(team, route.parameters, index=index).body + route.send(team, index=index).body
        assert not any(secret in body for secret in SECRETS), str(route)
        team.request("DELETE", "/api/v1/indexes/app-door")
    root.post("/_refresh")
    assert state() == before and root.count("payroll") == 1
