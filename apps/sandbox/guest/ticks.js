// When a game's next tick falls. Ticks are evenly spaced, so the same moves give the same game at any frame rate.

import { fill } from "./templates.js";

/** A page that has fallen further behind than this was paused, and goes on from where it stood. */
const MOST_LATE_MS = 100;

/** @returns the ms between ticks as the page state stands, or 0 while nothing ticks */
export function tickLength(app, page) {
  const { tick } = app.permissions?.games ?? {};
  if (!tick?.while.every(([field, value]) => (fill(field, { page }) ?? null) === value)) return 0;
  const [kind, path] = tick.every;
  const every = fill(kind === "path" ? [kind, path, true] : tick.every, { page });
  return every > 0 ? Math.max(Math.round(every), tick.shortest) : 0;
}

/** When the tick after the one due at `due` falls. */
export const nextTick = (due, length, now) => (now - due > MOST_LATE_MS ? now : due) + length;
