// Which indexes there are, and what their fields are for.

import { ask } from "./client.js";

const usualNames = {
  time: ["@timestamp", "timestamp"],
  level: ["level", "log.level", "severity_text", "severity", "loglevel", "lvl"],
  message: ["message", "msg", "body.message", "body", "log", "plain_text", "text"],
};

/** Fields that tell where a line came from, the most telling first. */
export const originNames = ["service", "service.name", "service_name", "app", "host", "host.name", "hostname"];

/** The names of indexes, then aliases, then the patterns that would cover several. */
export async function listIndexes(signal) {
  const { indices, aliases } = await ask("_elastic/_resolve/index/*", { signal });
  const names = indices.map(({ name }) => name);
  const patterns = names.map((name) => `${/^.*?[-_.]/.exec(name)?.[0] ?? ""}*`);
  const shared = patterns.filter((pattern, place) => patterns.indexOf(pattern) < place);
  return [...new Set([...names, ...aliases.map(({ name }) => name), ...shared, ...(names.length > 1 ? ["*"] : [])])];
}

/** An alias or a pattern has none. */
async function declaredTimeField(index, signal) {
  const metadata = await ask(`indexes/${encodeURIComponent(index)}`, { signal }).catch(() => undefined);
  return metadata?.index_config.doc_mapping.timestamp_field;
}

function fieldsOf(capabilities) {
  const types = new Map(Object.entries(capabilities).map(([name, found]) => [name, Object.keys(found)]));
  const fields = new Map();
  for (const [name, found] of types) {
    const type = ["date", "date_nanos", "text"].find((type) => found.includes(type)) ?? found.find(isLeaf);
    if (type && !(name.endsWith(".keyword") && types.get(name.slice(0, -8))?.some(isLeaf))) {
      const exactName = types.has(`${name}.keyword`) ? `${name}.keyword` : name;
      fields.set(name, { name, exactName, isDate: type.startsWith("date"), type });
    }
  }
  return fields;
}

const isLeaf = (type) => type !== "object";

export class Schema {
  static async load({ index, time_field }, signal) {
    const [capabilities, declared] = await Promise.all([
      ask(`_elastic/${encodeURIComponent(index)}/_field_caps`, { signal }),
      index.includes("*") ? undefined : declaredTimeField(index, signal),
    ]);
    signal.throwIfAborted();
    return new Schema(fieldsOf(capabilities.fields), [time_field, declared]);
  }

  /** `time`, `level` and `message` are fields, or undefined. */
  constructor(fields, preferredTimes) {
    const first = (names) => names.map((name) => fields.get(name)).find(Boolean);
    this.fields = fields;
    this.dates = [...fields.values()].filter((field) => field.isDate).map((field) => field.name);
    this.time = first(
      [...preferredTimes, ...usualNames.time, ...this.dates].filter((name) => this.dates.includes(name)),
    );
    this.level = first(usualNames.level);
    this.message = first(usualNames.message);
  }

  /** Also for a field that has appeared since the schema was loaded. */
  field(name) {
    return this.fields.get(name) ?? { name, exactName: `${name}.keyword` };
  }
}
