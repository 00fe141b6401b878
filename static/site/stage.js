// Replays a run's journal. It only chooses the place: live.js fetches what the server draws for it.

const STEP_MS = 900;

const [root, stage, player, place, count, play, present] = "live stage player place count play present"
  .split(" ")
  .map((id) => document.getElementById(id));

let playing;

function tellPlace() {
  place.max = stage.dataset.length;
  if (present.disabled) place.value = place.max;
  count.textContent = `${place.value} / ${place.max}`;
}

/** @param {number} [at] Left out, the page follows the run again. */
function go(at) {
  present.disabled = at === undefined;
  if (!present.disabled) place.value = at;
  tellPlace();
  const query = present.disabled ? "" : `?at=${place.value}`;
  root.dataset.from = root.dataset.from.split("?")[0] + query;
  root.dispatchEvent(new Event("behind"));
}

/** Not at every move of the slider, because Safari limits how often the address may change. */
function keepPlace() {
  history.replaceState(null, "", location.pathname + new URL(root.dataset.from, location.href).search);
}

function pause() {
  playing = clearInterval(playing);
  play.ariaPressed = "false";
}

function advance() {
  if (place.value === place.max) {
    pause();
    go();
  } else go(place.valueAsNumber + 1);
  keepPlace();
}

player.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  if (button === play && !playing) {
    go(place.value === place.max ? 1 : place.valueAsNumber + 1);
    playing = setInterval(advance, STEP_MS);
    play.ariaPressed = "true";
  } else pause();
  if (button === present) go();
  if (button.dataset.step) go(place.valueAsNumber + Number(button.dataset.step));
  keepPlace();
});
place.addEventListener("input", () => {
  pause();
  go(place.valueAsNumber);
});
place.addEventListener("change", keepPlace);
new MutationObserver(tellPlace).observe(stage, { attributeFilter: ["data-length"] });
