// What fields hold. Typed text belongs to the person, until the screen states a new value or the form clears.

import { nodes } from "./render.js";

const FIELDS = "input, select, textarea";
const BUTTON_TYPES = ["submit", "reset", "button"];

/** What the screen last said that each field holds. */
const stated = new WeakMap();

const isTicked = ({ type }) => type === "checkbox" || type === "radio";

// A field named "elements" would hide the form's own list.
export const fieldsIn = (scope) =>
  [...Element.prototype.querySelectorAll.call(scope, FIELDS)].filter(({ type }) => !BUTTON_TYPES.includes(type));

export function current(field) {
  if (isTicked(field)) return field.checked;
  return field.type === "select-multiple" ? [...field.selectedOptions].map(({ value }) => value) : field.value;
}

export function drawnValue(field) {
  const { attrs } = nodes.get(field);
  if (isTicked(field)) return Boolean(attrs.checked);
  if (!field.options) return attrs.value ?? field.defaultValue;
  const options = [...field.options];
  const chosen = options.filter((option) => option.defaultSelected || option.value === attrs.value);
  if (field.multiple) return chosen.map(({ value }) => value);
  return (chosen.at(-1) ?? options.find(({ disabled }) => !disabled))?.value ?? "";
}

export function put(field, value) {
  if (isTicked(field)) field.checked = value;
  else if (field.type === "file") field.value = "";
  else if (Array.isArray(value)) for (const option of field.options) option.selected = value.includes(option.value);
  else if (field.value !== value) field.value = value;
}

/** A redraw reuses options in place, which would move a list's choice to whatever now stands there. */
export function keepingChoices(root, redraw) {
  const choices = [...root.querySelectorAll("select")].map((select) => [select, current(select)]);
  const result = redraw();
  for (const [select, choice] of choices) {
    put(select, choice);
    if (select.selectedIndex < 0 && !select.multiple) put(select, drawnValue(select));
  }
  return result;
}

/** Whether the screen, and not the person, has the last word on what a tick box or list shows. */
function isDriven(field) {
  const { attrs, on = {} } = nodes.get(field);
  const options = [...(field.options ?? [])];
  const statesChoice =
    field.options && ("value" in attrs || options.some((each) => "selected" in nodes.get(each).attrs));
  return ("checked" in attrs || statesChoice) && (on.onChange || on.onInput || on.onClick);
}

/** Whether a field sends itself when it is left, and so should show what was really kept. */
function savesItself(field) {
  const { attrs, on = {} } = nodes.get(field);
  return "value" in attrs && (on.onChange || on.onBlur) && !field.form && field !== document.activeElement;
}

/**
 * @param {boolean} caughtUp whether the view reflects every keystroke so far
 * @param {boolean} busy whether the server has yet to answer something
 * @param {boolean} own whether this person's doing caused the redraw. Someone else's never erases a draft.
 */
export function applyValues(root, { caughtUp, busy, own }) {
  for (const field of fieldsIn(root)) {
    const isNew = !stated.has(field);
    if (!isNew && !caughtUp && nodes.get(field).on) continue;
    const value = drawnValue(field);
    const text = JSON.stringify(value);
    const untouched = isNew || stated.get(field) === JSON.stringify(current(field));
    const restated = stated.get(field) !== text && (own || untouched);
    if (restated || (!busy && (isDriven(field) || savesItself(field)))) put(field, value);
    stated.set(field, text);
  }
}

/** The fields as the kernel wants them (apps/sandbox/guest/fields.js). */
export function describe(fields) {
  return fields
    .filter((field) => field?.name && !field.matches(":disabled"))
    .map((field) => {
      const { name, type, value } = field;
      // A File turns to nothing in JSON, by which one submission is told from another.
      if (type === "file") return { name, type, value: [...field.files], shown: value };
      return isTicked(field) ? { name, type, value, checked: field.checked } : { name, type, value: current(field) };
    });
}

export function reset(fields) {
  for (const field of fields) put(field, drawnValue(field));
}
