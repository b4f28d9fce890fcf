"""Nodes that share a storage and a cluster id work as one."""

import json
import random
import re
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from cluster import Cluster, Member
from node import ROOT, Node, eventually, free_port, run_program
from proxy import Proxy
from services import installed
from sources import Index, file_source, text_of


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as running:
        yield running


def metric(node, name):
    text = node.request("GET", "/metrics").body.decode()
    return sum(map(float, re.findall(rf"^{name}(?:{{.*}})? (\S+)$", text, re.MULTILINE)))


def test_every_node_shows_the_same_members_and_duties(cluster):
    one, two, _ = cluster
    one.ingest("shown", [{"n": 1}])
    two.ingest("shown", [{"n": 2}])
    views = [node.view() for node in cluster]
    assert [view["self"] for view in views] == ["a", "b", "c"]
    assert views[0]["nodes"] == views[1]["nodes"] == views[2]["nodes"]
    assert cluster.runner_of("shards", "shown") == [one, two]
    assert len(cluster.runner_of("homes", "shown")) == 1
    assert views[0]["nodes"][0]["address"] == f"127.0.0.1:{one.cluster_port}"
    assert "node joined node=b" in one.log()


def test_a_lone_node_describes_itself(node):
    node.ingest("logs", [{}])
    view = node.request("GET", "/api/v1/cluster").json
    [only] = view["nodes"]
    assert (view["cluster_id"], only["node_id"], only["homes"], only["state"]) == (
        None,
        view["self"],
        ["logs"],
        "ready",
    )


def test_only_the_home_writes_index_json(minio, tmp_path):
    writers = set()

    def noting(name):
        def rule(exchange):
            if exchange.method == "PUT" and exchange.path.endswith("index.json"):
                writers.add(name)
            return exchange.forward()

        return rule

    cluster = Cluster(tmp_path, f"s3://{minio.new_bucket()}", names="ab")
    with Proxy(minio, noting("a")) as first, Proxy(minio, noting("b")) as second:
        for node, proxy in zip(cluster, [first, second]):
            node.environment |= proxy.environment
        with cluster:
            for node in cluster:
                node.ingest("logs", [{}])
                node.post("/logs/_flush")
            assert [node.id for node in cluster.runner_of("homes", "logs")] == list(writers)


def test_a_change_is_known_everywhere_when_its_call_returns(cluster):
    one, two, three = cluster
    for turn in range(10):
        name = f"brief-{turn}"
        assert one.request("PUT", f"/{name}", {"aliases": {f"alias-{turn}": {}}}).status == 200
        two.ingest(f"alias-{turn}", [{"n": turn}])
        assert three.sources(name) == [{"n": turn}]
        assert three.request("DELETE", f"/{name}").status == 200
        assert one.request("GET", f"/{name}/_count").status == 404


def test_totals_and_fields_take_in_the_fresh_documents_of_other_nodes(cluster):
    one, two, _ = cluster
    one.ingest("fresh", [{"first": 1}, {"first": 2}])
    assert two.request("GET", "/_cat/indices/fresh?h=docs.count").body.split() == [b"2"]
    assert two.request("GET", "/fresh/_stats").json["_all"]["total"]["docs"]["count"] == 2
    assert "first" in two.request("GET", "/fresh/_field_caps?fields=*").json["fields"]
    assert two.request("GET", "/_cluster/health").json["number_of_nodes"] == 3


def skewed_documents(seed, count):
    """Each batch favours other users, so that no node's leaders are the leaders of all."""
    dice = random.Random(seed)
    return [
        {
            "@timestamp": f"2024-03-{dice.randint(1, 31):02}T{dice.randint(0, 23):02}:00:00Z",
            "user": f"user-{(int(dice.paretovariate(0.4)) + 37 * seed) % 900}",
            "flat": dice.randrange(2000),
            "took": dice.random() * 10 ** dice.randint(-3, 9),
            "message": " ".join(dice.choices(["disk", "full", "error", "retry", "ok"], k=dice.randint(1, 6))),
            "key": f"{seed}-{number:05}",
        }
        for number in range(count)
    ]


