"""What each query finds, in the DSL and in the query languages."""

import math
from urllib.parse import urlencode

import pytest

ALSO_IN_A_CLUSTER = True
DOCUMENTS = [
    {"message": "Disk full on sda1", "level": "ERROR", "host": "web-1", "code": 500, "at": "2030-03-05T08:00:00.250Z"},
    {"message": "disk is nearly full", "level": "warn", "host": "web-2", "code": 200, "at": "2030-03-05T23:30:00Z"},
    {"message": "user login failed", "level": "error", "host": "db-1", "code": "404", "at": "2030-03-06T00:00:00Z"},
    {
        "message": "pool is (nearly) empty",
        "module": "shop::cart::add",
        "tls": True,
        "referer": "-",
        "load": 0.25,
        "peer": "192.0.2.127",
    },
    {
        "module": "shop::cart",
        "user": {"name": "Zoë", "id": 9007199254740993},
        "level": None,
        "tags": ["a", "b"],
        "peer": "192.0.2.128",
    },
    {"at": "2030-01-01T00:00:00.000000100Z", "code": -5, "path": "/api/users", "peer": "2001:db8:5::9"},
]
ALL = [0, 1, 2, 3, 4, 5]


@pytest.fixture(scope="module")
def logs(shared_node):
    shared_node.ingest("logs", [{"n": n, **document} for n, document in enumerate(DOCUMENTS)][:3])
    shared_node.post("/logs/_flush")
    shared_node.ingest("logs", [{"n": n, **document} for n, document in enumerate(DOCUMENTS)][3:])
    return shared_node


def found(node, query):
    return sorted(source["n"] for source in node.sources("logs", query=query))


def three(minimum):
    clauses = [{"match": {"message": word}} for word in ["disk", "full", "nearly"]]
    return {"bool": {"should": clauses, "minimum_should_match": minimum}}


@pytest.mark.parametrize(
    "query, expected",
    [
        ({"term": {"level": "error"}}, [2]),
        ({"term": {"level": {"value": "error", "case_insensitive": True}}}, [0, 2]),
        ({"term": {"message": "disk"}}, [0, 1]),
        ({"term": {"message.keyword": "disk"}}, []),
        ({"term": {"code": "500"}}, [0]),
        ({"term": {"code": 404}}, [2]),
        ({"term": {"tls": True}}, [3]),
        ({"term": {"user.id": 9007199254740993}}, [4]),
        ({"term": {"user.id": 9007199254740992}}, []),
        ({"terms": {"host": ["web-1", "db-1", "web"]}}, [0, 2]),
        ({"terms": {"code": [500, "404", *range(1000, 9000)]}}, [0, 2]),
        ({"terms": {"message": ["login", "disk is nearly full"]}}, [1, 2]),
        ({"term": {"peer": "192.0.2.0/25"}}, [3]),
        ({"term": {"peer": "2001:DB8:5:0::9"}}, [5]),
        ({"range": {"peer": {"gt": "192.0.2.127", "lt": "192.0.2.200"}}}, [4]),
        ({"match": {"peer": "192.0.2.128"}}, [4]),
        ({"fuzzy": {"level": "wran"}}, [1]),
        ({"fuzzy": {"level": {"value": "wran", "transpositions": False}}}, []),
        ({"match": {"message": {"query": "Logni", "fuzziness": "AUTO"}}}, [2]),
        ({"match_phrase": {"message": {"query": "disk full", "slop": 2}}}, [0, 1]),
        ({"match_phrase_prefix": {"message": "is near"}}, [1, 3]),
        ({"term": {"_index": "logs"}}, ALL),
        ({"prefix": {"_index": "x"}}, []),
        ({"exists": {"field": "level"}}, [0, 1, 2]),
        ({"exists": {"field": "user"}}, [4]),
        ({"prefix": {"module": "shop::cart:"}}, [3]),
        ({"wildcard": {"message": "*full on*"}}, [0]),
        ({"regexp": {"host": "(web|db)-1"}}, [0, 2]),
        ({"range": {"code": {"gte": 200, "lt": 500}}}, [1, 2]),
        ({"range": {"host": {"gt": "db-1", "lte": "web-1"}}}, [0]),
        ({"range": {"at": {"gt": "2030-03-05"}}}, [2]),
        ({"range": {"at": {"gte": 1898985600000, "format": "epoch_millis"}}}, [2]),
        ({"range": {"at": {"lte": "2030-03-05T01:00:00Z||/d"}}}, [0, 1, 5]),
        ({"range": {"at": {"gte": "2030-03-06T00:00:00", "time_zone": "Europe/Paris"}}}, [1, 2]),
        ({"range": {"at": {"gte": "06/03/2030", "format": "dd/MM/yyyy"}}}, [2]),
        ({"range": {"at": {"lt": "2030-01-01T00:00:00.000000101Z"}}}, [5]),
        ({"range": {"at": {"lt": "2030-01-01T00:00:00.000000100Z"}}}, []),
        ({"match": {"level": "Error"}}, [0, 2]),
        ({"match": {"user.name": "ZOË"}}, [4]),
        ({"match": {"message": "full login"}}, [0, 1, 2]),
        ({"match": {"message": {"query": "full nearly", "operator": "AND"}}}, [1]),
        ({"match": {"message": {"query": ",", "zero_terms_query": "all"}}}, ALL),
        ({"match_phrase": {"message": "disk full"}}, [0]),
        ({"match_bool_prefix": {"message": {"query": "full nea", "operator": "and"}}}, [1]),
        ({"multi_match": {"query": "warn login", "fields": ["level^2", "message"]}}, [1, 2]),
        ({"multi_match": {"query": "warn disk", "fields": ["level", "message"], "operator": "and"}}, []),
        (
            {
                "multi_match": {
                    "query": "warn disk",
                    "fields": ["level", "message"],
                    "operator": "and",
                    "type": "cross_fields",
                }
            },
            [1],
        ),
        ({"dis_max": {"queries": [{"term": {"n": 1}}, {"constant_score": {"filter": {"term": {"n": 4}}}}]}}, [1, 4]),
        ({"bool": {"must_not": {"term": {"level": "warn"}}}}, [0, 2, 3, 4, 5]),
        ({"bool": {"filter": {"term": {"n": 1}}, "should": {"match_none": {}}}}, [1]),
        (three(0), [0, 1, 3]),
        (three(-1), [0, 1]),
        (three("67%"), [0, 1]),
        (three("1<-2 2<100%"), [1]),
        (three(4), []),
    ],
    ids=str,
)
def test_the_dsl(logs, query, expected):
    assert found(logs, query) == expected


