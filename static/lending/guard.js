// Lends this browser: takes a seat, runs its job, seals the verdict, and reveals it. Pausing stops only the taking.

import { runJob } from "../guard/jobs.js";
import { ownKey } from "../signing/own.js";
import { call, device, Refused, Unreachable } from "./api.js";
import { show, showSealed, showSwitch, showWait } from "./post.js";
import { commitAll, giveBack, revealAll, seal, tryStoring, Unsigned, unrevealed } from "./verdicts.js";

const ON = "#on";
const BETWEEN_JOBS_S = 1;
const LONGEST_BACK_OFF_S = 60;
const setup = JSON.parse(document.getElementById("setup").textContent);

/** Guarding cannot go on until the person does something. The message names a state of the page. */
class Stop extends Error {}

let isOn = false;
/** Why it is off. */
let stopped = "paused";
let key;
let askAt = 0;
let revealAt = 0;
let misses = 0;
let troubles = 0;
/** Lets another tab guard. Two would be given the same seat. */
let leavePost;
let wake = () => {};

const inSeconds = (seconds) => Date.now() + 1000 * seconds;
/** With jitter, so that the browsers of one room do not all ask together. */
const backOff = (times, least = 0) =>
  Math.max(least, Math.min(2 ** times, LONGEST_BACK_OFF_S)) * (1 + Math.random() / 4);

function turn(on, why = "paused") {
  [isOn, stopped, askAt, misses] = [on, why, 0, 0];
  history.replaceState(null, "", location.pathname + location.search + (on ? ON : ""));
  showSwitch(on);
  showWait(0);
  show(on ? "preparing" : why);
  wake();
}

/** All that a seat will need is tried first, since giving one back costs a strike. */
async function prepare() {
  if (!isSecureContext) throw new Stop("insecure");
  const found = await ownKey(device).catch(() => undefined);
  if (!found) throw new Stop("keyless");
  // The page was written before a new key was made.
  device.keys += ` ${found.id}`;
  const failure = await tryStoring()
    .then(() => runJob(setup.practice, setup.engine))
    .catch((error) => error);
  if (failure !== null) throw new Stop("unable");
  key = found;
}

const takePost = () =>
  new Promise((resolve, reject) => {
    const hold = (lock) => (lock ? new Promise(resolve) : resolve(undefined));
    navigator.locks.request(`waggle-guard-${device.person}`, { ifAvailable: true }, hold).catch(reject);
  });

async function guard(seat) {
  const late = new Promise((_resolve, reject) => setTimeout(reject, 900 * setup.seatSeconds));
  late.catch(() => {});
  try {
    await seal(key, seat, await Promise.race([runJob(seat.job, setup.engine), late]), setup.longestCase);
  } catch {
    // If this is lost too, the seat runs out by itself.
    await giveBack(seat.token).catch(() => {});
    throw new Stop("failed");
  }
}

/** @returns {Promise<number>} The seconds until it should ask again. */
async function ask() {
  if (!key) await prepare();
  if (!isOn) return 0;
  leavePost ??= await takePost();
  if (!leavePost) {
    show("elsewhere");
    return BETWEEN_JOBS_S;
  }
  // Or the seat of a verdict that is stored already would be dealt again.
  await commitAll();
  const { seat, reason } = await call("POST", setup.work, setup.claim);
  if (isOn) show(seat ? "working" : "idle", reason);
  if (!seat) return backOff(++misses, reason.retry_after);
  misses = 0;
  await guard(seat);
  revealAt = 0;
  return BETWEEN_JOBS_S;
}

async function step() {
  if (Date.now() >= revealAt) {
    try {
      showSealed(await unrevealed());
    } catch {
      throw new Stop("unable");
    }
    await commitAll();
    // Even with none left it looks again, for another tab may be closed with some.
    revealAt = inSeconds((await revealAll()) ?? LONGEST_BACK_OFF_S);
    showSealed(await unrevealed());
  }
  if (isOn && Date.now() >= askAt) askAt = inSeconds(await ask());
  else if (troubles) show(isOn ? "idle" : stopped);
  troubles = 0;
}

function stateFor(error) {
  if (error instanceof Stop) return error.message;
  return error instanceof Unsigned ? "unsigned" : error instanceof Refused ? "outside" : "failed";
}

function recover(error) {
  if (error instanceof Unreachable) {
    askAt = revealAt = inSeconds(backOff(++troubles));
    show("offline");
  } else {
    // Other verdicts are still owed, whatever became of this one.
    revealAt = inSeconds(LONGEST_BACK_OFF_S);
    key = undefined;
    turn(false, stateFor(error));
  }
}

document.getElementById("switch").addEventListener("click", () => {
  revealAt = 0;
  turn(!isOn);
});
addEventListener("online", () => {
  if (troubles) askAt = revealAt = 0;
  wake();
});

turn(location.hash === ON);
for (;;) {
  await step().catch(recover);
  if (!isOn) leavePost = leavePost?.();
  showWait(isOn ? askAt : 0);
  const next = Math.min(isOn ? askAt : Infinity, revealAt);
  await new Promise((resolve) => {
    const timer = setTimeout(resolve, Math.max(0, next - Date.now()));
    wake = () => resolve(clearTimeout(timer));
  });
}
