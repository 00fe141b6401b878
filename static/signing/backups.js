// A key under a passphrase, as apps/signing/backups.py defines it.

import { scryptAsync } from "@noble/hashes/scrypt.js";
import { canonical, fromText, toText, utf8 } from "./encoding.js";

const FORMAT = "waggle-key-backup-1";
const LARGEST_BYTES = 4096;

/** Its message is `foreign` for a file of another kind, and `locked` for a wrong passphrase. */
class BadBackup extends Error {}

async function cipherKey(passphrase, salt) {
  const raw = await scryptAsync(utf8(passphrase.normalize("NFKC")), salt, { N: 2 ** 16, r: 8, p: 2, dkLen: 32 });
  return crypto.subtle.importKey("raw", raw, "AES-GCM", false, ["encrypt", "decrypt"]);
}

const cipher = (iv, label) => ({ name: "AES-GCM", iv, additionalData: utf8(canonical(label)) });

/** @param {{id: string, seed: Uint8Array}} kept @param {string} passphrase @returns {Promise<string>} */
export async function backUp({ id, seed }, passphrase) {
  const [salt, nonce] = [16, 12].map((size) => crypto.getRandomValues(new Uint8Array(size)));
  const label = { format: FORMAT, key: id, url: location.origin };
  const sealed = new Uint8Array(
    await crypto.subtle.encrypt(cipher(nonce, label), await cipherKey(passphrase, salt), seed),
  );
  return JSON.stringify({ ...label, salt: toText(salt), nonce: toText(nonce), seed: toText(sealed) }, null, 2);
}

async function read(file) {
  try {
    const { format, key, url, salt, nonce, seed } = JSON.parse(await file.slice(0, LARGEST_BYTES).text());
    if (format === FORMAT) return [{ format, key, url }, ...[salt, nonce, seed].map(fromText)];
  } catch {
    // It is named below.
  }
  throw new BadBackup("foreign");
}

/** @param {Blob} file @param {string} passphrase @returns {Promise<Uint8Array>} The seed. */
export async function restore(file, passphrase) {
  const [label, salt, nonce, sealed] = await read(file);
  const key = await cipherKey(passphrase, salt);
  try {
    return new Uint8Array(await crypto.subtle.decrypt(cipher(nonce, label), key, sealed));
  } catch {
    throw new BadBackup("locked");
  }
}
