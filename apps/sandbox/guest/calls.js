// The System Bees that need a permission. The server's host answers each at once; a tab's is told after the segment.
// Those that wait get their result as Honey, which only a host can send.

import { writeDownload } from "./downloads.js";
import { admit } from "./honey.js";
import { ask } from "./native.js";
import { Failure } from "./tasks.js";

export const RESULT = "__Result__";

/** @returns the next move */
export function makeCall(stepper, branch, step, given) {
  const { segment, frame } = stepper;
  const taken = admit(`${step.alias} takes`, given);
  const input = step.alias === "file.download" ? writeDownload(taken, segment.world.tab.feeds) : taken;
  const call = step.waits ? segment.newId() : undefined;
  let reply = { result: {} };
  if (segment.world.tab) segment.effects.push({ kind: "call", alias: step.alias, input, call });
  else {
    reply = ask({ op: "call", dance: frame.dance, step: branch.step, via: frame.via, by: branch.by, input, call });
    if (!reply.error) segment.effects.push({ kind: "write" });
  }
  return call && !reply.error
    ? stepper.block(branch, { types: [RESULT], match: { call } })
    : endCall(stepper, branch, reply);
}

export function endCall(stepper, branch, { error, result }) {
  if (error) throw new Failure(error.code, error.message, error.detail);
  const { alias, gives } = stepper.stepOf(branch);
  return stepper.succeed(branch, admit(gives ?? `${alias} gives`, result ?? {}), gives);
}
