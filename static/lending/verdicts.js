// A guard's verdicts, from sealing to revealing, as apps/api/resources/guards.py describes them.
// Each is on this device's disk before the site hears of it, and stays there until it is revealed.

import { table } from "../signing/database.js";
import { hashOf, utf8 } from "../signing/encoding.js";
import { call, device, Refused } from "./api.js";

/**
 * @typedef {object} Sealed
 * @property {string} id The seat's token.
 * @property {string} person Several may share this browser.
 * @property {{commitment: string, signature: string} | null} commit Until the site has it.
 * @property {{seat: string, salt: string, case: string}} reveal
 */

// Five of the longest cases fit in one request.
const MOST_AT_ONCE = 5;

const inStore = table("waggle-verdicts", "sealed");
const keep = (sealed) => inStore("readwrite", (store) => store.put(sealed));
const forget = (id) => inStore("readwrite", (store) => store.delete(id));
const addressOf = (token) => device.seat.replace("TOKEN", token);

/** The site does not know this browser's key, or knows itself by another address. */
export class Unsigned extends Error {}

/** @returns {Promise<Sealed[]>} */
export async function unrevealed() {
  return (await inStore("readonly", (store) => store.getAll())).filter(({ person }) => person === device.person);
}

/** It fails if this browser could not keep a verdict. */
export async function tryStoring() {
  await keep({ id: "" });
  await forget("");
}

export const giveBack = (token) => call("DELETE", addressOf(token));

/** @param {import("../signing/keys.js").Key} key @param {{case: object} | null} failure */
export async function seal(key, { token, project }, failure, longestCase) {
  const found = failure ? JSON.stringify(failure.case) : "";
  const said = found.length > longestCase ? "null" : found;
  const salt = (await hashOf(crypto.getRandomValues(new Uint8Array(32)))).slice(0, 32);
  const commitment = await hashOf(utf8(`waggle verdict 1\n${token}\n${salt}\n${said && (await hashOf(utf8(said)))}`));
  const signature = `${key.id}.${await key.sign("verdict", { project, seat: token, commitment })}`;
  const reveal = { seat: token, salt, case: said };
  await inStore("readwrite", (store) =>
    store.add({ id: token, person: device.person, commit: { commitment, signature }, reveal }),
  );
}

/** @param {Sealed} sealed */
async function commit(sealed) {
  try {
    await call("PUT", addressOf(sealed.id), sealed.commit);
    await keep({ ...sealed, commit: null });
  } catch (error) {
    if (!(error instanceof Refused) || ![400, 404, 409].includes(error.status)) throw error;
    if (error.status === 400) await giveBack(sealed.id);
    await forget(sealed.id);
    if (error.status === 400) throw new Unsigned();
  }
}

export async function commitAll() {
  for (const sealed of await unrevealed()) if (sealed.commit) await commit(sealed);
}

/** @returns {Promise<number | undefined>} The seconds until it is worth trying again, if any is still sealed. */
export async function revealAll() {
  const reveals = (await unrevealed()).filter((each) => !each.commit).map((each) => each.reveal);
  const waits = [];
  while (reveals.length) {
    const { outcomes } = await call("POST", device.reveals, { reveals: reveals.splice(0, MOST_AT_ONCE) });
    for (const outcome of outcomes) {
      if (outcome.code === "sealed") waits.push(outcome.retry_after);
      else await forget(outcome.seat);
    }
  }
  return waits.length ? Math.max(1, Math.min(...waits)) : undefined;
}
