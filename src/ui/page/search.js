// One query on one stretch of time, and the questions that the page asks about it.

import { ask, send } from "./client.js";
import { highlightTags } from "./entry.js";
import { zoneName } from "./format.js";
import { roundStep } from "./time_range.js";

const mostBars = 110;
const highlighting = { fields: { "*": {} }, number_of_fragments: 0, ...highlightTags };

const asQuery = (query) => ({ query_string: { query, dialect: "quickwit" } });

export class Search {
  /** The clauses are query strings, which must all match. Only the first, which may be blank, is highlighted. */
  constructor(index, schema, clauses = [], bounds = {}) {
    Object.assign(this, { index, schema, bounds });
    this.highlighted = clauses[0]?.trim();
    this.clauses = clauses.filter((clause) => clause.trim());
  }

  #path(endpoint) {
    return `${encodeURIComponent(this.index)}/${endpoint}`;
  }

  #query({ from, to } = this.bounds) {
    const filter = this.clauses.map(asQuery);
    if (this.schema.time && (from ?? to) !== undefined) {
      filter.push({ range: { [this.schema.time.name]: { gte: from, lt: to, format: "epoch_millis" } } });
    }
    return { bool: { filter } };
  }

  #search(body, signal) {
    return ask(`_elastic/${this.#path("_search")}`, { body: { query: this.#query(), ...body }, signal });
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
      highlight: this.highlighted ? { ...highlighting, highlight_query: asQuery(this.highlighted) } : undefined,
      ...more,
    };
    return (await this.#search(body, signal)).hits.hits;
  }

  /** Gives `total`, `took`, `buckets` and their `interval`. Lines of the future, or of no time, are in no bucket. */
  async overview(signal) {
    const [{ took, hits }, bars] = await Promise.all([this.#search({ size: 0 }, signal), this.#bars(signal)]);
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
    const body = { size: 0, query: this.#query({ from, to }), aggs: { bars } };
    const { took, aggregations } = await this.#search(body, signal);
    return { took, interval, buckets: aggregations.bars.buckets };
  }

  async #extent(signal) {
    const { from, to = this.bounds.now } = this.bounds;
    if (from !== undefined && to !== undefined) {
      return { from, to };
    }
    const aggs = { times: { stats: { field: this.schema.time.name } } };
    const { count, min, max } = (await this.#search({ size: 0, aggs }, signal)).aggregations.times;
    return count > 0 ? { from: from ?? Math.floor(min), to: to ?? Math.floor(max) + 1 } : {};
  }

  async topValues(field, size, signal) {
    const aggs = { values: { terms: { field: field.exactName, size } } };
    const { hits, aggregations } = await this.#search({ size: 0, aggs }, signal);
    return { total: hits.total.value, ...aggregations.values };
  }

  patterns(size, signal) {
    const parameters = { field: this.schema.message.exactName, size };
    return ask(this.#path("patterns"), { parameters, body: { query: this.#query() }, signal });
  }

  /** Resolves, to the response, once the tail has found its place. */
  tail(signal) {
    const query = this.clauses.map((clause) => `(${clause})`).join(" ");
    return send(this.#path("tail"), { parameters: { query }, signal });
  }
}