FIRST = {"top_hits": {"size": 2, "sort": ["key"]}}
DAYS = {"field": "@timestamp", "calendar_interval": "day", "time_zone": "Europe/Berlin"}
SEARCHES = [
    {"size": 30, "from": 5, "sort": [{"@timestamp": "desc"}, "key"]},
    {"size": 10, "query": {"match": {"message": "disk error"}}, "sort": ["_score", "key"]},
    {"aggs": {"users": {"terms": {"field": "user"}, "aggs": {"first": FIRST, "took": {"avg": {"field": "took"}}}}}},
    {"aggs": {"flat": {"terms": {"field": "flat", "size": 3}}, "users": {"terms": {"field": "user", "size": 40}}}},
    {"aggs": {"rare": {"terms": {"field": "user", "order": {"_count": "asc"}, "exclude": "user-1.*"}}}},
    {"aggs": {"days": {"date_histogram": DAYS, "aggs": {"users": {"terms": {"field": "user", "size": 2}}}}}},
    {"aggs": {kind: {kind: {"field": "took"}} for kind in ["extended_stats", "percentiles", "cardinality"]}},
    {"aggs": {"pairs": {"multi_terms": {"terms": [{"field": "user"}, {"field": "message"}]}}}},
]


def answers(node):
    replies = [node.post("/skewed/_search", {"size": 0, "track_total_hits": True} | body) for body in SEARCHES]
    return [(reply["hits"], reply.get("aggregations")) for reply in replies]


def test_the_answer_is_the_same_from_any_node_and_for_any_size(tmp_path):
    with Cluster(tmp_path) as cluster:
        policy = {"indexing_settings": {"merge_policy": {"type": "no_merge"}}}
        cluster.post("/api/v1/indexes", {"version": "0.9", "index_id": "skewed", **policy})
        for seed in range(24):
            cluster.nodes[seed % 3].ingest("skewed", skewed_documents(seed, 600), refresh=False)
            cluster.post("/skewed/_flush")
        expected = answers(cluster.nodes[0])
        assert expected[0][0]["total"]["value"] == 24 * 600
        assert all(answers(node) == expected for node in cluster)
        assert all(metric(node, "millrace_searched_parts_total") > 0 for node in cluster)
        assert sum(metric(node, "millrace_retried_searches_total") for node in cluster) == 0
        cluster.nodes[2].stop()
        assert answers(cluster.nodes[1]) == expected
    with Node(tmp_path / "alone", "--storage", f"file://{tmp_path}/shared") as alone:
        assert answers(alone) == expected


def test_small_searches_are_run_where_they_are_asked_for(tmp_path):
    with Cluster(tmp_path, environment={"MILLRACE_SPREAD_DOCUMENTS": "100"}) as cluster:
        for size, is_spread in [(99, False), (100, True)]:
            cluster.ingest(f"logs-{size}", [{}] * size)
            cluster.post(f"/logs-{size}/_flush")
            assert [node.count(f"logs-{size}") for node in cluster] == [size] * 3
            assert sum(metric(node, "millrace_searched_parts_total") for node in cluster) == 2 * is_spread


def test_the_small_splits_of_writers_that_have_stopped_become_one(tmp_path):
    with Cluster(tmp_path, environment={"MILLRACE_QUIET_PERIOD": "500ms"}) as cluster:
        for node in cluster:
            node.ingest("logs", [{}] * 10)
        cluster.post("/logs/_flush")
        eventually(lambda: metric(cluster.nodes[0], "millrace_published_splits") == 1)
        assert [node.count("logs") for node in cluster] == [30] * 3


def create(node, index, ids):
    body = "".join(f'{json.dumps({"create": {"_index": index, "_id": id}})}\n{{}}\n' for id in ids)
    return [item["create"]["status"] for item in node.post("/_bulk", body.encode())["items"]]


