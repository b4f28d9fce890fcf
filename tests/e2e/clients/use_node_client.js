// Uses the official client that is named on the command line, and prints what it saw as JSON.

const [name, url] = process.argv.slice(2);
const client = new (require(name).Client)({ node: url });

// OpenSearch's client wraps each reply.
const bodyOf = async (call) => (name.includes("opensearch") ? (await call).body : await call);

async function main() {
  const index = "logs";
  const existed = await bodyOf(client.indices.exists({ index }));
  await client.indices.create({ index, body: { mappings: { properties: { n: { type: "long" } } } } });
  const documents = Array.from({ length: 250 }, (_, n) => ({ n, parity: n % 2 ? "odd" : "even" }));
  const refused = [];
  const { successful } = await client.helpers.bulk({
    datasource: [...documents, { n: "junk" }],
    onDocument: () => ({ index: { _index: index } }),
    onDrop: (dropped) => refused.push(dropped.status),
    flushBytes: 2000,
    refreshOnCompletion: index,
  });
  const query = { term: { parity: "odd" } };
  const top = await client.helpers.search({ index: "lo*", body: { query, sort: [{ n: "desc" }], size: 2 } });
  const scrolled = [];
  for await (const document of client.helpers.scrollDocuments({ index, size: 40 })) {
    if (scrolled.push(document.n) > documents.length) break;
  }
  const seen = {
    existed,
    stored: successful,
    refused,
    top: top.map((document) => document.n),
    scrolled: scrolled.sort((one, other) => one - other),
    deleted: (await bodyOf(client.deleteByQuery({ index, body: { query } }))).deleted,
    listed: (await bodyOf(client.cat.indices({ format: "json" }))).map((entry) => entry.index),
  };
  await client.indices.delete({ index });
  await client.close();
  console.log(JSON.stringify(seen));
}

main();
