// Starts the page: its views, the user's preferences and the keys.

import { byId, markTab } from "./dom.js";
import { drawHistogram } from "./histogram.js";
import { showCluster } from "./node_view.js";
import { focusRow } from "./rows.js";
import { showSearch, toggleLive } from "./search_view.js";
import { currentState, go, onStateChange } from "./state.js";

function show() {
  const state = currentState();
  markTab("view", state.view);
  showSearch(state);
  showCluster(state);
}

/** A select whose choice this browser remembers. It is no part of a link. */
function remember(name, apply) {
  const select = byId(name);
  select.value = localStorage.getItem(`millrace.${name}`) ?? select.value;
  select.onchange = () => {
    localStorage.setItem(`millrace.${name}`, select.value);
    apply();
  };
}

function applyTheme() {
  document.documentElement.dataset.theme = byId("theme").value;
  drawHistogram();
}

const showHelp = () => byId("help").showModal();
const rowKeys = { j: () => focusRow(1), k: () => focusRow(-1) };
const searchKeys = {
  "/": () => byId("query").select(),
  f: () => byId("field-filter").select(),
  h: () => byId("plot").focus(),
  l: toggleLive,
};

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) {
    return;
  }
  const inDialog = document.querySelector("dialog[open]");
  let keys = inDialog ? rowKeys : { "?": showHelp, ...(!byId("search").hidden && { ...rowKeys, ...searchKeys }) };
  if (event.target.matches("input, select")) {
    keys = inDialog ? {} : { Escape: () => event.target.blur() };
  } else if (event.target.matches(".row > summary")) {
    keys = { ...keys, ArrowDown: rowKeys.j, ArrowUp: rowKeys.k };
  }
  if (keys[event.key]) {
    event.preventDefault();
    keys[event.key]();
  }
}

for (const tab of document.querySelectorAll("[data-view]")) {
  tab.onclick = () => go({ view: tab.dataset.view });
}
for (const close of document.querySelectorAll("dialog .close")) {
  close.onclick = () => close.closest("dialog").close();
}
byId("show-help").onclick = showHelp;
addEventListener("keydown", onKey);
matchMedia("(prefers-color-scheme: dark)").onchange = applyTheme;
remember("theme", applyTheme);
remember("zone", show);
applyTheme();
onStateChange(show);
show();
