"""The operations of a node's OpenAPI description, as requests that can be sent."""

import json
import re
from dataclasses import dataclass, replace

from node import Reply

PATH_EXAMPLES = {
    "index": "logs",
    "name": "current",
    "id": "1",
    "source": "events",
    "metrics": "docs",
    "file": "main.js",
}


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    server: str
    details: dict

    def __str__(self):
        return f"{self.method} {self.server}{self.path}"

    @property
    def parameters(self):
        return [parameter for parameter in self.details["parameters"] if parameter["in"] == "query"]

    def send(self, node, parameters=(), ids=None, **path):
        """With the examples of its body and of the parameters, those that it needs by default. `ids` replace words."""
        needed = {"query", "scroll_id"} if self.method in ("GET", "HEAD") else set()
        chosen = [one for one in self.parameters if one.get("required") or one["name"] in needed or one in parameters]
        query = "&".join(f"{one['name']}={json.dumps(one['example']).strip(chr(34))}" for one in chosen)
        path = PATH_EXAMPLES | ({"id": "SCROLL_ID"} if "scroll" in self.path else {}) | path
        target = f"{self.server}{self.path.format(**path)}?{query}"
        media_type, content = next(iter(self.details.get("requestBody", {}).get("content", {"": {}}).items()))
        example = content.get("example", "")
        body = example if isinstance(example, str) else json.dumps(example)
        for word, value in ({"logs": path["index"]} | (ids or {})).items():
            target, body = (re.sub(rf"(?<=[/\"=])(?<!/v1/){word}\b", value, text) for text in (target, body))
        headers = {"Content-Type": media_type, "Authorization": getattr(node, "authorization", None)}
        with node.connect() as connection:
            connection.request(self.method, target, body.encode(), {key: text for key, text in headers.items() if text})
            with connection.getresponse() as response:
                is_endless = response.headers.get_content_type() == "text/event-stream"
                return Reply(response.status, response.headers, b"" if is_endless else response.read())


def resolved(value, document):
    if isinstance(value, list):
        return [resolved(item, document) for item in value]
    if not isinstance(value, dict):
        return value
    if "$ref" in value:
        _, _, kind, name = value["$ref"].split("/")
        return document["components"][kind][name]
    return {key: resolved(item, document) for key, item in value.items()}


def operations_of(document):
    return [
        Operation(method.upper(), path, "", resolved(details, document))
        for path, item in document["paths"].items()
        for method, details in item.items()
        if method != "servers"
    ]


def every_route_of(document):
    """Also under each further server, and as HEAD."""
    for operation in operations_of(document):
        item = document["paths"][operation.path]
        methods = [operation.method, *(["HEAD"] if operation.method == "GET" and "head" not in item else [])]
        for server in item.get("servers", [{"url": "/"}]):
            yield from (replace(operation, method=method, server=server["url"].rstrip("/")) for method in methods)
