// Many small tasks in one request, for the gate. Each has its own clock and random numbers, wherever it stands.

import { attempt, relive, spent } from "./tasks.js";

const MOST_INSTRUCTIONS = 50e6;

/**
 * Runs items in turn, and may stop early. An item that passes a limit counts only if it is the first, because what
 * earlier ones left in memory is no fault of its own. The host sends the rest again.
 * @param {{now: number, seed?: number, budget?: number}[]} items
 * @param {(item: object) => object} work gives the fields of the item's result
 */
export function batch(items, work) {
  const results = [];
  for (const item of items) {
    const before = spent;
    const { value, error } = attempt(
      () => relive({ now: item.now, state: item.seed ?? 0 }, () => work(item)),
      item.budget,
    );
    const result = value ?? { error };
    result.cost = spent - before;
    if (error?.code === "limit" && error.detail !== undefined) result.stopped = true;
    if (!result.stopped || !results.length) results.push(result);
    if (result.stopped || spent > MOST_INSTRUCTIONS) break;
  }
  return { results };
}
