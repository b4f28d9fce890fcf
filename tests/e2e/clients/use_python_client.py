"""Uses the official client that is named on the command line, and prints what it saw as JSON."""

import importlib
import json
import sys

package, url = sys.argv[1:]
library, helpers = importlib.import_module(package), importlib.import_module(f"{package}.helpers")
client = library.Elasticsearch(url) if package == "elasticsearch" else library.OpenSearch(url)

existed = bool(client.indices.exists(index="logs"))
client.indices.create(index="logs", body={"mappings": {"properties": {"n": {"type": "long"}}}})
documents = [{"_index": "logs", "n": n, "parity": ["even", "odd"][n % 2]} for n in range(250)]
stored, failures = helpers.bulk(
    client, [*documents, {"_index": "logs", "n": "junk"}], chunk_size=60, raise_on_error=False
)
client.indices.refresh(index="logs")
search = {"query": {"term": {"parity": "odd"}}, "sort": [{"n": "desc"}], "size": 2}
seen = {
    "existed": existed,
    "stored": stored,
    "refused": [failure["index"]["status"] for failure in failures],
    "top": [hit["_source"]["n"] for hit in client.search(index="lo*", body=search)["hits"]["hits"]],
    "scrolled": sorted(hit["_source"]["n"] for hit in helpers.scan(client, index="logs", size=40)),
    "deleted": client.delete_by_query(index="logs", body={"query": search["query"]})["deleted"],
    "listed": [entry["index"] for entry in client.cat.indices(format="json")],
}
client.indices.delete(index="logs")
print(json.dumps(seen))
