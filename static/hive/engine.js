// The browser's host for the guest. It runs the same modules, from the same memory image, as apps/sandbox/machine.py.
// The layout of the control block is in apps/sandbox/glue.wat.

const PAGE = 1 << 16;
const HEAP_PAGES = 1024;
const CONTROL = HEAP_PAGES * PAGE;
const MAILBOX = CONTROL + 64;
const STACK_TOP = 1 << 20;

/** Seconds east of UTC, at a time given as two halves of a count of seconds. */
export const localZone = (high, low) => -60 * new Date((high * 2 ** 32 + (low >>> 0)) * 1000).getTimezoneOffset();

/** A server says that it has compressed something. A data: address can only be of that type. */
export async function download(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  if (response.headers.get("Content-Type") !== "application/gzip") return response;
  return new Response(response.body.pipeThrough(new DecompressionStream("gzip")));
}

export class Guest {
  /** @param {Record<"shim" | "engine" | "glue" | "image", string>} urls */
  static async start(urls, zone = localZone) {
    const [shimBytes, engineBytes, glueBytes, image] = await Promise.all(
      [urls.shim, urls.engine, urls.glue, urls.image].map(async (url) => (await download(url)).arrayBuffer()),
    );
    const build = async (bytes, imports) => (await WebAssembly.instantiate(bytes, imports)).instance.exports;
    const shim = await build(shimBytes, {});
    const env = { ...shim, host_get_timezone_offset: zone };
    const engine = await build(engineBytes, { env, wasi_snapshot_preview1: shim });
    const ask = () => {
      throw new Error("Nothing in a browser asks its host");
    };
    const glue = await build(glueBytes, { host: { ask }, shim, engine });
    return new Guest(engine, glue, new DataView(image).getUint32(0, true), new Uint8Array(image, 4));
  }

  constructor(engine, glue, entry, heap) {
    this.engine = engine;
    this.glue = glue;
    this.bytes = new Uint8Array(engine.memory.buffer);
    this.control = new DataView(engine.memory.buffer, CONTROL);
    this.entry = entry;
    this.heap = heap;
  }

  /** Another guest, which starts as this one is now. They take turns on one engine, since a phone has room for few. */
  fork() {
    return new Guest(this.engine, this.glue, this.entry, this.heap);
  }

  load(bundle) {
    return this.keep({ op: "load", bundle }).faults;
  }

  /** Later calls start from the memory as this one leaves it. */
  keep(request) {
    const reply = this.call({ ...request, now: 0 });
    this.heap = this.bytes.slice(STACK_TOP, this.control.getUint32(20, true) * PAGE);
    return reply;
  }

  /** A trap ends the whole call, so the request runs again with that task marked as stopped. */
  call(request, read = JSON.parse) {
    const stopped = {};
    for (;;) {
      try {
        return read(this.run(JSON.stringify({ ...request, stopped }), request.now));
      } catch (error) {
        const task = this.control.getUint32(16, true);
        if (!task || stopped[task]) throw error;
        const { pages, gas } = this.engine;
        stopped[task] = pages.value > HEAP_PAGES ? "memory" : gas.value < 0n ? "instructions" : "stack";
      }
    }
  }

  run(text, now) {
    const { bytes, control } = this;
    bytes.set(this.heap, STACK_TOP);
    // Whatever the last call left above the heap may belong to another guest.
    bytes.fill(0, STACK_TOP + this.heap.length, Math.min(this.engine.pages.value, HEAP_PAGES) * PAGE);
    control.setBigInt64(8, BigInt(now) * 1000000n, true);
    control.setUint32(16, 0, true);
    control.setUint32(20, (STACK_TOP + this.heap.length) / PAGE, true);
    control.setUint32(24, this.entry, true);
    const { read, written } = new TextEncoder().encodeInto(text, bytes.subarray(MAILBOX));
    if (read < text.length) throw new RangeError("There is too much data for one screen");
    control.setUint32(0, written, true);
    this.glue.run();
    const address = control.getUint32(4, true);
    return new TextDecoder().decode(bytes.subarray(address, address + control.getUint32(0, true)));
  }
}
