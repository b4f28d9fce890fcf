// The live tail: new matches go on top of the list as they come.

import { eventsOf, parseJson, Refusal } from "./client.js";
import { byId, fill, pause } from "./dom.js";
import { counted } from "./format.js";
import { keyOf } from "./hit_list.js";

const mostRows = 500;
const drawMilliseconds = 200;
const retryMilliseconds = 2000;

const say = (text) => fill(byId("live-status"), text);

/** What has come and is not yet drawn. Hits stay JSON until then, since in a flood most never are. */
class Inbox {
  #events = [];
  #skipped = 0;
  isConnected = true;

  add(event) {
    if (this.#events.push(event) > mostRows) {
      const { name, data } = this.#events.shift();
      this.#skipped += name === "hit" ? 1 : name === "missed" ? parseJson(data).count : 0;
    }
  }

  get size() {
    return this.#events.length + this.#skipped;
  }

  /** Hits and notices, oldest first. */
  take() {
    const skip = (count) => `${counted(count, "line")} came too fast to be shown. A search will find them.`;
    const read = { hit: parseJson, missed: (data) => skip(parseJson(data).count), gap: (text) => text };
    const items = this.#events.splice(0).map(({ name, data }) => read[name](data));
    const skipped = this.#skipped > 0 ? [skip(this.#skipped)] : [];
    this.#skipped = 0;
    return [...skipped, ...items];
  }
}

async function reconnect(search, signal) {
  for (;;) {
    await pause(retryMilliseconds, signal);
    try {
      return await search.tail(signal);
    } catch (error) {
      if (error instanceof Refusal && error.status < 500) {
        throw error;
      }
    }
  }
}

/** Gives the reason why the stream has ended. */
async function drain(response, inbox) {
  try {
    for await (const event of eventsOf(response)) {
      if (event.name === "error") {
        return parseJson(event.data).message;
      }
      inbox.add(event);
    }
  } catch {
    return "the connection was lost";
  }
  return "the node closed it";
}

async function receive(search, firstResponse, inbox, signal) {
  for (let response = firstResponse; ; response = await reconnect(search, signal)) {
    inbox.isConnected = true;
    const reason = await drain(response, inbox);
    inbox.isConnected = false;
    inbox.add({ name: "gap", data: `The tail broke off here (${reason}), so lines may be missing.` });
  }
}

async function draw(list, listed, inbox, signal) {
  for (;;) {
    if (inbox.size > 0 && !list.isBeingRead) {
      const items = inbox.take().filter((item) => typeof item === "string" || !listed.delete(keyOf(item)));
      list.prepend(items, mostRows + 1);
    }
    const held = inbox.size > 0 && `Paused while you read: ${counted(inbox.size, "new line")}`;
    say(inbox.isConnected ? held || "Following new lines" : "Reconnecting…");
    await pause(drawMilliseconds, signal);
  }
}

/** Loads the list and adds to it, until the signal aborts. The tail opens first, so that no line falls in between. */
export async function follow(list, signal) {
  const response = await list.search.tail(signal);
  const listed = new Set((await list.load(signal)).map(keyOf));
  const inbox = new Inbox();
  await Promise.all([receive(list.search, response, inbox, signal), draw(list, listed, inbox, signal)]);
}
