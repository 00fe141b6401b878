// Signs an answer as it is handed in, if this browser keeps one of its person's keys. Whatever fails, the form is sent.

import { textHash } from "./encoding.js";
import { ownKey } from "./own.js";

const PATIENCE_MS = 5000;

/** @type {Promise<import("./keys.js").Key | undefined> | undefined} */
let key;
let isSigning = false;

async function prepare() {
  const place = document.getElementById("signing");
  if (!place || !isSecureContext) return;
  key ??= ownKey((document.getElementById("device") ?? place).dataset);
  try {
    place.querySelector(`[data-when=${(await key) ? "signing" : "keyless"}]`)?.removeAttribute("hidden");
  } catch {
    // The person is told once the answer is in.
  }
}

async function signatureFor({ elements }) {
  const found = await key;
  if (!found) return "";
  const facts = {
    project: document.getElementById("signing").dataset.project,
    card: await textHash(document.getElementById("card").value),
    text: await textHash(elements.answer.value),
    model: elements.model.value.trim(),
  };
  return `${found.id}.${await found.sign("answer", facts)}`;
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.id !== "reply" || !key) return;
  event.preventDefault();
  if (isSigning) return;
  isSigning = true;
  const late = new Promise((_resolve, reject) => setTimeout(reject, PATIENCE_MS));
  // The site takes the answer unsigned, and says so, when this is no signature.
  form.elements.signature.value = await Promise.race([signatureFor(form), late]).catch(() => "failed");
  isSigning = false;
  form.submit();
});

document.addEventListener("htmx:afterSettle", ({ target }) => target.id === "work" && prepare());
prepare();
