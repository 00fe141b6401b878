// Turns what people typed and ticked into values of the types that a Honey's schema asks for.
// A value that cannot be converted stays text, so that the validator names the field.

/** @typedef {{name: string, type: string, value: string | string[] | object[], checked?: boolean}} Field */

/** The first moment at which it is that day both here and in UTC, so that it reads the same on the server and in examples. */
const day = (text) => Math.max(Date.parse(`${text}T00:00`), Date.parse(`${text}T00:00Z`));

const MOMENTS = new Map([
  ["date", day],
  ["month", (text) => day(`${text}-01`)],
  ["datetime-local", (text) => Date.parse(text)],
  ["time", (text) => Date.parse(`1970-01-01T${text}Z`)],
]);

/** The plain alternatives of a schema, with references and `anyOf` opened out. */
function forms(schema, schemas) {
  if (schema?.$ref) return forms(schemas[schema.$ref], schemas);
  if (schema?.anyOf && !schema.properties) return schema.anyOf.flatMap((option) => forms(option, schemas));
  return schema ? [schema] : [];
}

const takes = (options, ...types) => options.some(({ type }) => [type].flat().some((each) => types.includes(each)));

function convert(text, type, options, required) {
  const listed = options.flatMap((option) => option.enum ?? ("const" in option ? [option.const] : []));
  const choice = listed.find((value) => String(value ?? "") === text);
  if (choice !== undefined) return choice;
  const free = options.filter((option) => !option.enum);
  if (text.trim() === "") {
    const fussy = free.every((option) => option.minLength || option.pattern);
    if (takes(free, "string") && !fussy) return text;
    if (takes(options, "null") || listed.includes(null)) return null;
    return required && takes(free, "string") ? text : undefined;
  }
  if (takes(options, "number", "integer") && (!takes(options, "string") || type === "number" || MOMENTS.has(type))) {
    const number = MOMENTS.has(type) ? MOMENTS.get(type)(text) : Number(text);
    if (Number.isFinite(number)) return number;
  }
  if (takes(options, "boolean") && (text === "true" || text === "false")) return text === "true";
  return text;
}

/** @param {Field[]} group the fields that share one name */
function groupValue(group, schema, schemas, required) {
  const options = forms(schema, schemas);
  const [{ type }] = group;
  if (type === "file") {
    const files = group.flatMap(({ value }) => value);
    return takes(options, "array") ? files : (files[0] ?? (required && takes(options, "null") ? null : undefined));
  }
  const texts = group.filter(({ checked }) => checked !== false).flatMap(({ value }) => value);
  if (takes(options, "array")) {
    const items = options.flatMap((option) => forms(option.items, schemas));
    return texts.filter((text) => text !== "").map((text) => convert(text, type, items, true));
  }
  if (type === "checkbox" && takes(options, "boolean")) return texts.length > 0;
  return texts.length ? convert(texts[texts.length - 1], type, options, required) : undefined;
}

/** The schema of one field of an object, or one item of a list, and whether it is required. */
function partOf(options, name) {
  const holder = options.find(({ properties = {} }) => Object.hasOwn(properties, name));
  if (holder) return [holder.properties[name], holder.required?.includes(name)];
  return [options.map((each) => (/^\d+$/.test(name) && each.items) || each.additionalProperties).find(Boolean), false];
}

function valuesIn(fields, whole, schemas, strict) {
  const options = forms(whole, schemas);
  const headOf = ({ name }) => {
    const [head] = name.split(".");
    const isNamed = options.some(({ properties = {} }) => Object.hasOwn(properties, name));
    return !isNamed && takes(forms(partOf(options, head)[0], schemas), "object", "array") ? head : name;
  };
  return [...Map.groupBy(fields, headOf)].flatMap(([name, group]) => {
    const [schema, required] = partOf(options, name);
    if (!schema) return strict ? [[name, group[0].value]] : [];
    if (group[0].name === name) return [[name, groupValue(group, schema, schemas, required)]];
    const inner = group.map((field) => ({ ...field, name: field.name.slice(name.length + 1) }));
    const parts = valuesIn(inner, schema, schemas, strict).filter(([, value]) => value !== undefined);
    return [
      [name, takes(forms(schema, schemas), "array") ? parts.map(([, value]) => value) : Object.fromEntries(parts)],
    ];
  });
}

/**
 * A name such as `amounts.tea` or `lines.0.price` fills a part of a field.
 * @param {Field[]} fields
 * @param {boolean} strict whether a field that the type lacks is kept, to be refused by name
 * @returns {[string, unknown][]} a value for each name, undefined where it was left empty
 */
export const fieldValues = (fields, type, schemas, strict) => valuesIn(fields, schemas[type], schemas, strict);

/** Whether a field of this object type can hold null. */
export function isNullable(type, name, schemas) {
  const options = forms(schemas[type], schemas).flatMap(({ properties }) => forms(properties?.[name], schemas));
  return takes(options, "null") || options.some((option) => option.enum?.includes(null) || option.const === null);
}
