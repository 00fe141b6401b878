const settled = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = resolve;
    request.onerror = request.onabort = () => reject(request.error);
  });

/**
 * An IndexedDB database of one table, whose rows have an `id`. A write has reached the disk when its promise settles.
 * @param {string} database
 * @param {string} name
 * @returns {(mode: IDBTransactionMode, ask: (store: IDBObjectStore) => IDBRequest) => Promise<any>}
 */
export const table = (database, name) => async (mode, ask) => {
  const opening = indexedDB.open(database);
  opening.onupgradeneeded = () => opening.result.createObjectStore(name, { keyPath: "id" });
  await settled(opening);
  try {
    const transaction = opening.result.transaction(name, mode, { durability: "strict" });
    const request = ask(transaction.objectStore(name));
    await settled(transaction);
    return request.result;
  } finally {
    opening.result.close();
  }
};
