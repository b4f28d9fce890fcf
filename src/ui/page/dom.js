// Elements are only ever built, never parsed from a string, so no text can become markup.

export const byId = (id) => document.getElementById(id);

/** Sets an element's children. Strings become text, lists are spread, and null and false are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

/** Takes a tag and classes, as in `td.number.dim`, then optionally an object of properties, then the children. */
export function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    Object.assign(element, children.shift());
  }
  return fill(element, children);
}

/** A button whose face is too short to say what it does. */
export function tool(face, label, onclick) {
  return make("button.tool", { type: "button", title: label, ariaLabel: label, onclick }, face);
}

export function button(text, onclick) {
  return make("button", { type: "button", onclick }, text);
}

/** Takes pairs of a value and its label. */
export function setOptions(select, options, chosen) {
  fill(
    select,
    options.map(([value, label]) => new Option(label, value)),
  );
  select.value = chosen;
}

/** A bar that is filled to a share between 0 and 1. */
export function bar(share) {
  const element = make("span.bar");
  element.style.setProperty("--share", share);
  return element;
}

/** Marks the tab whose `data-NAME` has this value. */
export function markTab(name, value) {
  for (const tab of document.querySelectorAll(`[data-${name}]`)) {
    tab.ariaCurrent = tab.dataset[name] === value;
  }
}

/** Work that is dropped when it is started again. */
export class Task {
  #controller = new AbortController();
  #onFailure;

  constructor(onFailure) {
    this.#onFailure = onFailure;
  }

  /** `work` is given a signal, which aborts when it is superseded. */
  async run(work) {
    this.cancel();
    const { signal } = this.#controller;
    try {
      await work(signal);
    } catch (error) {
      if (!signal.aborted) {
        this.#onFailure(error);
      }
    }
  }

  cancel() {
    this.#controller.abort();
    this.#controller = new AbortController();
  }
}

/** Rejects if the signal has aborted by then. */
export async function pause(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal.throwIfAborted();
}
