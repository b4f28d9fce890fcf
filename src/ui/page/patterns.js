// The most frequent kinds of message.

import { addFilter, excludeTool, fitsPattern } from "./clauses.js";
import { bar, byId, fill, make } from "./dom.js";
import { counted, formatCount, formatShare, visible } from "./format.js";

const mostPatterns = 50;
/** The node's limit on a wildcard, in bytes. */
const longestPattern = 1000;

function showPattern(pattern) {
  const pieces = pattern.match(/\*|(?:\\.|[^*\\])+/gs) ?? [];
  return pieces.map((piece) => (piece === "*" ? make("var", "*") : visible(piece.replace(/\\(.)/gs, "$1"))));
}

export async function showPatterns(search, signal) {
  const list = byId("patterns");
  const field = search.schema.message;
  if (!field) {
    fill(list, make("p.empty", "Patterns are found in a field such as message, msg or body, and there is none here."));
    return;
  }
  const { num_hits, patterns, other_count } = await search.patterns(mostPatterns, signal);
  const line = ({ pattern, count }) => {
    const clause = new Blob([pattern]).size <= longestPattern && fitsPattern(field, pattern);
    const choice = { type: "button", disabled: !clause, title: "Show these lines", onclick: () => addFilter(clause) };
    return make(
      "div.pattern",
      make("span.number", formatCount(count)),
      make("span.number.dim", formatShare(count / num_hits)),
      bar(count / patterns[0].count),
      make("button.choice", choice, showPattern(pattern)),
      clause && excludeTool(clause),
    );
  };
  fill(
    list,
    patterns.map(line),
    patterns.length === 0 && make("p.empty", "Nothing matches."),
    other_count > 0 && make("p.empty", `Rarer patterns have ${counted(other_count, "line")}.`),
  );
}
