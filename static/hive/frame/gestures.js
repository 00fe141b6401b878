// Page-wide keys, the pointer and swipes. Only a screen with the permission "games" can ask for them.
// apps/gate/gestures.py follows the same rules for examples.

import { isPageKey, keyName } from "../../guest/allowed.js";
import { holderOf, nodes } from "./render.js";

const SWIPE_PIXELS = 24;
const TYPED_IN = "textarea, select, input:not([type=checkbox], [type=submit], [type=reset], [type=button])";

/** @param {(event: object) => void} act */
export function followKeys(root, act) {
  const down = new Set();
  let byKeyboard = false;

  const actionFor = (name) => {
    const holder = [...root.querySelectorAll("*")].find(
      (each) => nodes.get(each)?.on?.[name] && each.checkVisibility(),
    );
    return holder && nodes.get(holder).on[name];
  };

  /** @returns whether the page takes the key */
  function press(key) {
    const [action, release] = [actionFor(`onPageKey:${key}`), actionFor(`onPageKeyUp:${key}`)];
    // A key that is held repeats, unless the screen waits for it to come up.
    if (action && !(release && down.has(key))) act({ action, fields: [] });
    if (action || release) down.add(key);
    return Boolean(action || release);
  }

  function lift(key) {
    const action = down.delete(key) && actionFor(`onPageKeyUp:${key}`);
    if (action) act({ action, fields: [] });
  }

  addEventListener("keydown", (event) => {
    const key = keyName(event.key ?? "");
    byKeyboard ||= key === "Tab";
    if (event.defaultPrevented || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    // Whoever reaches a button by Tab must be able to press it.
    const isPress = byKeyboard && ["Space", "Enter"].includes(key) && event.target.closest("button, a, summary, input");
    if (!isPress && !event.target.closest(TYPED_IN) && press(key)) event.preventDefault();
  });
  addEventListener("keyup", (event) => {
    const key = keyName(event.key ?? "");
    if (down.has(key)) event.preventDefault();
    lift(key);
  });
  addEventListener("blur", () => [...down].forEach(lift));
  addEventListener("pointerdown", () => {
    byKeyboard = false;
  });
  // The page around the frame passes on a key that was pressed while nothing had the focus.
  addEventListener("message", ({ source, data }) => {
    if (source === parent && data.type === "key" && isPageKey(keyName(data.key)) && press(keyName(data.key))) focus();
  });
}

export function followPointer(root, act) {
  /** Where the pointer went down. It keeps the pointer until that comes up, wherever it goes. */
  let pressed;
  let swipe;
  let move;

  function report(name, { target, clientX, clientY }) {
    const holder = holderOf(pressed?.isConnected ? pressed : target, name);
    if (!holder) return;
    const { left, top, width, height } = holder.getBoundingClientRect();
    const shares = { x: (clientX - left) / width, y: (clientY - top) / height };
    const field = ([axis, share]) => ({
      name: axis,
      type: "number",
      value: Math.min(1, Math.max(0, share)).toFixed(4),
    });
    act({ action: nodes.get(holder).on[name], fields: Object.entries(shares).map(field), typing: true });
  }

  function reportMove() {
    if (move) report("onPointerMove", move);
    move = undefined;
  }

  /** One touch may turn several times. */
  function followSwipe({ clientX, clientY }) {
    const [across, down] = [clientX - swipe.clientX, clientY - swipe.clientY];
    if (Math.hypot(across, down) < SWIPE_PIXELS) return;
    const way = Math.abs(across) > Math.abs(down) ? (across > 0 ? "right" : "left") : down > 0 ? "down" : "up";
    const holder = way !== swipe.way && holderOf(pressed, `onSwipe:${way}`);
    if (holder) act({ action: nodes.get(holder).on[`onSwipe:${way}`], fields: [] });
    swipe = { clientX, clientY, way };
  }

  function end(event) {
    if (!event.isPrimary || !pressed) return;
    reportMove();
    report("onPointerUp", event.type === "pointercancel" ? { ...swipe, target: pressed } : event);
    pressed = swipe = undefined;
  }

  root.addEventListener("pointerdown", (event) => {
    if (!event.isPrimary || event.button) return;
    reportMove();
    pressed = event.target.closest("[data-gestures]");
    swipe = pressed && { clientX: event.clientX, clientY: event.clientY };
    // A touch is tied to the piece that it began on, which the next frame may remove.
    if (pressed && event.pointerType !== "mouse" && !event.target.closest("button, a")) {
      pressed.setPointerCapture(event.pointerId);
    }
    report("onPointerDown", event);
  });
  addEventListener("pointermove", (event) => {
    if (!event.isPrimary || !(pressed || event.target.closest?.("[data-gestures]"))) return;
    if (swipe) followSwipe(event);
    if (!move) requestAnimationFrame(reportMove);
    move = { target: event.target, clientX: event.clientX, clientY: event.clientY };
  });
  addEventListener("pointerup", end);
  addEventListener("pointercancel", end);
}
