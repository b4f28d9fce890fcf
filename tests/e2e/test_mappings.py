"""What a mapping makes of documents and of questions, in both dialects."""

import json
import random

import pytest

from mapped import MappedIndex, expect, statuses
from node import eventually

NOON = "2031-05-06T12:00:00Z"
NOON_SECONDS = 1935835200


@pytest.fixture
def node(shared_node):
    return shared_node


def elastic_field(node, field, *values, **more):
    return MappedIndex.elastic(node, {"it": field}, **more).add(*({"it": value} for value in values))


def quickwit_field(node, field, *values, **more):
    return MappedIndex.quickwit(node, {"it": field}, **more).add(*({"it": value} for value in values))


@pytest.mark.parametrize(
    ("field", "good", "bad"),
    [
        ({"type": "long"}, [1, "2", 3.9, "", None, [4, "+05"], -(2**63)], ["x", True, {"a": 1}, 2**63, [1, "x"]]),
        ({"type": "long", "coerce": False}, [1], ["1", 1.5]),
        ({"type": "byte"}, [127, -128], [128, "-129"]),
        ({"type": "unsigned_long"}, [2**64 - 1, "18446744073709551615"], [-1]),
        ({"type": "double"}, [1.5, "2e3", 7], ["NaN", False]),
        ({"type": "boolean"}, [True, "false", ""], [1, "yes"]),
        ({"type": "date"}, [NOON, "2031-05", 0, "1935835200000"], ["2031-02-30T00:00:00Z", "noon", True]),
        ({"type": "date", "format": "dd.MM.yyyy"}, ["06.05.2031"], [NOON, 5]),
        ({"type": "ip"}, ["192.0.2.1", "2001:db8::1"], ["192.0.2.256", "192.0.2.0/24", 7]),
        ({"type": "binary"}, ["aGk="], ["!", 1]),
        ({"type": "keyword"}, ["a", 1, False], [{"a": 1}, [{}]]),
        ({"properties": {"a": {"type": "long"}}}, [{"a": 1}, [{"b": "x"}], None], ["x", {"a": "x"}]),
        ({"dynamic": "strict", "properties": {"a": {"type": "long"}}}, [{"a": 1}], [{"b": 1}, {"b": {"c": 1}}]),
    ],
)
def test_a_document_that_breaks_its_mapping_fails_alone_and_the_rest_come_back_as_sent(node, field, good, bad):
    index = MappedIndex.elastic(node, {"it": field})
    verdicts = index.send(*({"it": value} for value in bad + good))
    assert statuses(verdicts) == [400] * len(bad) + [201] * len(good)
    for verdict in verdicts[: len(bad)]:
        assert verdict["error"]["type"] == "document_parsing_exception"
        assert "field [it" in verdict["error"]["reason"]
    assert index.find("*") == list(range(len(bad), len(bad + good)))


def test_the_other_ways_in_obey_the_mapping_too(node):
    index = MappedIndex.quickwit(node, {"at": {"type": "datetime"}, "n": {"type": "u64"}}, timestamp_field="at")
    documents = [{"at": NOON}, {"at": NOON, "n": -1}, {"n": 1}, {"at": NOON, "n": [1, 2]}]
    body = "".join(json.dumps(document) + "\n" for document in documents) + "{"
    reply = node.post(f"/api/v1/{index.name}/ingest?commit=wait_for&detailed_response=true", body.encode())
    assert [failure["reason"] for failure in reply["parse_failures"]] == ["invalid_schema"] * 3 + ["invalid_json"]
    assert "[n]" in expect(node, 400, "POST", f"/{index.name}/_doc", documents[1])["error"]["reason"]
    assert node.sources(index.name) == documents[:1]


def test_a_string_in_a_number_field_counts_as_its_number(node):
    index = elastic_field(node, {"type": "integer"}, "100", 9, "010", 20.9, [3, "40", 5])
    assert index.ordered(sort=["it"]) == [4, 1, 2, 3, 0]
    assert index.find("it:20") == [3]
    assert index.find("it:[10 TO 40]") == [2, 3, 4]
    assert node.aggregate(index.name, {"sum": {"field": "it"}})["value"] == 187


