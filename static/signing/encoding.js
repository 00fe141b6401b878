/** @param {string} text */
export const utf8 = (text) => new TextEncoder().encode(text);

/** @param {...(Uint8Array | ArrayBuffer | number[])} parts */
export const joined = (...parts) => Uint8Array.from(parts.flatMap((part) => [...new Uint8Array(part)]));

/** Base64url, with no padding. @param {Uint8Array} bytes */
export const toText = (bytes) =>
  btoa(String.fromCharCode(...bytes))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");

/** @param {string} text */
export const fromText = (text) =>
  Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (each) => each.charCodeAt(0));

/** SHA-256, in hex. @param {Uint8Array} bytes */
export async function hashOf(bytes) {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** A form changes line ends as it is sent, so they all count as one kind. @param {string} text */
export const textHash = (text) => hashOf(utf8(text.replace(/\r\n?/g, "\n")));

/** RFC 8785, which takes its strings, its numbers and its order of keys from JavaScript. */
export function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const names = Object.keys(value).sort();
  return `{${names.map((name) => `${JSON.stringify(name)}:${canonical(value[name])}`)}}`;
}
