// Keeps the guest off the page's thread, so that a slow Bee cannot freeze typing or scrolling.

import { Guest } from "./engine.js";

let guest;

/** The view stays text as far as the frame, which crosses threads several times faster than thousands of objects. */
function leavingView(text) {
  const [rest, view] = text.split('\n,"view":');
  return view ? { ...JSON.parse(`${rest}}`), view: view.slice(0, -1) } : JSON.parse(text);
}

self.onmessage = async ({ data }) => {
  try {
    if (data.engine) {
      guest = await Guest.start(data.engine);
      self.postMessage({ reply: {} });
    } else {
      self.postMessage({ reply: data.bundle ? guest.load(data.bundle) : guest.call(data, leavingView) });
    }
  } catch (error) {
    self.postMessage({ error: String(error) });
  }
};
