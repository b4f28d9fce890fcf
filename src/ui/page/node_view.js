// The cluster view: its nodes, and this node's sources, actors and their recent events.

import { ask } from "./client.js";
import { byId, fill, make, pause, Task } from "./dom.js";
import { counted, formatCount, formatDuration, formatTime, visible } from "./format.js";

const refreshMilliseconds = 2000;
const mostOpenGroups = 2;
const mostListed = 12;
const severityOfState = {
  ready: "good",
  running: "good",
  unreachable: "error",
  cut_off: "error",
  restarting: "error",
  stopped: "warning",
  starting: "warning",
  draining: "warning",
};
const severityOfEvent = { "actor failed": "error", "actor restarting": "warning" };

const problem = byId("cluster-problem");
const task = new Task((error) => fill(problem, error.message));
/** By index. They outlast a refresh, so that each stays open or closed, and keeps the focus. */
const groups = new Map();
let board;

const badge = (state) => make(`span.badge.${severityOfState[state] ?? "debug"}`, state);
const number = (value, text = formatCount(value)) => make(value > 0 ? "td.number" : "td.number.dim", text);

/** Leaves alone what has not changed, so that its text can be selected. */
function refresh(element, ...children) {
  const fresh = fill(element.cloneNode(), children);
  if (!fresh.isEqualNode(element)) {
    fill(element, [...fresh.childNodes]);
  }
}

/** A heading that ends in `#` is of numbers. */
function table(headings, rows) {
  const heading = (text) => make(text.endsWith("#") ? "th.number" : "th", { scope: "col" }, text.replace("#", ""));
  return make("table", make("thead", make("tr", headings.map(heading))), make("tbody", rows));
}

function listed(items) {
  const rest = items.length > mostListed ? ` and ${formatCount(items.length - mostListed)} more` : "";
  return items.slice(0, mostListed).join(", ") + rest || "none";
}

function nodeCard(node, self) {
  const fact = (name, items) => [make("dt", name), make("dd", listed(items))];
  return make(
    "div.node.panel",
    make("h3", make("code", node.node_id), node.node_id === self && make("span.dim", "this node"), badge(node.state)),
    make(
      "dl",
      node.address && fact("Address", [node.address]),
      fact("Roles", node.roles),
      fact("Home of", node.homes),
      fact("Writes to", node.shards),
      fact("Reads", node.sources),
    ),
  );
}

function sourceRow({ index, source, type, state, unpublished_documents, lag_seconds, lag_offsets }) {
  const unread = lag_offsets === null ? "–" : counted(lag_offsets, type === "file" ? "byte" : "offset");
  return make(
    "tr",
    [index, source, type === "push" ? "HTTP" : type, badge(state)].map((cell) => make("td", cell)),
    number(unpublished_documents),
    number(lag_seconds, formatDuration(1000 * lag_seconds)),
    number(lag_offsets, unread),
  );
}

/** An index's own actors, then a branch for each of its pipelines, those that have failed first. */
function actorRows(actors) {
  const branchOf = (actor) => actor.path.split("/").slice(1, -1).join("/");
  const row = (actor) => [
    make(
      "tr",
      make(branchOf(actor) ? "td.leaf" : "td", actor.path.split("/").at(-1)),
      make("td", badge(actor.state)),
      [actor.generation, actor.restarts, actor.backlog].map((value) => number(value)),
    ),
    actor.last_error && make("tr.last-error", make("td", { colSpan: 5 }, `Last error: ${visible(actor.last_error)}`)),
  ];
  const troubled = actors.filter((actor) => actor.last_error);
  return [...new Set(["", ...[...troubled, ...actors].map(branchOf)])].map((branch) => [
    branch && make("tr.branch", make("th", { colSpan: 5, scope: "rowgroup" }, branch)),
    actors.filter((actor) => branchOf(actor) === branch).map(row),
  ]);
}

function showTree(allActors) {
  const byIndex = Map.groupBy(allActors, (actor) => actor.path.split("/")[0]);
  for (const index of groups.keys()) {
    byIndex.has(index) || groups.delete(index);
  }
  for (const [index, actors] of byIndex) {
    const isWell = actors.every((actor) => actor.state === "running");
    const restarts = actors.reduce((sum, actor) => sum + actor.restarts, 0);
    if (!groups.has(index)) {
      const open = !isWell || groups.size < mostOpenGroups;
      groups.set(index, make("details.panel", { open }, make("summary"), make("div")));
    }
    const [heading, body] = groups.get(index).children;
    const facts = `${counted(actors.length, "actor")}, ${counted(restarts, "restart")}`;
    refresh(heading, make("b", index), make("span.dim", facts), badge(isWell ? "running" : "restarting"));
    refresh(body, table(["Actor", "State", "Generation#", "Restarts#", "Backlog#"], actorRows(actors)));
  }
  const tree = byId("tree");
  const wanted = [...byIndex.keys()].map((index) => groups.get(index));
  if (wanted.length !== tree.childElementCount || wanted.some((group) => !group.isConnected)) {
    fill(tree, wanted);
  }
}

function showEvents() {
  const events = board.events.filter(({ event }) => byId("routine").checked || severityOfEvent[event]);
  const item = ({ time, event, actor, reason }) =>
    make(
      `li.${severityOfEvent[event] ?? "debug"}`,
      make("time.dim", formatTime(Date.parse(time)).slice(5, -4)),
      make("div", make("code", actor), make("b", event.replace("actor", "")), reason && make("p.dim", visible(reason))),
    );
  refresh(
    byId("events"),
    events.toReversed().map(item),
    events.length === 0 && make("li.dim", "No actor of this node has failed."),
  );
}

async function loadBoard(signal) {
  board = await ask("actors", { signal });
  for (const label of document.querySelectorAll(".this-node")) {
    refresh(label, `on node ${board.node_id}`);
  }
  const headings = [
    "Index",
    "Source",
    "Type",
    "State",
    "Unpublished lines#",
    "Oldest of them#",
    "Waiting at the source#",
  ];
  const hasSources = board.sources.length > 0;
  refresh(
    byId("sources"),
    hasSources ? table(headings, board.sources.map(sourceRow)) : make("p.empty", "No index yet."),
  );
  showTree(board.actors);
  showEvents();
}

async function loadNodes(signal) {
  const { nodes, self } = await ask("cluster", { signal });
  byId("nodes").parentNode.hidden = false;
  refresh(
    byId("nodes"),
    nodes.map((node) => nodeCard(node, self)),
  );
}

async function watch(signal) {
  for (;;) {
    const outcomes = document.hidden && board ? [] : await Promise.allSettled([loadBoard(signal), loadNodes(signal)]);
    signal.throwIfAborted();
    refresh(problem, outcomes.find(({ reason }) => reason)?.reason.message);
    await pause(refreshMilliseconds, signal);
  }
}

export function showCluster(state) {
  byId("cluster").hidden = state.view !== "cluster";
  task.cancel();
  if (state.view === "cluster") {
    document.title = "Cluster · Millrace";
    task.run(watch);
  }
}

byId("routine").onchange = showEvents;
