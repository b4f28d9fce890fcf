// The list of matching lines.

import { button, byId, fill, make } from "./dom.js";
import { columnNames, makeRow } from "./rows.js";
import { go } from "./state.js";
import { showSurroundings } from "./surroundings.js";
import { preset } from "./time_range.js";

const pageSize = 100;

export const keyOf = (hit) => `${hit._index}/${hit._id}`;

export class HitList {
  #rows = byId("hits");
  #end = byId("list-end");
  #scroller = byId("lines");

  constructor(search, { column, order }, onFailure) {
    Object.assign(this, { search, order, onFailure });
    this.layout = { schema: search.schema, columns: column };
    this.layout.onSurroundings = (entry) => showSurroundings(entry, this.layout);
  }

  /** Shows the first page, and gives its hits. */
  async load(signal) {
    const hits = await this.#page(undefined, signal);
    fill(byId("column-names"), columnNames(this.layout));
    fill(this.#rows);
    this.#scroller.scrollTop = 0;
    this.#append(hits, signal);
    if (hits.length === 0) {
      const { from, to } = this.search.bounds;
      const isBounded = this.search.schema.time && (from ?? to) !== undefined;
      const widen = button("Search all time", () => go(preset("all")));
      fill(
        this.#end,
        make("p", isBounded ? "Nothing matches in this time range." : "Nothing matches."),
        isBounded && widen,
      );
    }
    return hits;
  }

  /** Whether new rows would move what the user is reading. */
  get isBeingRead() {
    return this.#scroller.scrollTop > 0 || this.#rows.querySelector("[open]") !== null;
  }

  /** Takes hits and notices, oldest first, and keeps the newest `most` rows. */
  prepend(items, most) {
    const rowOf = (item) => (typeof item === "string" ? make("p.notice", item) : makeRow(item, this.layout));
    this.#rows.prepend(...items.map(rowOf).reverse());
    while (this.#rows.childElementCount > most) {
      this.#rows.lastChild.remove();
    }
    fill(this.#end);
  }

  #page(after, signal) {
    return this.search.hits({ order: this.order, size: pageSize, after }, signal);
  }

  #append(hits, signal) {
    const rows = hits.map((hit) => makeRow(hit, this.layout));
    this.#rows.append(...rows);
    const loadMore = async ({ target }) => {
      target.disabled = true;
      try {
        this.#append(await this.#page(hits.at(-1).sort, signal), signal)?.firstChild.focus();
      } catch (error) {
        target.disabled = false;
        signal.aborted || this.onFailure(error);
      }
    };
    fill(this.#end, hits.length === pageSize && button("Load more", loadMore));
    return rows[0];
  }
}