def test_every_value_of_a_keyword_field_is_one_string(node):
    index = elastic_field(node, {"type": "keyword"}, 10, "10", 9, True, "2031-05-06", "Two Words")
    assert node.term_counts(index.name, "it") == {"10": 2, "9": 1, "true": 1, "2031-05-06": 1, "Two Words": 1}
    assert index.find({"range": {"it": {"gte": 1, "lt": 3}}}) == [0, 1, 4]
    assert index.find({"match": {"it": "two"}}) == []
    assert index.find({"match": {"it": "Two Words"}}) == [5]


@pytest.mark.parametrize(
    ("make", "field", "noon", "later"),
    [
        (elastic_field, {"type": "date"}, NOON_SECONDS * 1000, "2031-05-06T14:00+01:00"),
        (elastic_field, {"type": "date", "format": "epoch_second"}, NOON_SECONDS, str(NOON_SECONDS + 3600)),
        (elastic_field, {"type": "date", "format": "yyyy/MM/dd HH||epoch_millis"}, "2031/05/06 12", "2031/05/06 13"),
        (quickwit_field, {"type": "datetime"}, NOON_SECONDS * 10**9, NOON_SECONDS + 3600.0),
        (
            quickwit_field,
            {"type": "datetime", "input_formats": ["rfc2822", "%d/%b/%Y:%H:%M:%S.%f %z"]},
            "Tue, 06 May 2031 12:00:00 GMT",
            "06/May/2031:15:00:00.000 +0200",
        ),
    ],
)
def test_a_date_in_its_fields_format_is_that_time(node, make, field, noon, later):
    index = make(node, field, later, noon)
    assert index.ordered(sort=["it"]) == [1, 0]
    assert index.find({"term": {"it": noon}}) == index.find({"range": {"it": {"lt": later}}}) == [1]
    assert index.find({"range": {"it": {"gt": NOON + "||+1m"}}}) == [0]
    buckets = node.aggregate(index.name, {"date_histogram": {"field": "it", "fixed_interval": "1h"}})["buckets"]
    assert [bucket["key"] for bucket in buckets] == [NOON_SECONDS * 1000, (NOON_SECONDS + 3600) * 1000]


def test_a_date_has_milliseconds_and_date_nanos_has_all(node):
    fine, bound = "2031-05-06T12:00:00.001000900Z", {"range": {"it": {"gt": "2031-05-06T12:00:00.001000800Z"}}}
    assert elastic_field(node, {"type": "date"}, fine).find(bound) == []
    assert elastic_field(node, {"type": "date_nanos"}, fine).find(bound) == [0]
    assert elastic_field(node, {"type": "date"}, fine).find({"range": {"it": {"gte": fine, "lte": fine}}}) == [0]


def test_a_time_field_of_numbers_gives_its_splits_their_time_range(node):
    index = quickwit_field(node, {"type": "datetime"}, NOON_SECONDS, NOON_SECONDS + 9, timestamp_field="it")
    node.post(f"/{index.name}/_flush")
    described = expect(node, 200, "GET", f"/api/v1/indexes/{index.name}/describe")
    assert (described["min_timestamp"], described["max_timestamp"]) == (NOON_SECONDS, NOON_SECONDS + 9)


def test_an_address_is_the_same_however_it_is_spelled(node):
    index = elastic_field(node, {"type": "ip"}, "2001:DB8:0::1", "2001:db8::1", "::ffff:192.0.2.9", "192.0.2.10")
    assert node.term_counts(index.name, "it") == {"2001:db8::1": 2, "192.0.2.9": 1, "192.0.2.10": 1}
    assert index.find({"terms": {"it": ["192.0.2.8/31", "2001:0db8::1"]}}) == [0, 1, 2]
    assert index.find({"range": {"it": {"gt": "192.0.2.9", "lt": "192.0.3.0"}}}) == [3]


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ({"type": "long", "ignore_malformed": True}, "secret"),
        ({"type": "keyword", "ignore_above": 5}, "secret"),
        ({"enabled": False}, {"a": [{"b": "secret"}]}),
        ({"dynamic": False}, {"a": "secret"}),
    ],
)
def test_what_is_only_kept_comes_back_and_is_never_found(node, field, value):
    index = elastic_field(node, field, value)
    assert (index.find("*"), index.find("secret"), index.find("it:*")) == ([0], [], [])


