// Names the cell under a pointer or a finger, and lets a dashboard fill the screen.

const root = document.getElementById("live");

root.addEventListener("pointerover", ({ target }) => {
  const caption = document.getElementById("pointed");
  if (caption) caption.textContent = target.closest(".comb .cell")?.querySelector("title").textContent ?? "";
});

document.documentElement.classList.toggle("can-fill", Boolean(document.fullscreenEnabled));
root.addEventListener("click", ({ target }) => {
  if (!target.closest("[data-fill]")) return;
  if (document.fullscreenElement) document.exitFullscreen();
  else root.requestFullscreen();
});
