// An app's language packs, and the `t` that its Bees are given.

const FALLBACK = "en-us";

let packs = [];

export function usePacks(byTag) {
  packs = Object.entries(byTag).map(([tag, pack]) => [tag.toLowerCase(), pack]);
}

const primary = (tag) => tag.split("-")[0];

/** The pack of the first of a person's languages that the app has, exactly or in another region. */
function packFor(languages = []) {
  for (const wanted of languages.map((tag) => tag.toLowerCase())) {
    const found = packs.find(([tag]) => tag === wanted) ?? packs.find(([tag]) => primary(tag) === primary(wanted));
    if (found) return found[1];
  }
  return undefined;
}

/** A key is written out with its dots, or as a path through groups. */
function lookUp(pack, key) {
  const step = (held, name) => (Object(held) === held && Object.hasOwn(held, name) ? held[name] : undefined);
  const text = step(pack, key) ?? key.split(".").reduce(step, pack);
  return typeof text === "string" ? text : undefined;
}

export const translator = (languages) => (key, values) => {
  const name = String(key);
  const text = lookUp(packFor(languages), name) ?? lookUp(packs.find(([tag]) => tag === FALLBACK)?.[1], name) ?? name;
  return text.replace(/\{\{\s*([\w.-]+)\s*\}\}/g, (whole, place) =>
    Object.hasOwn(values ?? {}, place) ? values[place] : whole,
  );
};
