// Forms that have been sent and not yet answered. A form clears when its Dance succeeds, but a quick typist is already
// on the next entry by then. So the first new keystroke moves the sent text out of the way, and a refusal brings it back.

import { current, drawnValue, fieldsIn, reset } from "./fields.js";

/** @type {Map<string, {content: string, sent: Map<Element, string>, moved: Map<Element, string>}>} by ticket */
const underWay = new Map();
let count = 0;

const holds = (field, value) => JSON.stringify(current(field)) === value;

/** @returns a ticket, or nothing if this is only a second press on what is already under way */
export function begin(form, content) {
  if ([...underWay.values()].some((each) => each.content === content && !each.moved.size)) return undefined;
  const sent = new Map(fieldsIn(form).map((field) => [field, JSON.stringify(current(field))]));
  count += 1;
  underWay.set(String(count), { content, sent, moved: new Map() });
  return String(count);
}

/** Call it just before text goes into a field. */
export function makeWay(field) {
  for (const { sent, moved } of underWay.values()) {
    if (!holds(field, sent.get(field)) || drawnValue(field) !== "") continue;
    // Text that they have selected is being replaced on purpose.
    moved.set(field, field.selectionStart === field.selectionEnd ? field.value : "");
    sent.delete(field);
    field.value = "";
  }
}

export function succeed(ticket) {
  const { sent = [] } = underWay.get(ticket) ?? {};
  reset([...sent].filter(([field, value]) => holds(field, value)).map(([field]) => field));
  underWay.delete(ticket);
}

/** Everything has been answered, so what has not succeeded was refused. */
export function refuseTheRest() {
  for (const { moved } of [...underWay.values()].reverse()) {
    for (const [field, text] of moved) field.value = text + field.value;
  }
  underWay.clear();
}
