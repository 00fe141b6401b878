// Keeps the guest off the page's thread, so that a slow Bee cannot freeze typing or scrolling.

import { Guest } from "./engine.js";

let guest;

/** The view goes to the frame unread, as bytes that are handed on. Chromium takes 3 ms to receive a long one as text. */
function leavingView(text) {
  const [rest, view] = text.split('\n,"view":');
  if (!view) return JSON.parse(text);
  return { ...JSON.parse(`${rest}}`), view: new TextEncoder().encode(view.slice(0, -1)).buffer };
}

self.onmessage = async ({ data }) => {
  try {
    if (data.engine) {
      guest = await Guest.start(data.engine);
      self.postMessage({ reply: {} });
    } else if (data.bundle) {
      self.postMessage({ reply: guest.load(data.bundle) });
    } else {
      const reply = guest.call(data, leavingView);
      self.postMessage({ reply }, reply.view ? [reply.view] : []);
    }
  } catch (error) {
    self.postMessage({ error: String(error) });
  }
};
