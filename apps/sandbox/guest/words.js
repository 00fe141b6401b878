// Translation of the messages that people read. The catalogue arrives with the bundle.

let catalogue = {};

export function useCatalogue(words) {
  catalogue = words;
}

/** Translates `message` and fills its `%(name)s` places. */
export function gettext(message, values = {}) {
  return (catalogue[message] ?? message).replace(/%\((\w+)\)s/g, (_, name) => values[name]);
}
