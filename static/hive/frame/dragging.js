// Dragging one element onto another. It follows the pointer, because the browser's own dragging ignores most touch.

import { holderOf, nodes } from "./render.js";

const LEAST_PIXELS = 6;
const EDGE_PIXELS = 40;
const SCROLL_PIXELS = 10;

class Drag {
  constructor(source, from) {
    this.source = source;
    this.from = from;
    this.carried = JSON.parse(source.dataset.drag);
  }

  move(to) {
    this.to = to;
    const [across, down] = [to.clientX - this.from.clientX, to.clientY - this.from.clientY];
    if (!this.ghost && Math.hypot(across, down) < LEAST_PIXELS) return;
    if (!this.ghost) this.lift();
    this.ghost.style.translate = `${across}px ${down}px`;
    this.aim();
  }

  lift() {
    const { left, top, width } = this.source.getBoundingClientRect();
    this.ghost = Object.assign(document.createElement("div"), { id: "ghost", inert: true });
    this.ghost.style.cssText = `left:${left}px;top:${top}px;width:${width}px`;
    this.ghost.append(this.source.cloneNode(true));
    document.body.append(this.ghost);
    this.source.toggleAttribute("data-lifted", true);
    this.scroller = setInterval(() => this.scroll(), 16);
  }

  scroll() {
    const way = (this.to.clientY > innerHeight - EDGE_PIXELS) - (this.to.clientY < EDGE_PIXELS);
    if (!way) return;
    scrollBy(0, way * SCROLL_PIXELS);
    this.aim();
  }

  aim() {
    const under = document.elementFromPoint(this.to.clientX, this.to.clientY);
    const target = this.source.contains(under) ? undefined : holderOf(under, "onDrop");
    if (target === this.target) return;
    this.target?.removeAttribute("data-over");
    this.target = target;
    target?.toggleAttribute("data-over", true);
  }

  end() {
    clearInterval(this.scroller);
    this.ghost?.remove();
    this.source.removeAttribute("data-lifted");
    this.target?.removeAttribute("data-over");
  }
}

/** @param {(event: object) => void} act */
export function followDrags(root, act) {
  let drag;
  let dragged = false;

  function stop() {
    dragged ||= Boolean(drag?.ghost);
    drag?.end();
    drag = undefined;
  }

  root.addEventListener("pointerdown", (event) => {
    if (!event.isPrimary || event.button) return;
    stop();
    dragged = false;
    const source = event.target.closest("[data-drag]");
    if (source && !event.target.closest("input, select, textarea")) drag = new Drag(source, event);
  });
  addEventListener("pointermove", (event) => event.isPrimary && drag?.move(event));
  addEventListener("pointerup", ({ isPrimary }) => {
    if (!isPrimary) return;
    const action = drag?.target && nodes.get(drag.target).on?.onDrop;
    if (action) act({ action, fields: [], carried: drag.carried });
    stop();
  });
  addEventListener("pointercancel", stop);
  addEventListener("keydown", ({ key }) => key === "Escape" && stop());
  root.addEventListener("dragstart", (event) => drag && event.preventDefault());
  // Letting go is no press on whatever is under the pointer.
  const swallow = (event) => {
    if (!dragged || !event.detail) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  root.addEventListener("click", swallow, true);
}
