// One query on one stretch of time, and the questions that the page asks about it.

import { ask, send } from "./client.js";
import { highlightTags } from "./entry.js";
import { zoneName } from "./format.js";
import { roundStep } from "./time_range.js";

const mostBars = 110;

export class Search {
  constructor(index, schema, query, bounds = {}) {
    Object.assign(this, { index, schema, query, bounds });
  }

  #path(endpoint) {
    return `${encodeURIComponent(this.index)}/${endpoint}`;
  }

  #inTime({ from, to } = this.bounds) {
    return this.schema.time && (from ?? to) !== undefined
      ? { range: { [this.schema.time.name]: { gte: from, lt: to, format: "epoch_millis" } } }
      : { match_all: {} };
  }

  explore(body, signal) {
    const parameters = { query: this.query };
    return ask(this.#path("explore"), { parameters, body: { query: this.#inTime(), ...body }, signal });
  }

  /** Rejects if the query is malformed, and searches nothing. */
  async check(signal) {
    await this.explore({ size: 0, query: { match_none: {} } }, signal);
  }

  /** `after` is the `sort` of an earlier hit. */
  async hits({ order, size, after, ...more }, signal) {
    const { time } = this.schema;
    const byTime = time ? [{ [time.name]: { order, missing: order === "asc" ? "_first" : "_last" } }] : [];
    const body = {
      size,
      sort: [...byTime, { _doc: order }],
      search_after: after,
      track_total_hits: false,
      highlight: { fields: { "*": {} }, number_of_fragments: 0, ...highlightTags },
      ...more,
    };
    return (await this.explore(body, signal)).hits.hits;
  }

  /** Gives `total`, `took`, `buckets` and their `interval`. Lines of the future, or of no time, are in no bucket. */
  async overview(signal) {
    const [{ took, hits }, bars] = await Promise.all([this.explore({ size: 0 }, signal), this.#bars(signal)]);
    return { total: hits.total.value, ...bars, took: Math.max(took, bars.took ?? 0) };
  }

  async #bars(signal) {
    const { time, level } = this.schema;
    const { from, to } = time ? await this.#extent(signal) : {};
    if (!(from < to)) {
      return { buckets: [] };
    }
    const interval = roundStep((to - from) / mostBars);
    const bars = {
      date_histogram: {
        field: time.name,
        fixed_interval: `${interval}ms`,
        time_zone: zoneName(),
        extended_bounds: { min: from, max: to - 1 },
      },
      aggs: level && { levels: { terms: { field: level.exactName, size: 20 } } },
    };
    const body = { size: 0, query: this.#inTime({ from, to }), aggs: { bars } };
    const { took, aggregations } = await this.explore(body, signal);
    return { took, interval, buckets: aggregations.bars.buckets };
  }

  async #extent(signal) {
    const { from, to = this.bounds.now } = this.bounds;
    if (from !== undefined && to !== undefined) {
      return { from, to };
    }
    const aggs = { times: { stats: { field: this.schema.time.name } } };
    const { count, min, max } = (await this.explore({ size: 0, aggs }, signal)).aggregations.times;
    return count > 0 ? { from: from ?? Math.floor(min), to: to ?? Math.floor(max) + 1 } : {};
  }

  async topValues(field, size, signal) {
    const aggs = { values: { terms: { field: field.exactName, size } } };
    const { hits, aggregations } = await this.explore({ size: 0, aggs }, signal);
    return { total: hits.total.value, ...aggregations.values };
  }

  patterns(size, signal) {
    const parameters = { query: this.query, field: this.schema.message.exactName, size };
    return ask(this.#path("patterns"), { parameters, body: { query: this.#inTime() }, signal });
  }

  /** Resolves, to the response, once the tail has found its place. */
  tail(signal) {
    return send(this.#path("tail"), { parameters: { query: this.query }, signal });
  }
}
