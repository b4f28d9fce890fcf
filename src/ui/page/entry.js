// A hit, as the values at each of its paths.

import { Digits } from "./client.js";
import { make } from "./dom.js";
import { parseTime, visible } from "./format.js";

export const highlightTags = { pre_tags: ["\uE000"], post_tags: ["\uE001"] };
const anyTag = /[\uE000\uE001]/g;

/** From the most to the least severe. Each is also the name of a colour. */
export const severities = ["error", "warning", "info", "debug", "other"];

const severityWords = {
  error: /^(err|fatal|crit|alert|emerg|panic|severe)/i,
  warning: /^warn/i,
  info: /^(info|notice)/i,
  debug: /^(debug|trace|fine|verbose)/i,
};

export const severityOf = (level) => severities.find((name) => severityWords[name]?.test(level)) ?? "other";

export const isScalar = (value) => value !== null && (typeof value !== "object" || value instanceof Digits);

function flatten(value, path, into) {
  const members = value === null || isScalar(value) ? [] : Object.entries(value);
  for (const [key, member] of members) {
    flatten(member, Array.isArray(value) ? path : path === undefined ? key : `${path}.${key}`, into);
  }
  if (members.length === 0 && path !== undefined) {
    into
      .set(path, into.get(path) ?? [])
      .get(path)
      .push(value);
  }
  return into;
}

/** Takes a recent time in seconds, or in milli-, micro- or nanoseconds. */
function guessMilliseconds(time) {
  return [time * 1000, time, time / 1000].find((milliseconds) => milliseconds < 1e14) ?? time / 1e6;
}

export class Entry {
  constructor(hit, schema) {
    this.hit = hit;
    this.values = flatten(hit._source, undefined, new Map());
    this.highlights = new Map(Object.entries(hit.highlight ?? {}));
    this.level = this.first(schema.level);
    this.time = schema.time ? this.#timeBy(schema.time) : Number.NaN;
  }

  first(field) {
    return this.values.get(field?.name)?.find(isScalar);
  }

  /** The node has read the time, however it is spelt, for every hit that it has sorted. */
  #timeBy(field) {
    const value = (this.hit.sort ? this.hit.sort[0] : this.first(field)) ?? Number.NaN;
    if (typeof value === "string") {
      return parseTime(value, true);
    }
    return this.hit.sort ? Number(value) : guessMilliseconds(Number(value));
  }

  /** Text and `mark` elements, of at most about `limit` characters. */
  show(path, value, limit = Infinity) {
    const text = isScalar(value) ? String(value) : JSON.stringify(value);
    // A text that has tags of its own equals no stripped fragment, and is shown as it is.
    const tagged = this.highlights.get(path)?.find((fragment) => fragment.replace(anyTag, "") === text);
    const pieces = tagged ? tagged.slice(0, limit).split(anyTag) : [text.slice(0, limit)];
    return pieces.map((piece, place) => (place % 2 ? make("mark", visible(piece)) : visible(piece)));
  }

  showAll(path, limit) {
    const values = this.values.get(path)?.slice(0, 20) ?? [];
    return values.map((value, place) => [place > 0 && ", ", this.show(path, value, limit)]);
  }
}
