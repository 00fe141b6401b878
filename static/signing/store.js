// The seeds that this browser keeps, by key id. Several accounts may share it, so a page says which ids are its person's.

/** @typedef {{id: string, seed: Uint8Array}} Kept */

const settled = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = resolve;
    request.onerror = request.onabort = () => reject(request.error);
  });

/** @param {IDBTransactionMode} mode @param {(store: IDBObjectStore) => IDBRequest} ask */
async function inStore(mode, ask) {
  const opening = indexedDB.open("waggle-keys");
  opening.onupgradeneeded = () => opening.result.createObjectStore("seeds", { keyPath: "id" });
  await settled(opening);
  try {
    const transaction = opening.result.transaction("seeds", mode, { durability: "strict" });
    const request = ask(transaction.objectStore("seeds"));
    await settled(transaction);
    return request.result;
  } finally {
    opening.result.close();
  }
}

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
