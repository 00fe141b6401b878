// Keeps the count of waiting decisions fresh and, if the person has asked, tells them of a new one.

const PAUSE_MS = 15_000;
const badge = document.getElementById("waiting");
const offer = document.getElementById("notify");
const permission = () => globalThis.Notification?.permission;

async function look() {
  if (document.hidden && permission() !== "granted") return;
  const response = await fetch(badge.dataset.from).catch(() => null);
  if (!response?.ok) return;
  const { count, text, latest } = await response.json();
  const isNews = latest > Number(badge.dataset.latest) + 0.001 || count > Number(badge.firstChild.textContent);
  badge.dataset.latest = Math.max(latest, Number(badge.dataset.latest));
  badge.firstChild.textContent = count;
  badge.lastChild.textContent = text;
  badge.hidden = count === 0;
  if (isNews && !document.hasFocus() && permission() === "granted") {
    // The tag makes one notification of those from several tabs.
    new Notification("Waggle", { body: text, tag: "waiting" }).addEventListener("click", () => {
      window.focus();
      location.assign(badge.closest("a").href);
    });
  }
}

if (badge) {
  setInterval(look, PAUSE_MS);
  document.addEventListener("visibilitychange", look);
}

if (offer && permission() === "default") {
  offer.hidden = false;
  offer.querySelector("button").addEventListener("click", async () => {
    offer.hidden = (await Notification.requestPermission()) !== "default";
  });
}
