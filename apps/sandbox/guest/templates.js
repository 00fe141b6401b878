// Fills the templates that Python parsed (formats/templates.py describes the nodes).

import { Failure } from "./tasks.js";

function read([, path, optional], scope) {
  let value = scope;
  for (const key of path) {
    const held = typeof value === "object" && value !== null && Object.hasOwn(value, key);
    value = held ? value[key] : undefined;
  }
  if (value === undefined && !optional) throw Failure.fault("no_value", `\${${path.join(".")}} has no value.`);
  return value;
}

export const asText = (value) => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));

/** @returns the value, or undefined for an optional placeholder that has none */
export function fill(node, scope) {
  switch (node[0]) {
    case "value":
      return node[1];
    case "path":
      return read(node, scope);
    case "text":
      return node[1].map((part) => asText(fill(part, scope))).join("");
    case "list":
      return node[1].map((item) => fill(item, scope)).filter((value) => value !== undefined);
    default: {
      const entries = node[1].map(([key, item]) => [key, fill(item, scope)]);
      return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
    }
  }
}
