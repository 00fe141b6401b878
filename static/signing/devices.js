// Marks this browser in the list of devices, and backs up its key.

import { tell } from "./status.js";
import { find, forget } from "./store.js";

const idsIn = (name) => Array.from(document.querySelectorAll(`[data-${name}]`), (row) => row.dataset[name]);
const kept = await find(idsIn("key")).catch(() => undefined);
const form = document.querySelector("#backup form");

function download(name, text) {
  const href = `data:application/json,${encodeURIComponent(text)}`;
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { passphrase, again } = form.elements;
  if (passphrase.value !== again.value) return tell(form, "different");
  tell(form, "busy");
  try {
    const { backUp } = await import("./backups.js");
    download(`waggle-key-${kept.id.slice(0, 8)}.json`, await backUp(kept, passphrase.value));
    form.reset();
    tell(form, "done");
  } catch {
    tell(form, "failed");
  }
});

if (kept) {
  document.querySelector(`[data-key="${kept.id}"] .badge`).hidden = false;
  document.getElementById("backup").hidden = false;
  document.getElementById("add-browser").hidden = true;
}
await Promise.allSettled(idsIn("revoked").map(forget));