def test_an_id_sent_to_all_nodes_at_once_is_stored_once(cluster):
    with ThreadPoolExecutor(3) as pool:
        for turn in range(10):
            ids = [f"{turn}-{number}" for number in range(5)]
            statuses = pool.map(lambda node: create(node, "raced", ids), cluster)
            assert all(sorted(of_one_id) == [201, 409, 409] for of_one_id in zip(*statuses))
    cluster.post("/raced/_refresh")
    assert cluster.count("raced") == 50


def test_an_id_is_remembered_when_the_node_that_knew_it_is_lost(tmp_path):
    indexes = [f"logs-{number}" for number in range(12)]
    with Cluster(tmp_path, names="ab") as cluster:
        one, two = cluster
        assert all(create(one, index, ["x"]) == [201] for index in indexes)
        one.kill()
        eventually(lambda: two.states().get("a") != "ready")
        assert all(create(two, index, ["x", "y"]) == [409, 201] for index in indexes)


def test_a_scroll_outlasts_the_node_that_took_its_documents(tmp_path):
    with Cluster(tmp_path) as cluster:
        one, two, three = cluster
        three.ingest("logs", [{"n": number} for number in range(30)])
        page = one.post("/logs/_search?scroll=1m", {"size": 7, "sort": ["n"]})
        three.kill()
        one.ingest("logs", [{"n": 100}])
        seen = []
        for node in [two, one, two, one, two]:
            seen += [hit["_source"]["n"] for hit in page["hits"]["hits"]]
            page = node.post("/_search/scroll", {"scroll_id": page["_scroll_id"]})
        assert seen == list(range(30))
        assert two.request("DELETE", "/_search/scroll/_all").json["num_freed"] == 1


def test_a_searcher_passes_writes_on_and_an_indexer_searches_nothing_for_others(tmp_path):
    cluster = Cluster(tmp_path, names="ab")
    indexer, searcher = cluster
    indexer.options += ("--roles", "indexer")
    searcher.options += ("--roles", "searcher")
    with cluster:
        for number in range(4):
            searcher.ingest("logs", [{"n": number}])
            searcher.post("/logs/_flush")
        assert indexer.count("logs") == searcher.count("logs") == 4
        assert cluster.runner_of("shards", "logs") == cluster.runner_of("homes", "logs") == [indexer]
        assert metric(indexer, "millrace_searched_parts_total") == 0 < metric(searcher, "millrace_searched_parts_total")
        indexer.stop()
        refused = searcher.request("POST", "/logs/_doc", {})
        assert refused.status == 503 and b"no indexer" in refused.body
        assert searcher.count("logs") == 4


def test_a_file_is_read_by_one_node_and_then_by_another(tmp_path):
    file = tmp_path / "lines.json"
    file.write_bytes(text_of(range(100)))
    settings = {"MILLRACE_PUBLISH_INTERVAL": "200ms"}
    with Cluster(tmp_path, None, "--source-root", tmp_path, environment=settings) as cluster:
        Index(cluster).create().add(file_source("lines", file))
        Index(cluster).await_ids(range(100))
        [reader] = cluster.runner_of("sources", "logs/lines")
        assert [node for node in cluster if "logs/lines/source" in node.log()] == [reader]
        reader.kill()
        cluster.nodes.remove(reader)
        eventually(lambda: "logs/lines/source" in cluster.log())
        Index(cluster).await_ids(range(100))


@pytest.fixture
def certificates(tmp_path):
    made = run_program("certs", tmp_path / "certificates")
    assert made.returncode == 0, made.stderr
    return tmp_path / "certificates"


def test_only_nodes_with_the_same_certificates_join(tmp_path, certificates):
    assert (certificates / "node.key").stat().st_mode & 0o077 == 0
    assert "exists already" in run_program("certs", certificates).stderr
    run_program("certs", tmp_path / "other")
    storage = f"file://{tmp_path}/shared"
    with Cluster(tmp_path, storage, "--cluster-certificates", certificates, names="ab") as cluster:
        cluster.nodes[0].ingest("logs", [{"text": "x" * 900_000}] * 4)
        assert len(cluster.nodes[1].hits("logs")) == 4
        for name, options in {"foreign": ["--cluster-certificates", tmp_path / "other"], "plain": []}.items():
            with Member(tmp_path / name, storage, *options, environment={"MILLRACE_LEASE": "1s"}) as stranger:
                eventually(lambda: "node not reached" in stranger.log())
                assert "node joined" not in stranger.log() and f"node joined node={name}" not in cluster.log()


