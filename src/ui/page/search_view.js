// The search view: its controls write the state, and `showSearch` draws whatever the state says.

import { addFilter, isNegated, labelOf, opposite } from "./clauses.js";
import { nodeUrl } from "./client.js";
import { byId, fill, make, markTab, pause, setOptions, Task, tool } from "./dom.js";
import { showFields } from "./fields.js";
import { counted, formatDuration, visible } from "./format.js";
import { showHistogram } from "./histogram.js";
import { HitList } from "./hit_list.js";
import { listIndexes, Schema } from "./indexes.js";
import { follow } from "./live.js";
import { showPatterns } from "./patterns.js";
import { Search } from "./search.js";
import { currentState, go, settle, toggle } from "./state.js";
import { boundsOf, isCustom, preset, showRange, typedRange, usualRange } from "./time_range.js";

const refreshMilliseconds = 3000;
const view = byId("search");
const workspace = byId("workspace");

function showProblem(error) {
  fill(byId("search-problem"), visible(error.message));
}

const task = new Task((error) => {
  task.cancel();
  showProblem(error);
  workspace.inert = true;
  view.ariaBusy = false;
  fill(byId("live-status"));
});

function filterChip(clause) {
  const label = visible(labelOf(clause));
  const flip = {
    type: "button",
    title: `${label}\nClick for the opposite`,
    onclick: () => addFilter(opposite(clause)),
  };
  return make(
    isNegated(clause) ? "li.negated" : "li",
    make("button.choice", flip, label),
    tool("×", `Remove the filter ${label}`, () => toggle("filter", clause)),
  );
}

function showControls(state) {
  byId("query").value = state.q;
  byId("live").ariaPressed = Boolean(state.live);
  byId("order").textContent = state.order === "asc" ? "Oldest first ↑" : "Newest first ↓";
  byId("order").hidden = Boolean(state.live) || state.tab === "patterns";
  byId("patterns").hidden = state.tab !== "patterns";
  byId("lines").hidden = state.tab === "patterns";
  markTab("tab", state.tab);
  fill(byId("filters"), state.filter.map(filterChip));
  fill(byId("search-problem"));
  fill(byId("live-status"));
  document.title = [state.q, state.index, "Millrace"].filter(Boolean).join(" · ");
}

/** Shows how to send logs for as long as there are none. */
async function awaitIndexes(signal) {
  for (;;) {
    const names = await listIndexes(signal);
    byId("welcome").hidden = names.length > 0;
    if (names.length > 0) {
      return names;
    }
    view.ariaBusy = false;
    workspace.hidden = true;
    await pause(refreshMilliseconds, signal);
  }
}

async function chooseIndex(state, signal) {
  const names = await awaitIndexes(signal);
  const last = localStorage.getItem("millrace.index");
  const index = state.index || (names.includes(last) ? last : (names.find((name) => /^[^_]/.test(name)) ?? names[0]));
  localStorage.setItem("millrace.index", index);
  const options = [...new Set([...names, index])].map((name) => [name, name === "*" ? "All indexes" : name]);
  setOptions(byId("index"), options, index);
  return settle({ index });
}

/** Someone who has just sent last year's logs should see them, and not an empty day. */
async function chooseRange(state, schema, signal) {
  if (state.range || isCustom(state) || !schema.time) {
    return state;
  }
  const recent = await new Search(state.index, schema, [], boundsOf(state)).hits({ order: "desc", size: 1 }, signal);
  return settle({ range: recent.length > 0 ? usualRange : "all" });
}

async function showOverview(search, signal) {
  const overview = await search.overview(signal);
  const { dates, time } = search.schema;
  const bars = overview.total > 0 && overview.interval && ` · ${formatDuration(overview.interval)} a bar`;
  fill(byId("total"), counted(overview.total, "line"));
  fill(byId("scope"), `in ${overview.took} ms`, time ? bars : " · no field holds a time");
  setOptions(
    byId("time-field"),
    dates.map((name) => [name, `by ${name}`]),
    time?.name,
  );
  byId("time-field").hidden = dates.length < 2;
  showHistogram(overview);
}

/** An index shows no field while it is empty, nor while only another node has its lines. */
async function awaitFields(state, signal) {
  do {
    await pause(refreshMilliseconds, signal);
  } while ((await Schema.load(state, signal)).fields.size === 0);
  go({});
}

/** A round that fails is left for the tail to tell of. */
async function keepFresh(searchNow, state, signal) {
  for (;;) {
    await pause(refreshMilliseconds, signal);
    if (!document.hidden) {
      const search = searchNow();
      await Promise.allSettled([
        showOverview(search, signal),
        state.tab === "patterns" && showPatterns(search, signal),
      ]);
    }
  }
}

async function load(asked, signal) {
  const indexed = await chooseIndex(asked, signal);
  const schema = await Schema.load(indexed, signal);
  const state = await chooseRange(indexed, schema, signal);
  showRange(schema.time ? state : preset("all"));
  byId("range").disabled = !schema.time;
  const searchNow = () => new Search(state.index, schema, [state.q, ...state.filter], boundsOf(state));
  const search = searchNow();
  const list = new HitList(search, state.live ? { ...state, order: "desc" } : state, showProblem);
  const isTailing = state.live && state.tab !== "patterns";
  workspace.hidden = false;
  await Promise.all([
    showOverview(search, signal),
    state.tab === "patterns" ? showPatterns(search, signal) : isTailing || list.load(signal),
  ]);
  showFields(search, signal);
  workspace.inert = false;
  view.ariaBusy = false;
  await Promise.all([
    isTailing && follow(list, signal),
    state.live && keepFresh(searchNow, state, signal),
    schema.fields.size === 0 && awaitFields(state, signal),
  ]);
}

export function showSearch(state) {
  view.hidden = state.view === "cluster";
  task.cancel();
  if (!view.hidden) {
    view.ariaBusy = true;
    showControls(state);
    task.run((signal) => load(state, signal));
  }
}

/** What has been typed and not yet sent goes along with any other change. */
const change = (changed) => go({ q: byId("query").value, ...changed });

export function toggleLive() {
  const state = currentState();
  change(state.live ? { live: "" } : { live: "on", ...(isCustom(state) && preset("15m")) });
}

byId("query-form").onsubmit = (event) => {
  event.preventDefault();
  try {
    change(typedRange());
  } catch (error) {
    showProblem(error);
  }
};
byId("index").onchange = ({ target }) => change({ index: target.value, filter: [], column: [], time_field: "" });
byId("time-field").onchange = ({ target }) => change({ time_field: target.value });
byId("order").onclick = () => change({ order: currentState().order === "asc" ? "desc" : "asc" });
byId("live").onclick = toggleLive;
for (const tab of document.querySelectorAll("[data-tab]")) {
  tab.onclick = () => change({ tab: tab.dataset.tab });
}
byId("first-commands").textContent = `millrace ingest logs app.log

curl ${nodeUrl}logs/_doc -d '{"level": "info", "message": "hello"}'`;
