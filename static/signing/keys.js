// Hybrid keys, as apps/signing/keys.py defines them. Ed25519 is the browser's own.

import { ml_dsa65 } from "@noble/post-quantum/ml-dsa.js";
import { canonical, fromText, hashOf, joined, toText, utf8 } from "./encoding.js";

const SCHEME = "waggle-ed25519-mldsa65-1";
// Web Crypto takes a private key only in a wrapping. This is all of PKCS #8's but the seed (RFC 8410).
const PKCS8 = [0x30, 0x2e, 2, 1, 0, 0x30, 5, 6, 3, 0x2b, 0x65, 0x70, 4, 0x22, 4, 0x20];

/**
 * @typedef {object} Key
 * @property {string} id
 * @property {string} publicKey
 * @property {(purpose: string, facts: object) => Promise<string>} sign For the site that this page is on.
 */

/** @param {Uint8Array} seed @returns {Promise<Key>} */
export async function keyFrom(seed) {
  const root = await crypto.subtle.importKey("raw", seed, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const seedOf = async (half) => new Uint8Array(await crypto.subtle.sign("HMAC", root, utf8(`${SCHEME} ${half}`)));
  const classical = await crypto.subtle.importKey("pkcs8", joined(PKCS8, await seedOf("ed25519")), "Ed25519", true, [
    "sign",
  ]);
  const lattice = ml_dsa65.keygen(await seedOf("ml-dsa-65"));
  const raw = joined(fromText((await crypto.subtle.exportKey("jwk", classical)).x), lattice.publicKey);
  const id = await hashOf(joined(utf8(`${SCHEME}\0`), raw));
  return {
    id,
    publicKey: toText(raw),
    async sign(purpose, facts) {
      const message = utf8(`${SCHEME}\0${canonical({ key: id, site: location.host, purpose, facts })}`);
      const inner = ml_dsa65.sign(message, lattice.secretKey, { context: utf8(SCHEME) });
      return toText(joined(await crypto.subtle.sign("Ed25519", classical, joined(message, inner)), inner));
    },
  };
}