def test_subfields_copies_aliases_and_null_values_are_other_ways_to_a_value(node):
    subfields = {"raw": {"type": "keyword"}, "folded": {"type": "keyword", "normalizer": "lowercase"}}
    properties = {
        "title": {"type": "text", "fields": subfields, "copy_to": "all"},
        "code": {"type": "keyword", "null_value": "0", "copy_to": "all", "fields": {"n": {"type": "long"}}},
        "all": {"type": "text"},
        "heading": {"type": "alias", "path": "title"},
    }
    index = MappedIndex.elastic(node, properties)
    index.add({"title": "Disk Full", "code": "28"}, {"title": "disk full", "code": None}, {"code": "4", "all": "own"})
    assert index.find({"term": {"title": "disk"}}) == index.find("heading:FULL") == [0, 1]
    assert index.find({"term": {"title.raw": "Disk Full"}}) == [0]
    assert index.find({"term": {"title.folded": "DISK FULL"}}) == [0, 1]
    assert node.term_counts(index.name, "title.folded") == {"disk full": 2}
    assert index.ordered(sort=["code.n"]) == [1, 2, 0]
    assert (index.find("all:28 AND all:disk"), index.find("all:4 AND all:own")) == ([0], [2])


def test_dynamic_templates_map_undeclared_fields_by_name_and_type(node):
    templates = [
        {"times": {"match": "*_at", "mapping": {"type": "date", "format": "epoch_second"}}},
        {"strings": {"match_mapping_type": "string", "path_unmatch": "note", "mapping": {"type": "keyword"}}},
    ]
    index = MappedIndex.elastic(node, {}, dynamic_templates=templates)
    index.add({"job": {"ended_at": NOON_SECONDS, "name": "two words", "tries": 10}, "note": "two words"})
    assert index.find(f'job.ended_at:"{NOON}" AND job.tries:>9 AND note:two AND job.name:"two words"') == [0]
    assert index.find("job.name:two") == []


@pytest.mark.parametrize(
    ("tokenizer", "found", "missed"),
    [
        ("default", ["httpserver", '"get httpserver"'], ["server"]),
        ("raw", ['"GET HTTPServer/Café-7"'], ["GET", '"get httpserver/café-7"']),
        ("raw_lowercase", ['"get HTTPSERVER/café-7"', "get*"], ["get"]),
        ("whitespace", ["GET", '"HTTPServer/Café-7"', "HTTP*"], ["get", "HTTPServer"]),
        ("source_code_default", ["server", '"http server cafe"', '"get ht"*'], ['"get server"']),
        ("grams", ["pserv", "ttp"], ["xyz"]),
        ("numbers", ["7"], ["GET"]),
    ],
)
def test_a_tokenizer_says_what_finds_a_text(node, tokenizer, found, missed):
    own = [
        {"name": "grams", "type": "ngram", "min_gram": 3, "max_gram": 3, "filters": ["lower_caser"]},
        {"name": "numbers", "type": "regex", "pattern": r"\d+"},
    ]
    index = quickwit_field(node, {"type": "text", "tokenizer": tokenizer}, "GET HTTPServer/Café-7", tokenizers=own)
    counts = {
        text: node.post(f"/api/v1/{index.name}/search", {"query": f"it:{text}"})["num_hits"] for text in found + missed
    }
    assert counts == dict.fromkeys(found, 1) | dict.fromkeys(missed, 0)


def test_an_analyzer_may_be_defined_in_the_settings(node):
    analysis = {
        "tokenizer": {"commas": {"type": "pattern", "pattern": ","}},
        "analyzer": {"list": {"tokenizer": "commas", "filter": ["lowercase"]}},
    }
    index = elastic_field(node, {"type": "text", "analyzer": "list"}, "A b,C", "a,b", settings={"analysis": analysis})
    assert (index.find({"match": {"it": "a B"}}), index.find({"match": {"it": "c,b"}})) == ([0], [0, 1])


