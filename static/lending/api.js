// Calls the API as whoever the page is for.

const PATIENCE_MS = 30_000;

export const device = document.getElementById("device").dataset;

/** The site could not be asked, or is not well. The same request may work later. */
export class Unreachable extends Error {}

/** The site said no, and would say so again. */
export class Refused extends Error {
  constructor(status) {
    super(`The site answered ${status}`);
    this.status = status;
  }
}

export async function call(method, url, body) {
  const headers = { "Content-Type": "application/json", "X-CSRFToken": device.csrf };
  let response;
  try {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    response = await fetch(url, { method, headers, body: JSON.stringify(body), signal });
    if (response.ok) return response.status === 204 ? undefined : await response.json();
  } catch (cause) {
    throw new Unreachable("The request failed", { cause });
  }
  throw response.status >= 500 || [408, 429].includes(response.status)
    ? new Unreachable(`The site answered ${response.status}`)
    : new Refused(response.status);
}