@pytest.mark.parametrize(
    "text, expected",
    [
        ("*", ALL),
        ("*:*", ALL),
        ("", []),
        ("error", [0, 2]),
        ("500", [0]),
        ("disk login", [0, 1, 2]),
        ("disk AND nearly", [1]),
        ("disk && !nearly", [0]),
        ("disk & nearly - login", [0, 1, 2, 3]),
        ("+disk nearly", [0, 1]),
        ("login OR disk AND nearly", [1]),
        ("login OR (disk AND nearly)^2", [1, 2]),
        ("-level:warn", [0, 2, 3, 4, 5]),
        ("NOT level:*", [3, 4, 5]),
        ("_exists_:tls", [3]),
        ("level : (warn OR ERROR) AND NOT(host:db)", [0, 1]),
        ('message:"disk full"', [0]),
        ('referer:"-"', [3]),
        ('"full disk"~2', [0]),
        ('"disk fu"*', [0]),
        ("lgin~1", [2]),
        ('peer:"2001:db8:5::/48" OR peer:192.0.2.128/25', [4, 5]),
        ('path:"/api/users"', [5]),
        ("host.keyword:web-1", [0]),
        ("host:we?-*", [0, 1]),
        ("message:NEAR*", [1, 3]),
        (r"module:shop\:\:cart*", [3, 4]),
        (r"message:pool\ is\ \(nearly\)*", [3]),
        (r"host.keyword:web\*", []),
        ("host:/web-[2-9]/", [1]),
        ("code:-5", [5]),
        ("code:[200 TO 500}", [1, 2]),
        ("code:{200 TO *]", [0, 2]),
        ("code:(>=200 AND <404)", [1]),
        ("at:>2030-03-05T08:00:00.250Z", [1, 2]),
        ("at:2030-03-05", [0, 1]),
        ("ANDROID OR NOTHING", []),
    ],
)
def test_query_string(logs, text, expected):
    assert found(logs, {"query_string": {"query": text}}) == expected


@pytest.mark.parametrize(
    "text, expected",
    [
        ("disk nearly", [1]),
        ("login OR disk AND nearly", [1, 2]),
        ("login OR NOT message:*", [2, 4, 5]),
        ("-n:0 AND NOT n:1", [2, 3, 4, 5]),
        ("host:web-1", [0]),
        ("message:'disk full'", [0]),
        ("code:IN [200 404]", [1, 2]),
    ],
)
def test_quickwits_language(logs, text, expected):
    reply = logs.request("GET", "/api/v1/logs/search?" + urlencode({"query": text})).json
    assert sorted(hit["n"] for hit in reply["hits"]) == expected and reply["num_hits"] == len(expected)