def test_bare_words_go_to_the_default_fields_and_a_concatenation_has_its_sources(node):
    both = {"type": "concatenate", "concatenate_fields": ["title", "labels"], "include_dynamic_fields": True}
    fields = {"title": {"type": "text"}, "labels": {"type": "json"}, "other": {"type": "text"}, "both": both}
    index = MappedIndex.quickwit(node, fields, {"default_search_fields": ["both"]})
    index.add({"title": "red fox"}, {"labels": {"a": ["Red", 7]}}, {"other": "red"}, {"extra": "red"})
    assert (index.find("red"), index.find("7"), index.find("other:red")) == ([0, 1, 3], [1], [2])
    assert (index.find("labels.a:red"), index.find("labels.a:Red")) == ([], [1])


def test_a_normalizer_for_columns_changes_keys_and_no_match(node):
    index = quickwit_field(node, {"type": "text", "tokenizer": "raw", "fast": {"normalizer": "lowercase"}}, "Ab", "aB")
    assert (node.term_counts(index.name, "it"), index.find("it:Ab")) == ({"ab": 2}, [0])
    assert index.find("it:[AA TO AC]") == [0, 1]


def test_a_term_on_declared_text_is_one_token_as_it_was_indexed(node):
    declared = elastic_field(node, {"type": "text"}, "Disk Full", -5)
    dynamic = MappedIndex.quickwit(node, {}, dynamic_mapping={"tokenizer": "default"}).add(*declared.sent)
    for index in [declared, dynamic]:
        found = [index.find({"terms": {"it": [term]}}) for term in ["disk", "Disk", "Disk Full", -5]]
        assert found == [[0], [], [], [1]]
        assert index.find("it:DIS*") == [0]


def test_aggregations_write_dates_as_their_field_does(node):
    days = {"date_histogram": {"field": "it", "calendar_interval": "day"}}
    own = elastic_field(node, {"type": "date", "format": "dd.MM.yyyy"}, "06.05.2031")
    native = quickwit_field(node, {"type": "datetime"}, NOON)
    keys = [node.aggregate(index.name, days)["buckets"][0]["key_as_string"] for index in [own, native]]
    assert keys == ["06.05.2031", "2031-05-06T00:00:00Z"]
    assert native.find('it:>="2031/05/06"') == [0]


def test_composite_pages_past_keys_that_look_like_quickwits_typed_ones(node):
    index = elastic_field(node, {"type": "keyword"}, "f64:1", "plain", "str:a", "z")
    composite, keys = {"size": 1, "sources": [{"it": {"terms": {"field": "it"}}}]}, []
    for _ in index.sent:
        page = node.aggregate(index.name, {"composite": composite})
        keys.append(page["buckets"][0]["key"])
        composite["after"] = page["after_key"]
    assert keys == index.sent
    composite["after"] = {"it": "str:plain"}
    assert node.aggregate(index.name, {"composite": composite})["buckets"][0]["key"] == {"it": "str:a"}


def test_a_change_applies_from_the_next_document_and_survives_a_restart(node):
    index = MappedIndex.elastic(node, {"name": {"type": "keyword"}}).add({"n": "many"})
    expect(node, 200, "PUT", f"/{index.name}/_mapping", {"properties": {"n": {"type": "long"}}})
    expect(node, 400, "PUT", f"/{index.name}/_mapping", {"properties": {"name": {"type": "long"}}})
    assert statuses(index.send({"n": "many"}, {"n": "3"})) == [400, 201]
    node.kill()
    node.start()
    assert statuses(index.send({"n": "many"}, {"name": "a b"})) == [400, 201]
    assert (index.find("*"), index.find("n:3"), index.find("name:a")) == ([0, 2, 4], [2], [])


