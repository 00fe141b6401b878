// One moment of an example, as apps/gate/filming.py kept it. Nothing in it can be used.

import { put } from "./fields.js";
import { nodes, render } from "./render.js";

const RINGS = { used: "#e0409a", seen: "#1f9d55" };
const MARGIN = 34;

function ring(element, colour) {
  element.style.setProperty("outline", `3px solid ${colour}`, "important");
  element.style.setProperty("outline-offset", "2px", "important");
}

/** The part of the window that these elements take up. */
function bandOf(elements, margin) {
  const boxes = elements.map((each) => each.getBoundingClientRect()).filter(({ height }) => height);
  if (!boxes.length) return { top: 0, bottom: innerHeight };
  return {
    top: Math.max(0, Math.min(...boxes.map(({ top }) => top)) - margin),
    bottom: Math.min(innerHeight, Math.max(...boxes.map(({ bottom }) => bottom)) + margin),
  };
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

/** @param {(band: {top: number, bottom: number}) => void} report is told which part of the window is worth showing */
export function showStill(root, { view, closeUp }, report) {
  document.body.inert = true;
  document.documentElement.style.overflow = "hidden";
  render(root, view);
  const marked = [];
  for (const element of root.querySelectorAll("*")) {
    const { holds, mark } = nodes.get(element);
    if (element.localName === "details") element.open = holds;
    else if (holds !== undefined) put(element, holds);
    if (mark) {
      ring(element, RINGS[mark]);
      marked.push(element);
    }
  }
  const measure = () => {
    if (marked.length) reveal(marked.at(-1));
    const whole = [...root.children, ...marked, ...document.querySelectorAll("#notices > *")];
    report(closeUp ? bandOf(marked, MARGIN) : { ...bandOf(whole, MARGIN / 2), top: 0 });
  };
  measure();
  addEventListener("resize", measure);
}
