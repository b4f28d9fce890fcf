// Times, numbers and log text, as people read them.

const isUtc = () => localStorage.getItem("millrace.zone") === "utc";

/** The milliseconds by which the chosen zone is ahead of UTC at a time. */
export const zoneOffset = (time) => (isUtc() ? 0 : -60_000 * new Date(time).getTimezoneOffset());

export const zoneName = () => (isUtc() ? "UTC" : Intl.DateTimeFormat().resolvedOptions().timeZone);

/** As in `2030-03-05 08:00:00.250`. */
export function formatTime(time) {
  return new Date(time + zoneOffset(time)).toJSON()?.replace("T", " ").slice(0, -1) ?? String(time);
}

export const formatBound = (time) => formatTime(time).replace(/\.000$/, "");

/** Reads an ISO time, whose zone is the chosen one unless it says otherwise. Gives NaN for any other text. */
export function parseTime(text, inUtc = isUtc()) {
  const [, day, clock = "00:00", zone] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d[\d:.,]*))? ?(Z|[+-]\d\d:?\d\d)?$/i.exec(text.trim()) ?? [];
  return day ? Date.parse(`${day}T${clock.replace(",", ".")}${zone ?? (inUtc ? "Z" : "")}`) : Number.NaN;
}

const units = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };

/** Reads `15m` as milliseconds. Gives NaN for any other kind of text. */
export function parseDuration(text) {
  const [, amount, unit] = /^(\d{1,6})(ms|[dhms])$/.exec(text) ?? [];
  return amount * units[unit];
}

export function formatDuration(milliseconds) {
  const [unit, size] = Object.entries(units).find(([, size]) => milliseconds >= size) ?? ["s", 1000];
  return `${Number((milliseconds / size).toFixed(1))} ${unit === "m" ? "min" : unit}`;
}

export const formatCount = new Intl.NumberFormat("en").format;
export const formatShort = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
export const formatShare = new Intl.NumberFormat("en", { style: "percent", maximumFractionDigits: 1 }).format;

export const counted = (count, one, many = `${one}s`) => `${formatCount(count)} ${count === 1 ? one : many}`;

/** Spells out the characters that are invisible, or that would reorder the text around them. */
export function visible(text) {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, (character) => {
    const code = character.charCodeAt(0);
    return code < 32 ? String.fromCharCode(0x2400 + code) : `\\u${code.toString(16).padStart(4, "0")}`;
  });
}
