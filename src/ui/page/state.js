// What the page shows is all in its URL, so that a link, a reload and the back button bring it back.

const defaults = {
  view: "search",
  index: "",
  q: "",
  filter: [],
  range: "",
  from: "",
  to: "",
  time_field: "",
  column: [],
  tab: "lines",
  order: "desc",
  live: "",
};

const changes = new EventTarget();
const announce = () => changes.dispatchEvent(new Event("change"));
addEventListener("popstate", announce);

export function currentState() {
  const parameters = new URLSearchParams(location.search);
  const read = (name, usual) => (Array.isArray(usual) ? parameters.getAll(name) : (parameters.get(name) ?? usual));
  return Object.fromEntries(Object.entries(defaults).map(([name, usual]) => [name, read(name, usual)]));
}

function urlWith(changed) {
  const url = new URL(location.pathname, location.href);
  for (const [name, value] of Object.entries({ ...currentState(), ...changed })) {
    for (const item of value === defaults[name] ? [] : [value].flat()) {
      url.searchParams.append(name, item);
    }
  }
  return url.href;
}

/** Changes some of the state, as a step in the history, and shows the page anew even if nothing has changed. */
export function go(changed) {
  const url = urlWith(changed);
  if (url !== location.href) {
    history.pushState(null, "", url);
  }
  announce();
}

/** Writes down a choice that the page has made for the user, and gives the new state. */
export function settle(changed) {
  history.replaceState(null, "", urlWith(changed));
  return currentState();
}

/** Adds an item to a list of the state, or takes it out. */
export function toggle(name, item) {
  const items = currentState()[name];
  go({ [name]: items.includes(item) ? items.filter((other) => other !== item) : [...items, item] });
}

export function onStateChange(listener) {
  changes.addEventListener("change", listener);
}
