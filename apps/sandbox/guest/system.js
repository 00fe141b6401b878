// The System Bees. Store steps are answered by the host; the others leave an effect for after the commit.

import { admit } from "./honey.js";
import { ask } from "./native.js";
import { Failure } from "./tasks.js";
import { asText } from "./templates.js";

const MAX_MESSAGE = 1000;

const words = (value) => asText(value).slice(0, MAX_MESSAGE);

function recipients(to) {
  const list = Array.isArray(to) ? to : [to];
  if (!list.every((item) => typeof item === "string")) throw Failure.fault("invalid", "“to” must be text or a list.");
  return to;
}

/** Each takes the step's input and the segment that is running it, and returns the step's result. */
export const SYSTEM_BEES = {
  "hive.send"({ to, honey }, segment) {
    const type = honey?.type;
    if (typeof type !== "string" || type.startsWith("__")) throw Failure.fault("invalid", `${type} cannot be sent.`);
    // Honey sent "here" is trusted, so a person must not be able to name it as a recipient.
    if (to === "here" && segment.step.toPeople) throw Failure.fault("invalid", "“here” must be written out in “to”.");
    const checked = { type, payload: admit(type, honey.payload ?? {}) };
    segment.effects.push({ kind: "send", to: recipients(to), honey: checked });
    return {};
  },
  notify({ to, message }, segment) {
    segment.effects.push({ kind: "notify", to: recipients(to), message: words(message) });
    return {};
  },
  "dance.fail"({ code, message }) {
    throw new Failure(words(code ?? "refused"), words(message));
  },
  "page.set"(fields, segment) {
    segment.setPage(fields);
    return {};
  },
  "page.notice"({ message }, segment) {
    segment.effects.push({ kind: "notice", message: words(message) });
    return {};
  },
};

/** The host applies the access rules and writes; the records that it wrote are then checked here. */
export function runStoreStep(step, input, segment) {
  const path = segment.frames.map((frame) => [frame.dance, frame.step]);
  const { error, result, written } = ask({ op: "store", path, input });
  if (error) throw new Failure(error.code, error.message, error.detail);
  if (written) {
    segment.effects.push({ kind: "write" });
    for (const record of written) admit(step.recordType, record);
  }
  return result;
}
