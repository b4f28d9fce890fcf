// Filters, which are clauses of the query language so that a live tail can follow them too.

import { tool } from "./dom.js";
import { currentState, go } from "./state.js";

const escapeTerm = (text) => text.replace(/[^\p{L}\p{N}_.@]/gu, "\\$&");

/** A field is an entry of `Schema.fields`. */
export function equals(field, value) {
  return typeof value === "string"
    ? `${escapeTerm(field.exactName)}:"${value.replace(/["\\]/g, "\\$&")}"`
    : `${escapeTerm(field.name)}:"${value}"`;
}

/** In a pattern, a bare `*` is a variable and a backslash escapes. */
export function fitsPattern(field, pattern) {
  const term = pattern.replace(/\\.|[^*]/gsu, (piece) => (piece.startsWith("\\") ? piece : escapeTerm(piece)));
  return /^(\\.|[^*\\])*$/s.test(pattern)
    ? equals(field, pattern.replace(/\\(.)/gs, "$1"))
    : `${escapeTerm(field.exactName)}:${term}`;
}

export const isNegated = (clause) => clause.startsWith("NOT ");
export const opposite = (clause) => (isNegated(clause) ? clause.slice(4) : `NOT ${clause}`);

export function labelOf(clause) {
  return clause.replace(/^((?:\\.|[^:\\])*?)(?:\.keyword)?:/s, "$1: ").replace(/\\(.)/gs, "$1");
}

/** Takes the place of its opposite, if that is there. */
export function addFilter(clause) {
  const filters = currentState().filter.map((other) => (other === opposite(clause) ? clause : other));
  go({ filter: [...new Set([...filters, clause])], tab: isNegated(clause) ? currentState().tab : "lines" });
}

export const includeTool = (clause) => tool("+", `Only ${labelOf(clause)}`, () => addFilter(clause));
export const excludeTool = (clause) => tool("−", `Hide ${labelOf(clause)}`, () => addFilter(opposite(clause)));