@pytest.mark.parametrize(
    "options, message",
    [
        (["--cluster-listen", "192.0.2.1:7281"], "a cluster beyond loopback needs cluster_certificates"),
        (["--cluster-listen", "0.0.0.0:7281"], "other nodes cannot connect to 0.0.0.0:7281"),
        (["--cluster-listen", "127.0.0.1:7281", "--cluster-certificates", "absent"], "cannot use absent/ca.pem"),
        (["--cluster-listen", "127.0.0.1:7281", "--storage", "ram://"], "a storage that all its nodes share"),
        (["--roles", "searcher"], "need cluster_listen"),
        (["--roles", "janitor"], "neither indexer nor searcher"),
    ],
)
def test_unsafe_or_useless_settings_are_refused_before_anything_listens(tmp_path, options, message):
    storage = [] if "--storage" in options else ["--storage", f"file://{tmp_path}/shared"]
    ran = run_program("run", "--data-dir", tmp_path, "--listen", f"127.0.0.1:{free_port()}", *storage, *options)
    assert ran.returncode != 0 and message in ran.stderr


def test_credentials_need_certificates_and_hold_for_a_relayed_scroll(tmp_path, certificates):
    file = ["--credentials", tmp_path / "credentials.yaml"]
    tokens = [run_program("credential", "create", name, "--scope", "admin,read,write", *file).stdout for name in "xy"]
    owner, other = ({"Authorization": f"Bearer {token.strip()}"} for token in tokens)
    storage = f"file://{tmp_path}/shared"
    unshut = run_program("run", "--data-dir", tmp_path, "--storage", storage, "--cluster-listen", "127.0.0.1:1", *file)
    assert "a cluster with credentials needs cluster_certificates" in unshut.stderr
    one, two = (Member(tmp_path / name, storage, "--cluster-certificates", certificates, *file) for name in "ab")
    with one, two:
        eventually(lambda: "node joined" in one.log() and "node joined" in two.log())
        assert one.request("POST", "/logs/_doc?refresh=true", {}, owner).status == 201
        scroll = {"scroll_id": one.post("/logs/_search?scroll=1m", {}, owner)["_scroll_id"]}
        assert [two.request("POST", "/_search/scroll", scroll, who).status for who in (other, owner)] == [404, 200]


def test_a_node_that_nobody_can_reach_is_known_to_all_before_it_is_ready(tmp_path):
    storage, settings = f"file://{tmp_path}/shared", {"MILLRACE_LEASE": "3s"}
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        options = ["--cluster-advertise", f"127.0.0.1:{deaf.getsockname()[1]}"]
        with Member(tmp_path / "a", storage, *options, environment=settings) as first:
            first.ingest("logs", [{}])
            assert first.count("logs") == 1
            options[1] = options[1].replace("127.0.0.1", "localhost")
            with Member(tmp_path / "b", storage, *options, environment=settings) as second:
                second.ingest("logs", [{}], refresh=False)
                assert first.count("logs") == 2


def test_one_command_starts_three_nodes_on_minio(tmp_path):
    installed("minio/bin/minio")
    first, client = free_port(7), Node(tmp_path)
    with subprocess.Popen([ROOT / "scripts/cluster", str(first)], stdout=subprocess.PIPE, text=True) as script:
        try:
            assert [script.stdout.readline().split()[0] for _ in range(4)] == ["node-1", "node-2", "node-3", "Try:"]
            client.port = first
            client.ingest("logs", [{"n": 1}])
            client.port = first + 2
            assert client.sources("logs") == [{"n": 1}]
        finally:
            script.terminate()
    for port in range(first, first + 7):
        socket.create_server(("127.0.0.1", port)).close()
