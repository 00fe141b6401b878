// Keeps the guest off the page's thread, so that a slow Bee cannot freeze typing or scrolling.

import { Guest } from "./engine.js";

let guest;

self.onmessage = async ({ data }) => {
  try {
    if (data.engine) {
      guest = await Guest.start(data.engine);
      self.postMessage({ reply: {} });
    } else {
      self.postMessage({ reply: data.bundle ? guest.load(data.bundle) : guest.call(data) });
    }
  } catch (error) {
    self.postMessage({ error: String(error) });
  }
};
