"""An index with a mapping, whose documents are known by their places."""

import json
from itertools import count

NUMBERS = count(1)


def expect(node, status, method, target, body=None):
    reply = node.request(method, target, body)
    assert reply.status == status, reply.body
    return reply.json if reply.body else None


def bulk(node, target, *pairs):
    """Takes an action's options and a document for each, and gives the verdicts."""
    lines = "".join(f"{json.dumps({'create': options})}\n{json.dumps(document)}\n" for options, document in pairs)
    return [item["create"] for item in node.post(f"/{target}/_bulk?refresh", lines.encode())["items"]]


def statuses(verdicts):
    return [verdict["status"] for verdict in verdicts]


class MappedIndex:
    def __init__(self, node):
        self.node, self.name, self.sent = node, f"mapped-{next(NUMBERS)}", []

    @classmethod
    def elastic(cls, node, properties, settings=None, **mappings):
        index = cls(node)
        body = {"settings": settings or {}, "mappings": {"properties": properties, **mappings}}
        expect(node, 200, "PUT", f"/{index.name}", body)
        return index

    @classmethod
    def quickwit(cls, node, fields, search_settings=None, **doc_mapping):
        index = cls(node)
        doc_mapping["field_mappings"] = [{"name": name, **options} for name, options in fields.items()]
        config = {"index_id": index.name, "doc_mapping": doc_mapping, "search_settings": search_settings}
        expect(node, 200, "POST", "/api/v1/indexes", config)
        return index

    def send(self, *documents):
        numbered = [({"_id": str(place)}, document) for place, document in enumerate(documents, len(self.sent))]
        self.sent += documents
        return bulk(self.node, self.name, *numbered)

    def add(self, *documents):
        verdicts = self.send(*documents)
        assert set(statuses(verdicts)) == {201}, verdicts
        return self

    def ordered(self, **body):
        """Also checks that each hit is what was sent."""
        hits = self.node.hits(self.name, size=100, **body)
        assert [json.dumps(hit["_source"]) for hit in hits] == [json.dumps(self.sent[int(hit["_id"])]) for hit in hits]
        return [int(hit["_id"]) for hit in hits]

    def find(self, query):
        """Takes the query DSL, or a query string."""
        return sorted(self.ordered(query={"query_string": {"query": query}} if isinstance(query, str) else query))