@pytest.mark.parametrize(
    "text, options, expected",
    [
        ("disk + nearly", {}, [1]),
        ("login | disk + nearly", {}, [1]),
        ("login | (disk + nearly)", {}, [1, 2]),
        ("disk -nearly", {"default_operator": "and"}, [0]),
        ('"disk full" log*', {}, [0, 2]),
        (')("login', {}, [2]),
        ("disk + nearly", {"flags": "OR|WHITESPACE"}, [0, 1, 3]),
    ],
)
def test_simple_query_string(logs, text, options, expected):
    assert found(logs, {"simple_query_string": {"query": text, "fields": ["message"], **options}}) == expected


@pytest.mark.parametrize(
    "text, position",
    [
        ("a AND", 6),
        ("AND a", 1),
        ("a OR OR b", 6),
        ("é (b", 3),
        ("a) b", 2),
        ('a:"b', 3),
        ("a:[1 2]", 6),
        ("a:/b", 3),
        ("a^x", 2),
        ("(" * 99, 33),
    ],
)
def test_an_error_in_a_query_string_has_its_position(logs, text, position):
    reply = logs.request("GET", "/logs/_search?" + urlencode({"q": text}))
    assert reply.status == 400 and f"position {position}," in reply.json["error"]["reason"]


@pytest.mark.parametrize(
    "query, named",
    [
        ({"geo_distance": {}}, "[geo_distance]"),
        ({"match": {"message": {"query": "a", "analyzer": "french"}}}, "[french]"),
        ({"term": {"a": 1, "b": 2}}, "[a] and [b]"),
        ({"range": {"at": {"gte": "2030-01-01Tjunk"}}}, "not a date"),
        ({"regexp": {"host": "a{1000}{1000}"}}, "a{1000}{1000}"),
        ({"terms": {"n": list(range(70000))}}, "65536 values"),
        ({"match": {"message": "a " * 5000}}, "4096 clauses"),
        ({"simple_query_string": {"query": "a|b+" * 500}}, "4096 clauses"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_cannot_be_answered_is_refused_by_name(logs, query, named):
    reply = logs.request("POST", "/logs/_search", {"query": query})
    assert reply.status == 400 and named in reply.json["error"]["reason"]


def test_a_document_is_found_by_its_id(logs):
    ids = [hit["_id"] for hit in logs.hits("logs")]
    assert found(logs, {"ids": {"values": [ids[1], ids[4], "absent"]}}) == [1, 4]
    assert found(logs, {"query_string": {"query": f"_id:{ids[2]}"}}) == [2]


def scores(node, query):
    return [(hit["_source"]["n"], hit["_score"]) for hit in node.hits("logs", query=query)]


def test_hits_go_by_bm25_with_the_statistics_of_the_whole_index(logs):
    def bm25(documents_with_word, length):
        rarity = math.log(1 + (4 - documents_with_word + 0.5) / (documents_with_word + 0.5))
        return pytest.approx(rarity * 2.2 / (1 + 1.2 * (0.25 + 0.75 * length / (15 / 4))), rel=1e-5)

    assert scores(logs, {"match": {"message": "empty disk"}}) == [(3, bm25(1, 4)), (0, bm25(2, 4)), (1, bm25(2, 4))]


def test_boosts_add_up_and_filters_do_not_score(logs):
    def worth(boost, *numbers):
        return {"terms": {"n": numbers, "boost": boost}}

    assert scores(logs, {"bool": {"should": [worth(2, 1, 2), worth(0.5, 2)]}}) == [(2, 2.5), (1, 2)]
    assert scores(logs, {"dis_max": {"queries": [worth(2, 1), worth(4, 1)], "tie_breaker": 0.5}}) == [(1, 5)]
    assert scores(logs, {"bool": {"filter": {"match": {"message": "login"}}}}) == [(2, 0)]
    assert scores(logs, {"query_string": {"query": "n:1^3 n:0"}}) == [(1, 3), (0, 1)]


@pytest.mark.parametrize("word", ["tx", "tox", "thex", "whilex"])
def test_a_fuzzy_word_finds_each_variable_that_is_one_digit_from_it(node, word):
    near = {f"{word[:at]}7{word[at + skipped:]}" for at in range(len(word) + 1) for skipped in (0, 1)}
    variables = [*near, *(variable.upper() for variable in near), f"7{word}7", *(f"user{n}z" for n in range(20_000))]
    node.ingest("logs", [{"message": f"Saw {variable} in {n} ms"} for n, variable in enumerate(variables)])
    node.post("/logs/_flush")
    for _ in range(3):  # Pages learn from being searched.
        assert node.count("logs", {"match": {"message": {"query": word, "fuzziness": 1}}}) == 2 * len(near)
