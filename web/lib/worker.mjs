/** The far end of a WorkerLink. Its first message is the limits, and the rest are calls. */
import { Engine } from "./engine.mjs";
import { SpraxError } from "./errors.mjs";
import { node } from "./node.mjs";

/**
 * @typedef {import("../sprax.mjs").Progress} Progress
 * @typedef {{id: number, name: keyof Engine, args: unknown[], flag: Int32Array | null,
 *   watched: boolean}} Request
 * @typedef {{id: number, progress?: Progress[], value?: any, error?: unknown,
 *   failure?: Pick<SpraxError, "code" | "message" | "line">}} Reply
 */

const MILLISECONDS_A_BATCH = 30; // small systems iterate far faster than a page can draw

/** @type {MessagePort} */
const port = node ? node.threads.parentPort : self;
/** @type {Promise<Engine> | undefined} */
let starting;

/** @param {Reply} reply */
function send(reply) {
  const parts = ArrayBuffer.isView(reply.value) ? [reply.value] : Object.values(reply.value ?? {});
  port.postMessage(reply, parts.filter(ArrayBuffer.isView).map((array) => array.buffer)
    .filter((buffer) => buffer instanceof ArrayBuffer));
}

/** @param {Promise<Engine>} engine @param {Request} request */
async function answer(engine, { id, name, args, flag, watched }) {
  /** @type {Progress[]} */
  const waiting = [];
  let sent = -Infinity;
  const flush = (always = false) => {
    if (waiting.length === 0) return;
    if (!always && performance.now() < sent + MILLISECONDS_A_BATCH) return;
    send({ id, progress: waiting.splice(0) });
    sent = performance.now();
  };
  const hooks = {
    isCancelled() {
      flush();
      return flag !== null && Atomics.load(flag, 0) !== 0;
    },
    onProgress: watched ? (/** @type {Progress} */ step) => void waiting.push(step) : undefined,
  };
  try {
    const value = await (await engine).run(name, args, hooks);
    flush(true);
    send({ id, value });
  } catch (error) { // a copy of an error would lose our class and its fields
    if (error instanceof SpraxError)
      send({ id, failure: { code: error.code, message: error.message, line: error.line } });
    else send({ id, error });
  }
}

port.onmessage = ({ data }) => {
  if (starting) answer(starting, data);
  else (starting = Engine.start(data)).catch(() => {}); // each call reports it
};