def test_one_search_spans_indexes_whose_mappings_and_time_fields_differ(node):
    fields = {"at": {"type": "datetime"}, "name": {"type": "text", "tokenizer": "raw"}}
    one = MappedIndex.quickwit(node, fields, timestamp_field="at")
    one.add({"at": NOON_SECONDS, "name": "fox"}, {"at": NOON_SECONDS, "name": "a fox"}, {"at": 10**9, "name": "fox"})
    two = MappedIndex.elastic(node, {}).add({"@timestamp": NOON, "name": "the fox"}, {"at": NOON, "name": "fox"})
    found = node.post(f"/api/v1/{one.name},{two.name}/search", {"query": "name:fox", "start_timestamp": NOON_SECONDS})
    assert sorted(found["hits"], key=json.dumps) == [two.sent[0], one.sent[0]]


def test_mixed_spellings_come_back_and_add_up_after_merges(node):
    generator = random.Random(7)
    index = MappedIndex.elastic(node, {"a": {"properties": {"n": {"type": "long", "ignore_malformed": True}}}})
    total = 0
    for _ in range(6):
        for _ in range(12):
            numbers = [generator.randrange(1000) for _ in range(generator.randrange(5))]
            spelled = [generator.choice([n, str(n), n + 0.5, f"0{n}"]) for n in numbers]
            spelled.insert(generator.randrange(len(spelled) + 1), generator.choice(["junk", None, True]))
            index.add(generator.choice([{"a": {"n": spelled}}, {"a.n": spelled}, {"a": [{"n": n} for n in spelled]}]))
            total += sum(numbers)
        node.post(f"/{index.name}/_flush")
    eventually(lambda: expect(node, 200, "GET", f"/api/v1/indexes/{index.name}/describe")["num_published_splits"] < 6)
    assert index.find("*") == list(range(72))
    assert node.aggregate(index.name, {"sum": {"field": "a.n"}})["value"] == total


def test_a_mapping_comes_back_in_either_dialect_with_the_fields_that_documents_added(node):
    declared = {"at": {"type": "date", "store": True}, "user": {"properties": {"id": {"type": "keyword"}}}}
    index = MappedIndex.elastic(node, declared, _meta={"owner": "ops"}).add({"n": 1, "load": 0.5, "user": {"on": True}})
    declared["user"]["properties"]["on"] = {"type": "boolean"}
    assert expect(node, 200, "GET", f"/{index.name}/_mapping")[index.name]["mappings"] == {
        "_meta": {"owner": "ops"},
        "properties": declared | {"n": {"type": "long"}, "load": {"type": "double"}},
    }
    config = expect(node, 200, "GET", f"/api/v1/indexes/{index.name}")["index_config"]
    assert [field["type"] for field in config["doc_mapping"]["field_mappings"]] == ["array<datetime>", "object"]
    expect(node, 200, "PUT", f"/api/v1/indexes/{index.name}", config)
    assert statuses(index.send({"at": "junk"})) == [400]


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({"mappings": {"properties": {"v": {"type": "dense_vector"}}}}, "dense_vector"),
        ({"mappings": {"properties": {"v": {"type": "text", "analyzer": "english"}}}}, "english"),
        ({"mappings": {"properties": {"v": {"type": "date", "format": "week_date"}}}}, "week_date"),
        ({"mappings": {"properties": {"v": {"type": "long", "null_value": "x"}}}}, "[v]"),
        ({"mappings": {"properties": {"v": {"type": "alias", "path": "v"}}}}, "[path]"),
        ({"mappings": {"_source": {"enabled": False}}}, "enabled"),
        ({"mappings": {"runtime": {"v": {"type": "long"}}}}, "runtime"),
        ({"settings": {"index": {"lifecycle": {"name": "week"}}}}, "lifecycle.name"),
        ({"aliases": {"some": {"filter": {"match_all": {}}}}}, "filter"),
    ],
)
def test_what_is_not_built_is_refused_by_name_and_creates_nothing(node, body, named):
    assert named in expect(node, 400, "PUT", "/refused", body)["error"]["reason"]
    expect(node, 404, "HEAD", "/refused")
