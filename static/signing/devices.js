// Marks this browser in the list of devices, and backs up its key.

import { offerBackup } from "./backing.js";
import { find, forget } from "./store.js";

const idsIn = (name) => Array.from(document.querySelectorAll(`[data-${name}]`), (row) => row.dataset[name]);
const kept = await find(idsIn("key")).catch(() => undefined);

if (kept) {
  offerBackup(kept);
  document.querySelector(`[data-key="${kept.id}"] .badge`).hidden = false;
  document.getElementById("add-browser").hidden = true;
}
await Promise.allSettled(idsIn("revoked").map(forget));
