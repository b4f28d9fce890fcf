"""OTLP logs over HTTP. Each request is written once, as OTLP's JSON, and sent in both encodings."""

import base64
import gzip
import json
import random
import struct
from datetime import datetime, timezone
from itertools import count

import pytest

from node import eventually

PROTOBUF = "application/x-protobuf"
INDEX_NUMBERS = count()
NOON = 1_772_366_400 * 10**9

# For each message, its fields' numbers and types.
SCHEMA = {
    "request": {"resourceLogs": (1, "resource logs")},
    "resource logs": {"resource": (1, "resource"), "scopeLogs": (2, "scope logs"), "schemaUrl": (3, "string")},
    "resource": {"attributes": (1, "pair"), "droppedAttributesCount": (2, "varint")},
    "scope logs": {"scope": (1, "scope"), "logRecords": (2, "record")},
    "scope": {
        "name": (1, "string"),
        "version": (2, "string"),
        "attributes": (3, "pair"),
        "droppedAttributesCount": (4, "varint"),
    },
    "record": {
        "timeUnixNano": (1, "fixed64"),
        "severityNumber": (2, "varint"),
        "severityText": (3, "string"),
        "body": (5, "value"),
        "attributes": (6, "pair"),
        "droppedAttributesCount": (7, "varint"),
        "flags": (8, "fixed32"),
        "traceId": (9, "hex"),
        "spanId": (10, "hex"),
        "observedTimeUnixNano": (11, "fixed64"),
        "eventName": (12, "string"),
        "ofTheFuture": (99, "value"),
    },
    "pair": {"key": (1, "string"), "value": (2, "value")},
    "value": {
        "stringValue": (1, "string"),
        "boolValue": (2, "varint"),
        "intValue": (3, "varint"),
        "doubleValue": (4, "double"),
        "arrayValue": (5, "array"),
        "kvlistValue": (6, "map"),
        "bytesValue": (7, "base64"),
    },
    "array": {"values": (1, "value")},
    "map": {"values": (1, "pair")},
}
FIXED = {"fixed64": (1, "<Q", int), "double": (1, "<d", float), "fixed32": (5, "<I", int)}
BYTES = {"string": lambda text: text.encode(errors="surrogatepass"), "hex": bytes.fromhex, "base64": base64.b64decode}


def varint(number):
    number %= 2**64
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, kind, value):
    if kind == "varint":
        return varint(number << 3) + varint(int(value))
    if kind in FIXED:
        wire_type, layout, convert = FIXED[kind]
        return varint(number << 3 | wire_type) + struct.pack(layout, convert(value))
    content = BYTES[kind](value) if kind in BYTES else encoded(value, kind)
    return varint(number << 3 | 2) + varint(len(content)) + content


def encoded(message, kind="request"):
    parts = []
    for name, values in message.items():
        for value in values if isinstance(values, list) else [values]:
            parts.append(field(*SCHEMA[kind][name], value))
    return b"".join(parts)


def pairs(**values):
    return [{"key": key, "value": value} for key, value in values.items()]


def text(value):
    return {"stringValue": value}


def request_of(*records):
    return {"resourceLogs": [{"scopeLogs": [{"logRecords": list(records)}]}]}


class Exporter:
    def __init__(self, node, media_type):
        self.node, self.media_type, self.index = node, media_type, f"otel-{next(INDEX_NUMBERS)}"

    def encode(self, request):
        return encoded(request) if self.media_type == PROTOBUF else json.dumps(request, indent=1).encode()

    def post(self, body, path=None, **headers):
        path = path or f"/api/v1/{self.index}/otlp/v1/logs"
        reply = self.node.request("POST", path, body, {"Content-Type": self.media_type, **headers})
        assert reply.headers["Content-Type"] == self.media_type
        return reply

    def export(self, request):
        reply = self.post(self.encode(request))
        assert (reply.status, reply.body) == (200, b"" if self.media_type == PROTOBUF else b"{}")
        return self.stored()

    def stored(self):
        self.node.post(f"/{self.index}/_refresh")
        return self.node.sources(self.index, sort=["_doc"], size=100)


@pytest.fixture(params=[PROTOBUF, "application/json"])
def exporter(shared_node, request):
    return Exporter(shared_node, request.param)


