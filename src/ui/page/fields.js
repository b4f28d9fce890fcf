// The fields of the index, each of which opens to its most frequent values among the matches.

import { addFilter, equals, excludeTool } from "./clauses.js";
import { bar, button, byId, fill, make } from "./dom.js";
import { counted, formatShare, formatShort, visible } from "./format.js";
import { originNames } from "./indexes.js";
import { columnTool } from "./rows.js";

const mostFields = 300;
const firstValues = 5;
const list = byId("fields");
const nameFilter = byId("field-filter");

let shown;
let openNames;

function valueLine(field, { key, key_as_string, doc_count }, total) {
  const value = key_as_string ?? key;
  const clause = equals(field, value);
  const text = visible(String(value));
  const title = `${text}\n${counted(doc_count, "line")}, ${formatShare(doc_count / total)}`;
  return make(
    "li",
    bar(doc_count / total),
    make("button.choice", { type: "button", title, onclick: () => addFilter(clause) }, text || make("i", "empty")),
    make("span.number.dim", formatShort(doc_count)),
    excludeTool(clause),
  );
}

async function loadValues(field, values, size) {
  try {
    const { total, buckets, sum_other_doc_count } = await shown.search.topValues(field, size, shown.signal);
    const more = button("More values", () => loadValues(field, values, size * 4));
    fill(
      values,
      buckets.map((bucket) => valueLine(field, bucket, total)),
      buckets.length === 0 && make("li.dim", "No match has it."),
      sum_other_doc_count > 0 && make("li.rest", more),
    );
  } catch (error) {
    fill(values, make("li.dim", error.message));
  }
}

function fieldItem(field, earlier) {
  const kind = field.isDate ? "◷" : ["text", "keyword"].includes(field.type) ? "a" : "#";
  // The earlier values stay until the new ones come, so that nothing jumps.
  const values = earlier.get(field.name) ?? make("ul");
  const ontoggle = ({ target }) => {
    target.open ? openNames.add(field.name) : openNames.delete(field.name);
    target.open && loadValues(field, values, firstValues);
  };
  const name = make("span.name", { title: `${field.name} (${field.type})` }, visible(field.name));
  const heading = make("summary", make("span.kind", { ariaHidden: true }, kind), name);
  const item = make("div.field", make("details", { ontoggle, open: openNames.has(field.name) }, heading, values));
  item.append(columnTool(field.name));
  item.dataset.name = field.name;
  return item;
}

function draw() {
  const wanted = nameFilter.value.trim().toLowerCase();
  const fitting = shown.fields.filter((field) => field.name.toLowerCase().includes(wanted));
  const earlier = new Map(
    [...list.querySelectorAll("[open]")].map((open) => [open.parentNode.dataset.name, open.lastChild]),
  );
  fill(
    list,
    fitting.slice(0, mostFields).map((field) => fieldItem(field, earlier)),
    fitting.length === 0 && make("p.empty", "No such field."),
    fitting.length > mostFields && make("p.empty", `and ${counted(fitting.length - mostFields, "more field")}`),
  );
}

export function showFields(search, signal) {
  const { fields, level } = search.schema;
  const leading = [level?.name, ...originNames].filter((name) => fields.has(name));
  if (shown?.search.index !== search.index) {
    openNames = new Set(leading.slice(0, 3));
  }
  shown = { search, signal, fields: [...new Set([...leading, ...fields.keys()])].map((name) => fields.get(name)) };
  draw();
}

nameFilter.oninput = draw;
