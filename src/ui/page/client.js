// Requests to the node that served the page.

import { authorization, signIn } from "./sign_in.js";

export const nodeUrl = new URL("../../", import.meta.url);

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** A number that JavaScript would spell otherwise, such as a 64-bit id. It is shown and sent back as it came. */
export class Digits {
  constructor(text) {
    this.text = text;
  }
  toString() {
    return this.text;
  }
  valueOf() {
    return Number(this.text);
  }
  toJSON() {
    return JSON.rawJSON(this.text);
  }
}

export function parseJson(text) {
  return JSON.parse(text, (_, value, context) =>
    typeof value === "number" && context && context.source !== String(value) ? new Digits(context.source) : value,
  );
}

async function refusalOf(response) {
  const body = await response.json().catch(() => ({}));
  return new Refusal(response.status, body.message ?? body.error?.reason ?? `the node answered ${response.status}`);
}

/** Takes a path under `/api/v1`. Asks the user for a credential for as long as the node wants one. */
export async function send(path, { parameters = {}, body, signal } = {}) {
  const url = new URL(`api/v1/${path}`, nodeUrl);
  url.search = new URLSearchParams(parameters);
  for (;;) {
    const sent = authorization();
    const response = await fetch(url, {
      method: body ? "POST" : "GET",
      headers: { "Content-Type": "application/json", ...(sent && { Authorization: sent }) },
      body: JSON.stringify(body),
      cache: "no-store",
      signal,
    }).catch((cause) => {
      throw new Error("the node cannot be reached", { cause });
    });
    if (response.ok) {
      return response;
    }
    if (response.status !== 401) {
      throw await refusalOf(response);
    }
    await signIn(sent);
  }
}

export async function ask(path, options) {
  const text = await (await send(path, options)).text();
  options?.signal?.throwIfAborted();
  return parseJson(text);
}

/** The name and data of each server-sent event. An EventSource could not send a credential. */
export async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const events = (unfinished + piece.value).split("\n\n");
    unfinished = events.pop();
    for (const event of events) {
      const [, name, data] = /^event: (\w+)\ndata: (.*)$/s.exec(event) ?? [];
      if (name) {
        yield { name, data };
      }
    }
  }
}
