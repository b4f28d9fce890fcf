"""Which hits come back, in what order, and what each shows."""

import json

import pytest

ALSO_IN_A_CLUSTER = True
EVENTS = [
    {"n": 0, "@timestamp": "2030-01-01T00:00:02Z", "rack": "pine", "tries": 7, "message": "Disk <b> is FULL, déjà vu"},
    {
        "n": 1,
        "@timestamp": "2030-01-01T01:00:01+01:00",
        "rack": "ash",
        "a": {"b": 1, "c": [{"d": 2}, {"e": 3}]},
        "a.f": 4,
    },
    {"n": 2, "timestamp": "2030-01-01T00:00:03Z", "rack": "elm", "tries": 4, "message": "one two three four five six"},
]


@pytest.fixture(scope="module")
def events(shared_node):
    shared_node.ingest("events-1", EVENTS[:2])
    shared_node.ingest("events-2", EVENTS[2:])
    return shared_node


def numbers(hits):
    return [hit["_source"]["n"] for hit in hits]


@pytest.mark.parametrize(
    "target, expected",
    [
        ("/_all/_search?q=rack:*&sort=n", [0, 1, 2]),
        ("/events-2,events-1,events-*/_search", [0, 1, 2]),
        ("/events-*,-*-1/_search", [2]),
        ("/events-2,absent/_search?ignore_unavailable=true", [2]),
        ("/absent-*/_search", []),
        ("/events-*/_search?sort=rack:desc&from=1&size=1", [2]),
        ("/events-*/_search?q=ash+elm&df=rack&extra_filters=n:>0,tries:*", [2]),
        ("/events-*/_search?q=_index:events-2", [2]),
    ],
)
def test_the_url_chooses_indexes_and_hits(events, target, expected):
    assert numbers(events.post(target)["hits"]["hits"]) == expected


@pytest.mark.parametrize(
    "sort, expected",
    [
        ("rack", [1, 2, 0]),
        ([{"tries": "asc"}], [2, 0, 1]),
        ([{"tries": {"order": "desc", "missing": "_first"}}], [1, 0, 2]),
        ({"absent": {}, "@timestamp": {"order": "asc"}}, [1, 0, 2]),
    ],
    ids=str,
)
def test_sorting_spans_indexes(events, sort, expected):
    assert numbers(events.hits("events-*", sort=sort)) == expected


@pytest.mark.parametrize(
    "wanted, total",
    [(True, {"value": 3, "relation": "eq"}), (2, {"value": 2, "relation": "gte"}), (False, None)],
)
def test_track_total_hits(events, wanted, total):
    assert events.post("/events-*/_search", {"track_total_hits": wanted})["hits"].get("total") == total


@pytest.mark.parametrize(
    "source, expected",
    [
        (False, None),
        ("r*k,n", {"n": 1, "rack": "ash"}),
        (["a.c.d", "a.absent"], {"a": {"c": [{"d": 2}]}}),
        ({"includes": ["a"], "excludes": ["*.c"]}, {"a": {"b": 1}, "a.f": 4}),
    ],
    ids=str,
)
def test_source_filters(events, source, expected):
    assert events.hits("events-1", _source=source)[1].get("_source") == expected


def test_fields_are_flat_lists_with_dates_in_the_given_format(events):
    fields = ["a.*", "rack.keyword", {"field": "@timestamp", "format": "strict_date_optional_time"}]
    assert events.hits("events-1", fields=fields)[1]["fields"] == {
        "a.b": [1],
        "a.c.d": [2],
        "a.c.e": [3],
        "a.f": [4],
        "rack.keyword": ["ash"],
        "@timestamp": ["2030-01-01T00:00:01.000Z"],
    }


@pytest.mark.parametrize(
    "text, options, expected",
    [
        ("full DÉJÀ -absent", {}, {"message": ["Disk <b> is <em>FULL</em>, <em>déjà</em> vu"]}),
        (
            "dis*",
            {"encoder": "html", "pre_tags": ["["], "post_tags": ["]"]},
            {"message": ["[Disk] &lt;b&gt; is FULL, déjà vu"]},
        ),
        ("rack.keyword:elm", {}, {"rack": ["<em>elm</em>"]}),
        (
            '"two three" six',
            {"fragment_size": 14},
            {"message": ["one <em>two</em> <em>three</em>", "four five <em>six</em>"]},
        ),
        ("n:2 OR rack:two", {}, None),
    ],
    ids=str,
)
def test_highlight(events, text, options, expected):
    hits = events.hits("events-*", query={"query_string": {"query": text}}, highlight={"fields": {"*": {}}, **options})
    assert [hit.get("highlight") for hit in hits] == [expected]


def test_each_search_of_a_multi_search_has_its_own_outcome(events):
    lines = [{"index": ["events-2"]}, {}, {"index": "absent"}, {}, {}, {"query": {"nothing": {}}}, {}, {"size": 0}]
    body = "".join(json.dumps(line) + "\n" for line in lines).encode()
    responses = events.post("/events-1/_msearch?rest_total_hits_as_int=true", body)["responses"]
    assert [response["status"] for response in responses] == [200, 404, 400, 200]
    assert [responses[0]["hits"]["total"], responses[3]["hits"]["total"]] == [1, 2]


def test_quickwits_search(events):
    request = {"query": "*", "start_timestamp": 1893456002, "end_timestamp": 1893456004, "sort_by": "-tries"}
    assert events.post("/api/v1/events-*/search", request)["hits"] == [EVENTS[2], EVENTS[0]]
    request = {"query": "six", "snippet_fields": "message,rack", "aggs": {"most": {"max": {"field": "tries"}}}}
    reply = events.post("/api/v1/events-*/search", request)
    assert reply["snippets"] == [{"message": ["one two three four five <b>six</b>"], "rack": []}]
    assert reply["aggregations"] == {"most": {"value": 4}}
