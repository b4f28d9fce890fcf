// One line of a list of hits, and what it opens into.

import { equals, excludeTool, includeTool } from "./clauses.js";
import { button, make, tool } from "./dom.js";
import { Entry, isScalar, severityOf } from "./entry.js";
import { formatTime, visible } from "./format.js";
import { toggle } from "./state.js";

const longestCell = 400;
const mostExtras = 12;
/** A filter goes into the URL of every request. */
const longestFilter = 1000;

export const columnTool = (name) => tool("▥", `Show or hide the column ${name}`, () => toggle("column", name));

function extras(entry, { schema, columns }) {
  const shown = [schema.time?.name, schema.level?.name, schema.message?.name, ...columns];
  const paths = [...entry.values.keys()].filter((path) => !shown.includes(path));
  // Those with a match come first, or the line might end before it shows why it is there.
  paths.sort((one, other) => entry.highlights.has(other) - entry.highlights.has(one));
  return paths
    .slice(0, mostExtras)
    .map((path) => make("span.extra", make("i", `${visible(path)}=`), entry.showAll(path, longestCell)));
}

/** The click that ends a selection of text does not open the row. */
function spareSelection(event) {
  if (event.detail > 0 && !getSelection().isCollapsed) {
    event.preventDefault();
  }
}

function summary(entry, layout) {
  const { schema, columns } = layout;
  const time = Number.isNaN(entry.time) ? entry.showAll(schema.time?.name, longestCell) : formatTime(entry.time);
  return make(
    "summary.cells",
    { onclick: spareSelection },
    schema.time && make("span.time", time),
    schema.level && make("span.level", entry.showAll(schema.level.name, longestCell)),
    columns.map((name) => make("span.column", entry.showAll(name, longestCell))),
    make("span.text", make("span.message", entry.showAll(schema.message?.name, longestCell)), extras(entry, layout)),
  );
}

function valueTable(entry, schema) {
  const line = (path, value) => {
    const clause = isScalar(value) && String(value).length <= longestFilter && equals(schema.field(path), value);
    return make(
      "tr",
      make("th", { scope: "row" }, visible(path)),
      make("td.tools", clause && [includeTool(clause), excludeTool(clause)], columnTool(path)),
      make("td.value", entry.show(path, value)),
    );
  };
  return make(
    "table",
    [...entry.values].map(([path, values]) => values.map((value) => line(path, value))),
  );
}

function details(entry, { schema, onSurroundings }) {
  const { _index, _id, _source } = entry.hit;
  const json = JSON.stringify(_source, null, 2);
  const [table, raw] = [valueTable(entry, schema), make("pre", { hidden: true }, visible(json))];
  const switchForm = ({ target }) => {
    [table.hidden, raw.hidden] = [raw.hidden, table.hidden];
    target.textContent = raw.hidden ? "JSON" : "Table";
  };
  const copy = async ({ target }) => {
    await navigator.clipboard.writeText(json);
    target.textContent = "Copied";
  };
  const actions = make(
    "div.actions",
    onSurroundings && button("Surrounding lines", () => onSurroundings(entry)),
    button("JSON", switchForm),
    navigator.clipboard && button("Copy", copy),
    make("span.dim", visible(`${_index} / ${_id}`)),
  );
  return make("div.document", actions, table, raw);
}

/** A layout has the `schema`, the names of further `columns`, and optionally `onSurroundings`. */
export function makeRow(hit, layout) {
  const entry = new Entry(hit, layout.schema);
  const row = make(`details.row.${severityOf(entry.level)}`, summary(entry, layout));
  row.addEventListener("toggle", () => row.append(details(entry, layout)), { once: true });
  return row;
}

export function columnNames({ schema, columns }) {
  const removable = (name) => [visible(name), tool("×", `Hide the column ${name}`, () => toggle("column", name))];
  return [
    schema.time && make("span.time", visible(schema.time.name)),
    schema.level && make("span.level", visible(schema.level.name)),
    columns.map((name) => make("span.column", removable(name))),
    make("span.text", schema.message?.name ?? "document"),
  ];
}

/** Moves the focus by a number of rows, in the dialog if one is open. */
export function focusRow(step) {
  const list = document.querySelector("dialog[open]") ?? document.getElementById("hits");
  const rows = [...list.querySelectorAll(".row")];
  const place = rows.indexOf(document.activeElement.closest(".row"));
  rows[place < 0 ? 0 : place + step]?.firstChild.focus();
}