def test_every_field_of_a_record_its_scope_and_its_resource_is_kept(exporter):
    record = {
        "timeUnixNano": str(NOON + 123_456_789),
        "observedTimeUnixNano": NOON + 10**9,
        "severityNumber": 18,
        "severityText": "Severe",
        "eventName": "disk.full",
        "body": text('Disk "3" is\nfull \\ 満杯 \x00'),
        "attributes": pairs(**{"http.status": {"intValue": "507"}}),
        "droppedAttributesCount": 1,
        "flags": 1,
        "traceId": "5B8EFFF798038103D269B633813FC60C",
        "spanId": "eee19b7ec3c1b174",
        "ofTheFuture": text("ignored"),
    }
    scope = {"name": "disks", "version": "1.2", "attributes": pairs(a=text("b")), "droppedAttributesCount": 2}
    resource = {"attributes": pairs(host=text("h"), **{"service.name": text("store")}), "droppedAttributesCount": 3}
    logs = {"resource": resource, "scopeLogs": [{"scope": scope, "logRecords": [record]}], "schemaUrl": "x"}
    assert exporter.export({"resourceLogs": [logs]}) == [
        {
            "@timestamp": "2026-03-01T12:00:00.123456789Z",
            "observed_timestamp": "2026-03-01T12:00:01.000000000Z",
            "severity_text": "Severe",
            "severity_number": 18,
            "event_name": "disk.full",
            "message": 'Disk "3" is\nfull \\ 満杯 \x00',
            "attributes": {"http.status": 507},
            "dropped_attributes_count": 1,
            "trace_id": "5b8efff798038103d269b633813fc60c",
            "span_id": "eee19b7ec3c1b174",
            "trace_flags": 1,
            "scope_name": "disks",
            "scope_version": "1.2",
            "scope_attributes": {"a": "b"},
            "scope_dropped_attributes_count": 2,
            "service_name": "store",
            "resource_attributes": {"host": "h", "service.name": "store"},
            "resource_dropped_attributes_count": 3,
        }
    ]
    assert exporter.node.count(exporter.index, {"range": {"attributes.http.status": {"gte": 500}}}) == 1


def test_every_kind_of_value_is_kept_in_a_body_and_in_an_attribute(exporter):
    kinds = [
        ({"boolValue": False}, False),
        ({"intValue": str(-(2**63))}, -(2**63)),
        ({"intValue": 2**53 + 1}, 2**53 + 1),
        ({"doubleValue": 0.1}, 0.1),
        ({"doubleValue": 1e300}, 1e300),
        ({"arrayValue": {}}, []),
        ({"kvlistValue": {}}, {}),
        ({"arrayValue": {"values": [text("a"), {}, {"intValue": 1}]}}, ["a", None, 1]),
        ({"kvlistValue": {"values": [{"value": text("v"), "key": 'k"'}, {"key": "none"}]}}, {'k"': "v", "none": None}),
        (text(""), ""),
        ({"bytesValue": "AP8Q"}, "AP8Q"),
        ({"doubleValue": "NaN"}, "NaN"),
        ({"doubleValue": "-Infinity"}, "-Infinity"),
        ({}, None),
    ]
    stored = exporter.export(request_of(*({"body": sent, "attributes": pairs(it=sent)} for sent, _ in kinds)))
    for document, (_, value) in zip(stored, kinds, strict=True):
        assert document["attributes"] == {"it": value}
        assert document.get("message" if isinstance(value, str) else "body") == value


def test_a_record_with_no_time_gets_the_observed_time_or_else_that_of_arrival(exporter):
    before = datetime.now(timezone.utc).strftime("%FT%T")
    observed, impossible, bare = exporter.export(
        request_of({"observedTimeUnixNano": NOON}, {"timeUnixNano": 2**64 - 1, "observedTimeUnixNano": NOON}, {})
    )
    assert observed["@timestamp"] == impossible["@timestamp"] == "2026-03-01T12:00:00.000000000Z"
    assert list(bare) == ["@timestamp"] and before <= bare["@timestamp"][:19] <= datetime.now(timezone.utc).isoformat()


def test_a_severity_with_no_text_is_named_and_an_id_of_zeros_is_left_out(exporter):
    records = ({"severityNumber": number, "traceId": "00" * 16, "spanId": ""} for number in (1, 12, 13, 24, 25))
    stored = exporter.export(request_of(*records))
    assert [document.get("severity_text") for document in stored] == ["TRACE", "INFO", "WARN", "FATAL", None]
    assert not any("trace_id" in document or "span_id" in document for document in stored)


