// Runs a Bee's properties. The gate loads them into a guest of their own, which never holds the Bee.

import { batch } from "./batch.js";
import { copy, defaultExport, guarded } from "./bees.js";
import { settle } from "./native.js";
import { attempt } from "./tasks.js";

const SHAPE = "Each property needs a description, and either holds(input, outcome) or both vary and relates";

export function listProperties({ module }) {
  return attempt(() =>
    guarded(() => {
      const properties = defaultExport(module);
      if (!Array.isArray(properties)) throw new TypeError("The file must export a list: export default [ … ]");
      return properties.map(({ description, holds, vary, relates }) => {
        const relation = typeof vary === "function" && typeof relates === "function";
        if (typeof description !== "string" || (!relation && typeof holds !== "function")) throw new TypeError(SHAPE);
        return { description, relation, holds: typeof holds === "function" };
      });
    }),
  );
}

/** Each item calls one function of one property. */
export function callProperties({ module, items }) {
  return batch(items, ({ index, method, values }) =>
    guarded(() => {
      const result = settle(defaultExport(module)[index][method](...values));
      return { value: method === "vary" ? copy(result ?? null) : Boolean(result) };
    }),
  );
}

/** Calls the function that a module exports, on a list of what the `others` export, and then on `values`. */
export const callModule = ({ module, others, values }) =>
  attempt(() => guarded(() => copy(settle(defaultExport(module)(others.map(defaultExport), ...values)))));
