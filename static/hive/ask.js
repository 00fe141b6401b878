// The owner's "Ask for a change". It posts without leaving the app, so a refusal costs neither their words nor their place.

import "../site/site.js";

const byId = (id) => document.getElementById(id);
const form = byId("ask-form");

function show({ error = "", done = false }) {
  byId("ask-error").textContent = error;
  byId("ask-error").hidden = !error;
  form.hidden = done;
  byId("ask-done").hidden = !done;
}

/** @returns {Promise<{error?: string, done?: boolean}>} */
async function post() {
  const response = await fetch(form.action, { method: "POST", body: new URLSearchParams(new FormData(form)) });
  if (response.status === 403 || new URL(response.url).pathname === form.dataset.signIn) {
    return { error: gettext("You have been signed out. Reload the page and sign in: your words will still be here.") };
  }
  if (response.ok && response.redirected) {
    byId("ask-next").href = response.url;
    return { done: true };
  }
  const refusal = new DOMParser().parseFromString(await response.text(), "text/html").querySelector(".note.error");
  if (!refusal) throw new Error(`${form.action} answered ${response.status}`);
  return { error: refusal.textContent };
}

byId("ask-open").addEventListener("click", () => {
  show({});
  byId("ask").showModal();
});

form.addEventListener("submit", async (event) => {
  if (event.submitter?.formMethod === "dialog") return;
  event.preventDefault();
  byId("ask-send").disabled = true;
  const outcome = await post().catch(() => ({
    error: gettext("That did not reach Waggle. Your words are still here: try again in a moment."),
  }));
  byId("ask-send").disabled = false;
  show(outcome);
  if (outcome.done) {
    // The event makes site.js forget its copy too.
    form.elements.words.value = "";
    form.elements.words.dispatchEvent(new Event("input", { bubbles: true }));
  }
  byId(outcome.done ? "ask-next" : "ask-words").focus();
});
