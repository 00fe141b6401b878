// Translation of the messages that people read. The catalogue arrives with the bundle.

let catalogue = {};

export function useCatalogue(words) {
  catalogue = words;
}

/** Fills the `%(name)s` places of a fault's detail. It is kept in English, and translated when an owner reads it. */
export function english(message, values = {}) {
  return message.replace(/%\((\w+)\)s/g, (_, name) => values[name]);
}

/** Translates `message` and fills its places. */
export function gettext(message, values = {}) {
  return english(catalogue[message] ?? message, values);
}
