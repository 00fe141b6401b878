// Makes a key or restores one, keeps it, and offers its public half to the site.

import { tell } from "./status.js";
import { keep } from "./store.js";

const form = document.getElementById("adding");
form.hidden = !isSecureContext;
document.getElementById("unable").hidden = isSecureContext;

async function chosenSeed() {
  const [file] = form.elements.file.files;
  if (!file) return crypto.getRandomValues(new Uint8Array(32));
  const { restore } = await import("./backups.js");
  return restore(file, form.elements.passphrase.value);
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  tell(form, "busy");
  try {
    const [{ keyFrom }, seed] = await Promise.all([import("./keys.js"), chosenSeed()]);
    const key = await keyFrom(seed);
    form.elements.public_key.value = key.publicKey;
    form.elements.proof.value = await key.sign("registration", {});
    await keep({ id: key.id, seed });
    navigator.storage?.persist?.();
    form.submit();
  } catch (error) {
    tell(form, error.message in form.dataset ? error.message : "failed");
  }
});
