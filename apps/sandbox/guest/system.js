// The System Bees. Store steps are answered by the host; the others leave an effect for after the commit.

import { admit, check, isType } from "./honey.js";
import { ask } from "./native.js";
import { Failure } from "./tasks.js";
import { asText } from "./templates.js";
import { english } from "./words.js";

const MAX_MESSAGE = 1000;

const words = (value) => asText(value).slice(0, MAX_MESSAGE);

function recipients(to) {
  const list = Array.isArray(to) ? to : [to];
  if (!list.every((item) => typeof item === "string"))
    throw Failure.fault("invalid", english("“to” must be text or a list."));
  return to;
}

/** Each takes the step's input, the segment, the id of the person acting and the step. It returns the result. */
export const SYSTEM_BEES = {
  "hive.send"({ to, honey }, segment, by, step) {
    const type = honey?.type;
    if (typeof type !== "string" || type.startsWith("__"))
      throw Failure.fault("invalid", english("%(type)s cannot be sent.", { type }));
    // Honey sent "here" is trusted, so a person must not be able to name it as a recipient.
    if (to === "here" && step.toPeople) throw Failure.fault("invalid", english("“here” must be written out in “to”."));
    const checked = { type, payload: admit(type, honey.payload ?? {}) };
    segment.effects.push({ kind: "send", to: recipients(to), honey: checked, by });
    return {};
  },
  notify({ to, message }, segment) {
    segment.effects.push({ kind: "notify", to: recipients(to), message: words(message) });
    return {};
  },
  "dance.fail"({ code, message }) {
    throw new Failure(words(code ?? "refused"), words(message));
  },
  "page.set"(fields, segment, by) {
    segment.setPage(fields, by);
    return {};
  },
  "page.notice"({ message }, segment) {
    segment.effects.push({ kind: "notice", message: words(message) });
    return {};
  },
};

/** The host applies the access rules and writes; the records that it wrote are then checked here. */
export function runStoreStep(segment, { dance, via }, branch, step, input) {
  const { error, result, written } = ask({ op: "store", dance, step: branch.step, via, by: branch.by, input });
  if (error) throw new Failure(error.code, error.message, error.detail);
  if (written) {
    segment.effects.push({ kind: "write" });
    for (const record of written) admit(step.recordType, record);
  }
  return result;
}

/**
 * A scenario's mock, in place of whatever the step calls. It is held to the same types, where the app has them.
 * @returns the result and its type
 */
export function standIn({ dance }, branch, step, input) {
  if (isType(step.input)) check(step.input, input);
  const { resultHoney, errorHoney } = ask({ op: "mock", dance, step: branch.step });
  if (errorHoney) {
    const { code = "failed", message = asText(errorHoney.payload) } = errorHoney.payload;
    throw Object.assign(new Failure(words(code), words(message)), { honey: errorHoney });
  }
  const { type, payload } = resultHoney;
  if (step.output && type !== step.output)
    throw Failure.fault("invalid", english("The mock gives %(type)s, not %(output)s.", { type, output: step.output }));
  return [isType(type) ? admit(type, payload) : payload, type];
}
