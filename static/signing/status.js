/**
 * Shows one of the sentences in a form's data attributes.
 * @param {HTMLFormElement} form
 * @param {string} name `busy` also holds the button down until the next.
 */
export function tell(form, name) {
  const line = form.querySelector("[role=status]");
  line.textContent = form.dataset[name];
  line.className = { busy: "muted", done: "note success" }[name] ?? "note error";
  form.querySelector("button").disabled = name === "busy";
}
