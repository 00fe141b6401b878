// Fills the templates that Python parsed (formats/templates.py describes the nodes).

import { Failure } from "./tasks.js";
import { english } from "./words.js";

// Every step fills templates, and in QuickJS iterators and array destructuring cost more than the work itself.
function read(path, optional, scope) {
  let value = scope;
  for (let index = 0; index < path.length; index++) {
    const held = typeof value === "object" && value !== null && Object.hasOwn(value, path[index]);
    value = held ? value[path[index]] : undefined;
  }
  if (value === undefined && !optional) {
    throw Failure.fault("no_value", english("%(placeholder)s has no value.", { placeholder: `\${${path.join(".")}}` }));
  }
  return value;
}

export const asText = (value) => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));

/** @returns the value, or undefined for an optional placeholder that has none */
export function fill(node, scope) {
  switch (node[0]) {
    case "value":
      return node[1];
    case "path":
      return read(node[1], node[2], scope);
    case "text":
      return node[1].map((part) => asText(fill(part, scope))).join("");
    case "list":
      return node[1].map((item) => fill(item, scope)).filter((value) => value !== undefined);
    default: {
      let filled = {};
      for (let index = 0; index < node[1].length; index++) {
        const key = node[1][index][0];
        const value = fill(node[1][index][1], scope);
        if (value === undefined) continue;
        // Assigning a name that objects inherit, such as __proto__, would not make it a field.
        if (key in filled) filled = { ...filled, [key]: value };
        else filled[key] = value;
      }
      return filled;
    }
  }
}
