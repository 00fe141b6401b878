// Runs a guard's job in a Worker, on the engine that the server uses.

let worker;
let turn = Promise.resolve();

function run(job, engineUrls) {
  worker ??= new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve, reject) => {
    const fail = (cause) => {
      worker.terminate();
      worker = undefined;
      reject(new Error(cause));
    };
    worker.onerror = ({ message }) => fail(message ?? "The worker could not be loaded");
    port1.onmessage = ({ data }) => ("error" in data ? fail(data.error) : resolve(data.verdict));
    worker.postMessage({ job, engineUrls }, [port2]);
  }).finally(() => port1.close());
}

/**
 * It is rejected if the job could not be run, which says nothing about the Bee. A later call starts afresh.
 * @param {Record<"shim" | "engine" | "glue" | "image", string>} engineUrls
 * @returns {Promise<{case: object, kind: string, message: string} | null>} null if all holds
 */
export function runJob(job, engineUrls) {
  const verdict = turn.then(() => run(job, engineUrls));
  turn = verdict.catch(() => {});
  return verdict;
}
