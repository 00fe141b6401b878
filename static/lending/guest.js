// A guest's page: backs up their key, forgets it, or takes over a guest from the backup of theirs.

import { offerBackup } from "../signing/backing.js";
import { tell } from "../signing/status.js";
import { find, forget, keep } from "../signing/store.js";

const ids = document.getElementById("backup")?.dataset.keys.split(" ").filter(Boolean) ?? [];
const restoring = document.getElementById("restoring");
restoring.hidden = !isSecureContext;

restoring.addEventListener("submit", async (event) => {
  event.preventDefault();
  tell(restoring, "busy");
  try {
    const [{ restore }, { keyFrom }, { postSigned }] = await Promise.all([
      import("../signing/backups.js"),
      import("../signing/keys.js"),
      import("../signing/requests.js"),
    ]);
    const seed = await restore(restoring.elements.file.files[0], restoring.elements.opening.value);
    const key = await keyFrom(seed);
    const response = await postSigned(key, restoring.dataset.url);
    if (!response.ok) return tell(restoring, [401, 409].includes(response.status) ? "refused" : "failed");
    await keep({ id: key.id, seed });
    const form = document.getElementById("code");
    form.elements.code.value = (await response.json()).code;
    form.submit();
  } catch (error) {
    tell(restoring, error.message in restoring.dataset ? error.message : "failed");
  }
});

document.getElementById("leaving")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  await Promise.allSettled(ids.map(forget));
  event.target.submit();
});

const kept = await find(ids).catch(() => undefined);
if (kept) offerBackup(kept);
