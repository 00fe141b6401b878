import "./waiting.js";

// Buttons with data-copy put the text of the element that it names on the clipboard.

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copy);
  try {
    await navigator.clipboard.writeText(source.value);
  } catch {
    // A page served over plain HTTP to another device has no clipboard API.
    source.closest("details")?.setAttribute("open", "");
    source.select();
    if (!document.execCommand("copy")) return;
  }
  button.dataset.label ??= button.textContent;
  button.textContent = button.dataset.done;
  setTimeout(() => {
    button.textContent = button.dataset.label;
  }, 2500);
});

// Buttons with data-suggest write their own text into the field that it names.
document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-suggest]");
  if (!button) return;
  const field = document.getElementById(button.dataset.suggest);
  field.value = button.textContent.trim();
  field.focus();
});

// A box with data-keep gets its text back after a detour, such as signing in again. The value names what it answers.
function restoreKept() {
  for (const box of document.querySelectorAll("[data-keep]")) {
    const [subject, text] = JSON.parse(sessionStorage.getItem("kept") ?? "[]");
    if (subject === box.dataset.keep) box.value ||= text;
  }
}

document.addEventListener("input", ({ target }) => {
  if (!target.dataset.keep || target.value.length > 1e6) return;
  sessionStorage.setItem("kept", JSON.stringify([target.dataset.keep, target.value]));
});
restoreKept();
