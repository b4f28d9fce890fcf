// The stretch of time that is searched, its controls, and how it is cut into bars.

import { byId, setOptions } from "./dom.js";
import { formatBound, parseDuration, parseTime } from "./format.js";
import { go } from "./state.js";

export const usualRange = "24h";

const presets = new Map([
  ["5m", "Last 5 minutes"],
  ["15m", "Last 15 minutes"],
  ["1h", "Last hour"],
  ["6h", "Last 6 hours"],
  ["24h", "Last 24 hours"],
  ["7d", "Last 7 days"],
  ["30d", "Last 30 days"],
  ["all", "All time"],
  ["custom", "Custom range"],
]);

const roundSteps = "1ms 5ms 10ms 50ms 100ms 500ms 1s 2s 5s 10s 30s 1m 2m 5m 10m 15m 30m 1h 2h 3h 6h 12h 1d 2d 7d"
  .split(" ")
  .map(parseDuration);

/** The least round duration that is no shorter than this, and is a multiple of `unit`. */
export function roundStep(milliseconds, unit = 1) {
  const multiple = Math.max(unit, roundSteps.at(-1));
  const step = roundSteps.find((step) => step >= milliseconds && step % unit === 0);
  return step ?? Math.ceil(milliseconds / multiple) * multiple;
}

/** The state for a range whose end is left out. Either bound may be undefined. */
export function between(from, to) {
  const spell = (time) => (time === undefined ? "" : new Date(time).toISOString());
  return { range: "custom", from: spell(from), to: spell(to), live: "" };
}

export const preset = (range) => ({ range, from: "", to: "" });

const rangeOf = (state) => state.range || (state.from || state.to ? "custom" : usualRange);

export const isCustom = (state) => rangeOf(state) === "custom";

function readBound(text, inUtc) {
  const time = text.trim() === "" ? undefined : parseTime(text, inUtc);
  if (Number.isNaN(time)) {
    throw new Error(`[${text}] is not a time such as 2030-03-05 08:00:00`);
  }
  return time;
}

/** In milliseconds since 1970. A recent range has no end, so that it keeps the lines of a clock that runs ahead. */
export function boundsOf(state) {
  const range = rangeOf(state);
  if (range === "custom") {
    return { from: readBound(state.from, true), to: readBound(state.to, true) };
  }
  if (range === "all") {
    return {};
  }
  const length = parseDuration(range);
  if (Number.isNaN(length)) {
    throw new Error(`[${range}] is not a range such as 15m`);
  }
  const now = Date.now();
  return { from: now - length, now };
}

/** What has been typed, as a change of state. */
export function typedRange() {
  return byId("bounds").hidden ? {} : between(readBound(byId("from").value), readBound(byId("to").value));
}

export function showRange(state) {
  const range = rangeOf(state);
  setOptions(byId("range"), [...new Map([...presets, [range, presets.get(range) ?? `Last ${range}`]])], range);
  byId("bounds").hidden = range !== "custom";
  const bounds = boundsOf(state);
  for (const name of ["from", "to"]) {
    const time = bounds[name] ?? bounds.now;
    byId(name).value = time === undefined ? "" : formatBound(bounds.now ? time - (time % 1000) : time);
  }
}

byId("range").onchange = ({ target }) => {
  byId("bounds").hidden = target.value !== "custom";
  if (target.value !== "custom") {
    go({ ...preset(target.value), q: byId("query").value });
  }
};
