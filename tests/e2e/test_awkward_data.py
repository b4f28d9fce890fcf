"""Data that is ordinary in logs, and breaks engines that expect a fixed set of small, well-typed fields."""

import pytest


@pytest.fixture(params=["fresh", "restarted"])
def load(request, node):
    """Sends each batch for a split of its own."""

    def send(*batches):
        for batch in batches:
            node.ingest("logs", batch)
            if request.param == "restarted":
                node.post("/logs/_flush")
        if request.param == "restarted":
            node.stop()
            node.start()

    return send


def test_one_document_has_ten_thousand_keys(node, load):
    wide = {f"key{n}": n if n % 2 else f"value {n}" for n in range(10_000)}
    load([wide], [{"key9999": 0}])
    assert node.sources("logs") == [wide, {"key9999": 0}]
    assert node.count("logs", {"term": {"key9999": 9999}}) == 1
    assert node.count("logs", {"query_string": {"query": "9998"}}) == 1


def test_ids_are_used_as_keys(node, load):
    documents = [{"n": n, "sessions": {f"s-{n * 2654435761 % 2**32:08x}": f"seen{n}"}} for n in range(50_000)]
    load(documents[:25_000], documents[25_000:])
    ((key, value),) = documents[31_337]["sessions"].items()
    assert node.sources("logs", query={"term": {f"sessions.{key}": value}}) == [documents[31_337]]
    assert node.sources("logs", query={"query_string": {"query": value}}) == [documents[31_337]]
    assert node.sources("logs", sort=[{"n": "desc"}], size=100) == documents[:-101:-1]


def test_stack_traces_are_a_megabyte_long(node, load):
    def trace(n):
        frames = "".join(f"\tat com.example.Layer{depth}.call(Layer.java:{depth + n})\n" for depth in range(22_000))
        return {"n": n, "trace": f"{frames}Caused by: failure number{n}"}

    documents = [trace(n) for n in range(6)]
    assert len(documents[0]["trace"]) > 1_000_000
    load(documents[:3], documents[3:])
    assert node.sources("logs", query={"match_phrase": {"trace": "caused by failure number4"}}) == [documents[4]]
    assert node.count("logs", {"match": {"trace": "layer21999"}}) == 6


def test_a_field_changes_its_type(node, load):
    values = [200, "teapot", 2.5, True, None, {"code": 500}, [404, "gone"], "2024-01-01T00:00:00Z"]
    documents = [{"status": value} for value in values]
    load(documents[:1], documents[1:4], documents[4:])
    assert node.sources("logs") == documents
    assert node.sources("logs", query={"term": {"status": "gone"}}) == [documents[6]]
    assert node.sources("logs", query={"term": {"status": 404}}) == [documents[6]]
    assert node.sources("logs", query={"term": {"status.code": 500}}) == [documents[5]]


def test_timestamps_of_one_batch_are_years_apart(node, load):
    years = [2024, 1970, 2200, 1999, 1900, 2024]
    load([{"@timestamp": f"{year}-06-01T00:00:00Z", "year": year} for year in years])
    assert [source["year"] for source in node.sources("logs", sort=["@timestamp"])] == sorted(years)
    assert node.count("logs", {"range": {"@timestamp": {"gte": "1970-01-01", "lt": "2000-01-01"}}}) == 2
    histogram = {"date_histogram": {"field": "@timestamp", "calendar_interval": "year", "min_doc_count": 1}}
    assert [bucket["doc_count"] for bucket in node.aggregate("logs", histogram)["buckets"]] == [1, 1, 1, 2, 1]
