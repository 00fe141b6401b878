import { tell } from "./status.js";

function download(name, text) {
  const href = `data:application/json,${encodeURIComponent(text)}`;
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

/** Shows the page's backup form, and makes it work for this key. @param {import("./store.js").Kept} kept */
export function offerBackup(kept) {
  const form = document.querySelector("#backup form");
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
  document.getElementById("backup").hidden = false;
}
