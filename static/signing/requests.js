// A signed request, as apps/signing/client.py makes one.

import { hashOf } from "./encoding.js";

/** Posts with no body. If this device's clock is wrong, it goes by the site's. @param {import("./keys.js").Key} key */
export async function postSigned(key, path) {
  const body = await hashOf(new Uint8Array());
  async function send(time) {
    const nonce = crypto.randomUUID().replaceAll("-", "");
    const signature = await key.sign("request", { method: "POST", path, query: "", body, time, nonce });
    const Authorization = `Waggle-Key key=${key.id}, time=${time}, nonce=${nonce}, signature=${signature}`;
    return fetch(path, { method: "POST", headers: { Authorization } });
  }
  const response = await send(Date.now());
  const told = response.headers.get("WWW-Authenticate")?.match(/time=(\d+)/);
  return told ? send(Number(told[1])) : response;
}
