// The dialog with the lines before and after a hit, whether or not they match the query.

import { equals, labelOf } from "./clauses.js";
import { byId, fill, setOptions, Task } from "./dom.js";
import { isScalar } from "./entry.js";
import { visible } from "./format.js";
import { originNames } from "./indexes.js";
import { makeRow } from "./rows.js";
import { Search } from "./search.js";
import { onStateChange } from "./state.js";

const pageSize = 25;
const dialog = byId("surroundings");
const list = byId("neighbours");
const problem = byId("surroundings-problem");
const task = new Task((error) => fill(problem, error.message));

onStateChange(() => dialog.close());
dialog.onclose = () => task.cancel();

/** The hit as a search of its own index sorts it. One from a live tail has no place in any order yet. */
async function locate(hit, schema, signal) {
  const query = { ids: { values: [hit._id] } };
  const namesakes = await new Search(hit._index, schema).hits({ order: "asc", size: 100, query }, signal);
  const found = namesakes.find((other) => JSON.stringify(other._source) === JSON.stringify(hit._source));
  if (!found) {
    throw new Error("this line is no longer in the index");
  }
  return found;
}

/** Loads the first page on one side of the anchor, and has the button load each further one. */
function extend(search, layout, anchor, order, more, signal) {
  let after = anchor.sort;
  const load = async (signal) => {
    const hits = await search.hits({ order, size: pageSize, after }, signal);
    const rows = hits.map((hit) => makeRow(hit, layout));
    order === "asc" ? list.append(...rows) : list.prepend(...rows.reverse());
    after = hits.at(-1)?.sort;
    more.hidden = hits.length < pageSize;
  };
  more.onclick = () => task.run(load);
  return load(signal);
}

function show({ hit }, layout, filter) {
  fill(problem);
  fill(list);
  byId("earlier").hidden = byId("later").hidden = true;
  task.run(async (signal) => {
    const anchor = await locate(hit, layout.schema, signal);
    const row = makeRow({ ...anchor, highlight: hit.highlight }, layout);
    row.classList.add("anchor");
    fill(list, row);
    const search = new Search(hit._index, layout.schema, ["", filter]);
    await Promise.all([
      extend(search, layout, anchor, "desc", byId("earlier"), signal),
      extend(search, layout, anchor, "asc", byId("later"), signal),
    ]);
    row.scrollIntoView({ block: "center" });
  });
}

export function showSurroundings(entry, { schema, columns }) {
  const isShort = (value) => isScalar(value) && String(value).length <= 80;
  const paths = new Set([...originNames, ...entry.values.keys()]);
  const clauses = [...paths]
    .filter((path) => path !== schema.time?.name && isShort(entry.first({ name: path })))
    .map((path) => equals(schema.field(path), entry.first({ name: path })));
  const choice = byId("same-field");
  const options = clauses.map((clause) => [clause, `Only ${visible(labelOf(clause))}`]);
  setOptions(choice, [["", `All of ${entry.hit._index}`], ...options], "");
  choice.onchange = () => show(entry, { schema, columns }, choice.value);
  dialog.showModal();
  choice.onchange();
}
