// Matches over time, stacked by severity. Dragging across it, or Enter on a selection, narrows the range.

import { byId, fill, make } from "./dom.js";
import { severities, severityOf } from "./entry.js";
import { counted, formatBound, formatShort, formatTime, parseDuration, zoneOffset } from "./format.js";
import { go } from "./state.js";
import { between, roundStep } from "./time_range.js";

const day = parseDuration("1d");
const labelPixels = 110;
const plot = byId("plot");
const [canvas, shade, readout] = plot.children;

let chart;
let shown = { buckets: [] };
/** The numbers of two bars, in either order. */
let selection;
let isDragging = false;

function colour(name) {
  canvas.style.color = `var(--${name})`;
  return getComputedStyle(canvas).color;
}

function stacks(buckets) {
  const counts = new Map(severities.map((name) => [name, buckets.map(() => 0)]));
  buckets.forEach((bucket, place) => {
    counts.get("other")[place] = bucket.doc_count;
    for (const { key, doc_count } of bucket.levels?.buckets ?? []) {
      counts.get("other")[place] -= doc_count;
      counts.get(severityOf(key))[place] += doc_count;
    }
  });
  return [...counts].filter(([, data]) => data.some((count) => count > 0));
}

/** Keeps the ticks of the bars that start at a round time. */
function chooseTicks(axis) {
  const { buckets, interval } = shown;
  if (buckets.length > 0) {
    const step = roundStep((buckets.length * interval * labelPixels) / plot.clientWidth, interval);
    const sinceRound = ({ key }) => (((key + zoneOffset(key)) % step) + step) % step;
    axis.ticks = axis.ticks.filter(({ value }) => sinceRound(buckets[value]) < interval);
  }
}

function tickLabel(place) {
  const [date, clock] = formatTime(shown.buckets[place].key).split(" ");
  return shown.interval >= day || clock === "00:00:00.000" ? date : clock.replace(/(:00)?\.000$/, "");
}

function makeChart() {
  const x = { stacked: true, afterBuildTicks: chooseTicks, ticks: { callback: tickLabel, maxRotation: 0 } };
  const y = { stacked: true, ticks: { callback: (count) => formatShort(count), maxTicksLimit: 4, precision: 0 } };
  globalThis.Chart.defaults.font = {
    ...globalThis.Chart.defaults.font,
    family: getComputedStyle(plot).fontFamily,
    size: 11,
  };
  return new globalThis.Chart(canvas, {
    type: "bar",
    options: {
      animation: false,
      maintainAspectRatio: false,
      events: [],
      datasets: { bar: { categoryPercentage: 1, barPercentage: 0.84, maxBarThickness: 120 } },
      plugins: { legend: { display: false }, tooltip: { enabled: false } },
      scales: { x: { ...x, grid: { display: false } }, y: { ...y, grid: { drawBorder: false, drawTicks: false } } },
    },
  });
}

/** Also for when the theme has changed. */
export function drawHistogram() {
  const layers = stacks(shown.buckets);
  const isPlain = layers.every(([name]) => name === "other");
  fill(byId("legend"), !isPlain && layers.map(([name]) => make(`li.${name}`, name)));
  plot.hidden = layers.length === 0;
  if (plot.hidden) {
    return;
  }
  chart ??= makeChart();
  chart.data = {
    labels: shown.buckets.map(({ key }) => key),
    datasets: layers.map(([name, data]) => ({ data, backgroundColor: colour(isPlain ? "info" : name) })),
  };
  const { x, y } = chart.options.scales;
  x.ticks.color = y.ticks.color = colour("dim");
  x.grid.borderColor = y.grid.color = colour("line");
  y.ticks.padding = 6;
  chart.update();
}

export function showHistogram(overview) {
  if (!isDragging) {
    shown = overview;
    drawHistogram();
    select(undefined);
  }
}

function selected() {
  const [first, last] = [selection.anchor, selection.head].sort((one, other) => one - other);
  const { buckets, interval } = shown;
  return { first, last, from: buckets[first].key, to: buckets[last + 1]?.key ?? buckets[last].key + interval };
}

function select(head, anchor = head) {
  const within = (place) => Math.max(0, Math.min(place, shown.buckets.length - 1));
  selection = head === undefined ? undefined : { head: within(head), anchor: within(anchor) };
  shade.hidden = readout.hidden = !selection;
  if (!selection) {
    return;
  }
  const { first, last, from, to } = selected();
  const { left, top, width, height } = chart.chartArea;
  const edge = (place) => left + (place * width) / shown.buckets.length;
  const box = { left: edge(first), width: edge(last + 1) - edge(first), top, height };
  for (const [side, pixels] of Object.entries(box)) {
    shade.style[side] = `${pixels}px`;
  }
  const count = shown.buckets.slice(first, last + 1).reduce((sum, bucket) => sum + bucket.doc_count, 0);
  const [start, end] = [from, to].map(formatBound);
  fill(readout, make("b", counted(count, "line")), ` ${start} to ${end.replace(start.slice(0, 11), "")}`);
  const centred = box.left + (box.width - readout.offsetWidth) / 2;
  readout.style.left = `${Math.max(0, Math.min(centred, plot.clientWidth - readout.offsetWidth))}px`;
}

function barAt({ clientX }) {
  const { left, width } = chart.chartArea;
  return Math.floor(((clientX - canvas.getBoundingClientRect().left - left) * shown.buckets.length) / width);
}

function zoom() {
  const { from, to } = selected();
  go(between(from, to));
}

function cancel() {
  isDragging = false;
  select(undefined);
}

plot.onpointerdown = (event) => {
  if (event.button === 0) {
    isDragging = true;
    plot.setPointerCapture(event.pointerId);
    select(barAt(event));
  }
};
plot.onpointermove = (event) => select(barAt(event), isDragging ? selection.anchor : undefined);
plot.onpointerup = () => {
  if (isDragging) {
    isDragging = false;
    zoom();
  }
};
plot.onpointerleave = plot.onpointercancel = plot.onblur = cancel;

plot.onkeydown = (event) => {
  const head = selection?.head ?? shown.buckets.length;
  const target = { ArrowLeft: head - 1, ArrowRight: head + 1, Home: 0, End: shown.buckets.length }[event.key];
  if (target !== undefined && !event.altKey) {
    event.preventDefault();
    select(target, event.shiftKey ? selection?.anchor : undefined);
  } else if (event.key === "Enter" && selection) {
    zoom();
  } else if (event.key === "Escape") {
    cancel();
  }
};
