// A form with data-once is not sent twice by a double tap, which would make two guests of one visitor.

const PAUSE_MS = 5000;
let last = -Infinity;

document.addEventListener("submit", (event) => {
  if (!("once" in event.target.dataset)) return;
  if (event.timeStamp - last < PAUSE_MS) event.preventDefault();
  else last = event.timeStamp;
});

addEventListener("pageshow", () => {
  last = -Infinity;
});
