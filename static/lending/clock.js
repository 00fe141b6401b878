// Counts a lease down. It goes by the time since the page came, because this device's clock may be wrong.

const ends = new WeakMap();

function tick() {
  const line = document.querySelector("[data-seconds-left]");
  if (!line) return;
  if (!ends.has(line)) ends.set(line, Date.now() + 1000 * line.dataset.secondsLeft);
  const minutes = Math.ceil((ends.get(line) - Date.now()) / 60_000);
  const text = minutes > 0 ? line.dataset.running.replace("{minutes}", minutes) : line.dataset.over;
  if (line.textContent !== text) line.textContent = text;
  for (const each of document.querySelectorAll("[data-while-held]")) each.hidden = minutes <= 0;
  document.querySelector("[data-when-over]").hidden = minutes > 0;
}

tick();
setInterval(tick, 1000);
document.addEventListener("htmx:afterSettle", tick);
