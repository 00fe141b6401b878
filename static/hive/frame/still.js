// One moment of an example, as apps/gate/filming.py kept it. Nothing in it can be used.

import { put } from "./fields.js";
import { nodes, render } from "./render.js";

const RINGS = { used: "#e0409a", seen: "#1f9d55" };
const MARGIN = 34;
const LEAST_HEIGHT = 300;
// An example's files are only names.
const ANY_PICTURE = `data:image/svg+xml,${encodeURIComponent(
  `<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300"><path fill="#cfe3ee" d="M0 0h400v300H0z"/>
  <circle fill="#f6d27a" cx="300" cy="85" r="34"/><path fill="#86ab93" d="M0 300v-60l120-120 110 115 60-50 110 85v30z"/></svg>`,
)}`;

function choose(field, choices) {
  const chosen = new DataTransfer();
  for (const { name } of choices) chosen.items.add(new File([], name));
  field.files = chosen.files;
}

function ring(element, colour) {
  element.style.setProperty("outline", `3px solid ${colour}`, "important");
  element.style.setProperty("outline-offset", "2px", "important");
}

/** The part of the window that these elements take up. */
function bandOf(elements, margin) {
  const boxes = elements.map((each) => each.getBoundingClientRect()).filter(({ height }) => height);
  if (!boxes.length) return { top: 0, bottom: 0 };
  return {
    top: Math.max(0, Math.min(...boxes.map(({ top }) => top)) - margin),
    bottom: Math.min(innerHeight, Math.max(...boxes.map(({ bottom }) => bottom)) + margin),
  };
}

/** The band, with enough around it to tell where on the screen it is. */
function widened({ top, bottom }, end) {
  const height = Math.max(bottom - top, LEAST_HEIGHT);
  const start = Math.max(0, Math.min((top + bottom - height) / 2, end - height));
  return { top: start, bottom: Math.min(start + height, end) };
}

/** Scrolls only this frame: `scrollIntoView` would move the page around it too. */
function reveal(element) {
  for (let outer = element.parentElement; outer; outer = outer.parentElement) {
    const { right, bottom } = element.getBoundingClientRect();
    const isWindow = outer === document.documentElement;
    const edge = isWindow ? { right: innerWidth, bottom: innerHeight } : outer.getBoundingClientRect();
    const past = (end, limit) => (end > limit ? end - limit + MARGIN : 0);
    outer.scrollBy({ left: past(right, edge.right), top: past(bottom, edge.bottom), behavior: "instant" });
  }
}

/** @param {Function} report is told the part of the window that matters, and where the screen ends */
export function showStill(root, { view, freshNotices, closeUp }, report) {
  document.body.inert = true;
  document.documentElement.style.overflow = "hidden";
  render(root, view);
  const elements = [...root.querySelectorAll("*")];
  for (const element of elements) {
    const { holds, mark } = nodes.get(element);
    if (element.localName === "details") element.open = holds;
    else if (element.type === "file") choose(element, holds ?? []);
    else if (holds !== undefined) put(element, holds);
    if (element.matches("img[data-file]")) element.src = ANY_PICTURE;
    if (mark in RINGS) ring(element, RINGS[mark]);
  }
  const ringed = elements.filter((each) => nodes.get(each).mark in RINGS);
  const marked = ringed.length ? ringed : elements.filter((each) => nodes.get(each).mark);
  const notices = [...document.querySelectorAll("#notices > *")];
  const measure = () => {
    if (marked.length) reveal(marked.at(-1));
    const end = bandOf([root, ...notices], 0).bottom || innerHeight;
    const band = bandOf(freshNotices ? [...marked, ...notices] : marked, MARGIN);
    report({ ...(closeUp && band.bottom ? band : widened(band, end)), end });
  };
  measure();
  addEventListener("resize", measure);
}
