// The credential, and the dialog that asks for it.

import { byId } from "./dom.js";

const storageKey = "millrace.authorization";
const dialog = byId("sign-in");
const form = dialog.querySelector("form");
const signOut = byId("sign-out");
const waiting = [];

/** The value for the `Authorization` header, or null. */
export const authorization = () => sessionStorage.getItem(storageKey);

/** Resolves once there is another credential to try than the one that was refused. */
export async function signIn(refused) {
  if (authorization() !== refused) {
    return;
  }
  if (!dialog.open) {
    form.querySelector(".problem").textContent = refused ? "The node does not accept that credential." : "";
    dialog.showModal();
  }
  await new Promise((resolve) => waiting.push(resolve));
}

const base64 = (text) => btoa(String.fromCharCode(...new TextEncoder().encode(text)));

form.onsubmit = (event) => {
  event.preventDefault();
  const name = form.username.value.trim();
  const secret = form.secret.value;
  // `ApiKey` takes a token both as it is and in Elasticsearch's Base64. A header cannot hold other characters.
  const header = name ? `Basic ${base64(`${name}:${secret}`)}` : `ApiKey ${secret.trim().replace(/[^!-~]/g, "?")}`;
  sessionStorage.setItem(storageKey, header);
  form.secret.value = "";
  signOut.hidden = false;
  for (const resolve of waiting.splice(0)) {
    resolve();
  }
  dialog.close();
};

dialog.onclose = () => {
  if (waiting.length > 0 && !dialog.open) {
    dialog.showModal();
  }
};

signOut.hidden = !authorization();
signOut.onclick = () => {
  sessionStorage.removeItem(storageKey);
  location.reload();
};
