// Paces a game's ticks by the display, plays its tones, and hands it the keys that miss its frame.

import { Speaker } from "./speaker.js";

export default class Games {
  /** @param {import("../devices.js").Port} port */
  constructor({ tab, granted, toFrame }) {
    this.tab = tab;
    this.due = null;
    this.waiting = false;
    const speaker = granted.sounds && new Speaker();
    this.calls = speaker ? { "sound.play": (tune) => speaker.play(tune) } : {};
    addEventListener("keydown", ({ target, key, ctrlKey, metaKey, altKey }) => {
      if (target === document.body && !ctrlKey && !metaKey && !altKey) toFrame({ type: "key", key });
    });
  }

  replied({ tick }) {
    this.due = tick;
    this.awaitFrame();
  }

  /** A hidden page is given no frames, which pauses the game. */
  awaitFrame() {
    if (this.waiting || this.due === null) return;
    this.waiting = true;
    requestAnimationFrame((began) => {
      this.waiting = false;
      // Frames begin evenly, though their callbacks do not run so.
      const at = Math.round(Date.now() - (performance.now() - began));
      const isQueued = this.tab.events.some(({ kind }) => kind === "tick");
      if (this.due !== null && this.due <= at && !isQueued) this.tab.push({ kind: "tick", at });
      this.awaitFrame();
    });
  }
}
