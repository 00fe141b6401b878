// The seeds that this browser keeps, by key id. Several accounts may share it, so a page says which ids are its person's.

import { table } from "./database.js";

/** @typedef {{id: string, seed: Uint8Array}} Kept */

const inStore = table("waggle-keys", "seeds");

/** The first of these that is here. @param {string[]} ids @returns {Promise<Kept | undefined>} */
export async function find(ids) {
  if (!isSecureContext || !ids.length) return undefined;
  const all = await inStore("readonly", (store) => store.getAll());
  return ids.map((id) => all.find((kept) => kept.id === id)).find(Boolean);
}

/** @param {Kept} kept */
export const keep = (kept) => inStore("readwrite", (store) => store.put(kept));

/** @param {string} id */
export const forget = (id) => inStore("readwrite", (store) => store.delete(id));
