import { find, forget, keep } from "./store.js";

/** The seed is kept before the site hears of it, so that a lost reply cannot leave a key that nobody holds. */
async function made({ offer, name, csrf }) {
  const { keyFrom } = await import("./keys.js");
  const seed = crypto.getRandomValues(new Uint8Array(32));
  const key = await keyFrom(seed);
  const body = new URLSearchParams({
    csrfmiddlewaretoken: csrf,
    name,
    public_key: key.publicKey,
    proof: await key.sign("registration", {}),
  });
  await keep({ id: key.id, seed });
  navigator.storage?.persist?.();
  const { ok, status } = await fetch(offer, { method: "POST", body });
  if (!ok && status < 500) await forget(key.id);
  return ok ? key : undefined;
}

/**
 * This person's key in this browser, if there is one. A guest who has none is given one.
 * It fails only if there is a key that cannot be used.
 * @param {DOMStringMap} dataset Its `keys` are the person's. For a guest, `offer` is the address that takes a new one.
 * @returns {Promise<import("./keys.js").Key | undefined>}
 */
export async function ownKey(dataset) {
  if (!isSecureContext) return undefined;
  const kept = await find(dataset.keys.split(" ").filter(Boolean)).catch(() => undefined);
  if (kept) return (await import("./keys.js")).keyFrom(kept.seed);
  return dataset.offer ? made(dataset).catch(() => undefined) : undefined;
}