def test_each_record_has_its_own_scope_and_resource_even_if_they_come_after_it(exporter):
    def logs(service, *scopes):
        return {
            "scopeLogs": [{"logRecords": [{}] * size, "scope": {"name": name}} for name, size in scopes],
            "resource": {"attributes": pairs(**{"service.name": text(service)})},
        }

    stored = exporter.export({"resourceLogs": [logs("a", ("x", 2), ("empty", 0), ("y", 1)), {}, logs("b", ("z", 1))]})
    assert [document["service_name"] + document["scope_name"] for document in stored] == ["ax", "ax", "ay", "bz"]


def test_bad_records_are_a_partial_success(exporter):
    deep = text("bottom")
    for _ in range(140):
        deep = {"arrayValue": {"values": [deep]}}
    records = [{"body": body} for body in (text("first"), deep, text("half \ud83d"), text("last"))]
    reply = exporter.post(exporter.encode(request_of(*records)))
    reason = "record 2: the document is nested more than 128 deep"
    assert reply.status == 200
    if exporter.media_type == PROTOBUF:
        assert reply.body == field(1, "hex", (field(1, "varint", 2) + field(2, "string", reason)).hex())
    else:
        assert reply.json == {"partialSuccess": {"rejectedLogRecords": "2", "errorMessage": reason}}
    assert [document["message"] for document in exporter.stored()] == ["first", "last"]


def test_gzip_the_default_index_and_the_header_that_names_one(node):
    exporter = Exporter(node, PROTOBUF)
    body = gzip.compress(encoded(request_of({"body": text("hello")})))
    assert exporter.post(body, "/v1/logs", **{"Content-Encoding": "gzip"}).status == 200
    headers = {"Content-Encoding": "gzip", "qw-otel-logs-index": "other"}
    assert exporter.post(body, "/api/v1/otlp/v1/logs", **headers).status == 200
    eventually(
        lambda: [node.count(index, {"match": {"message": "hello"}}) for index in ("otel-logs", "other")] == [1, 1]
    )


def test_an_empty_request_succeeds(exporter):
    assert exporter.post(exporter.encode({})).status == 200
    assert exporter.post(b"").status == 200


def test_a_refusal_is_a_status_in_the_encoding_of_the_request_and_stores_nothing(exporter):
    reply = exporter.post(exporter.encode(request_of({"body": text("one")}, {"body": text("two")}))[:-2])
    assert reply.status == 400
    if exporter.media_type == PROTOBUF:
        assert reply.body == field(2, "string", "the request is not valid protobuf: a field is cut short or bad")
    else:
        assert "not valid OTLP JSON" in reply.json["message"]
    assert exporter.node.request("HEAD", f"/{exporter.index}").status == 404


def test_a_resource_cannot_be_repeated_past_the_limit_of_a_request(exporter):
    logs = {"resource": {"attributes": pairs(big=text("x" * 2**20))}, "scopeLogs": [{"logRecords": [{}] * 5000}]}
    assert exporter.post(exporter.encode({"resourceLogs": [logs]})).status == 413


def test_json_may_have_nulls_and_named_severities_but_not_the_wrong_types_or_keys(shared_node):
    exporter = Exporter(shared_node, "application/json")
    [stored] = exporter.export(request_of({"severityNumber": "SEVERITY_NUMBER_WARN3", "body": None, "traceId": None}))
    assert (stored["severity_number"], stored["severity_text"]) == (15, "WARN")
    for request, name in [
        (request_of({"timeUnixNano": "noon"}), "timeUnixNano"),
        (request_of({"body": "bare"}), "value"),
        (request_of({"attributes": {"a": 1}}), "attributes"),
        ({"resource_logs": []}, "resourceLogs"),
    ]:
        reply = exporter.post(exporter.encode(request))
        assert reply.status == 400 and f"[{name}]" in reply.json["message"]


def test_a_damaged_request_is_stored_or_refused(exporter):
    value = {"kvlistValue": {"values": pairs(a={"arrayValue": {"values": [{"doubleValue": 1.5}, text("b")]}})}}
    whole = exporter.encode(request_of({"timeUnixNano": NOON, "body": value, "attributes": pairs(c=value)}))
    chance, statuses = random.Random(1), set()
    for _ in range(300):
        body = bytearray(whole)
        for _ in range(chance.randint(1, 3)):
            body[chance.randrange(len(body))] = chance.choice([chance.randrange(256), *b'{}[]",:'])
        statuses.add(exporter.post(bytes(body)).status)
    assert statuses == {200, 400}
