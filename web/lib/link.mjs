/** The two ways to reach the engine: on this thread, or in a worker. */
import { SpraxError } from "./errors.mjs";
import { canShareMemory, node } from "./node.mjs";

/**
 * @typedef {import("./engine.mjs").Engine} Engine
 * @typedef {import("./core.mjs").Limits} Limits
 * @typedef {import("../sprax.mjs").Progress} Progress
 * @typedef {{signal?: AbortSignal, onProgress?: (progress: Progress) => void}} Watch
 * @typedef {<Name extends keyof Engine>(name: Name, args: Parameters<Engine[Name]>, watch?: Watch)
 *   => Promise<Awaited<ReturnType<Engine[Name]>>>} Call
 * @typedef {object} Link
 * @property {number} life counts the times that all handles were lost
 * @property {Call} call
 * @property {() => void} close
 */

const closed = () => new SpraxError("closed", "this instance of sprax has been closed");

/** @param {Watch} watch */
function checkWatch({ signal, onProgress }) {
  if (signal && typeof signal.addEventListener !== "function")
    throw new TypeError("signal must be an AbortSignal, such as an AbortController's signal");
  if (onProgress && typeof onProgress !== "function")
    throw new TypeError("onProgress must be a function");
  if (signal?.aborted) throw signal.reason;
}

/** @implements {Link} */
export class LocalLink {
  life = 0;
  /** @type {Engine | null} */
  #engine;
  #busy = false;

  /** @param {Engine} engine */
  constructor(engine) {
    this.#engine = engine;
  }

  /** @param {Limits} limits */
  static async start(limits) {
    const { Engine } = await import("./engine.mjs");
    return new LocalLink(await Engine.start(limits));
  }

  /** @param {keyof Engine} name @param {unknown[]} args @param {Watch} watch
   * @returns {Promise<any>} */
  async call(name, args, { signal, onProgress } = {}) {
    if (this.#busy) await null; // called from onProgress: the solve ends first
    if (!this.#engine) throw closed();
    checkWatch({ signal, onProgress });
    /** @type {unknown[]} */
    const thrown = [];
    const hooks = {
      isCancelled: () => Boolean(signal?.aborted) || thrown.length > 0,
      onProgress: onProgress && ((/** @type {Progress} */ progress) => {
        this.#busy = true;
        try {
          if (!hooks.isCancelled()) onProgress(progress);
        } catch (error) {
          thrown.push(error); // it must not unwind the C code
        }
        this.#busy = false;
      }),
    };
    try {
      const value = await this.#engine.run(name, args, hooks);
      if (thrown.length === 0) return value;
    } catch (error) {
      if (!hooks.isCancelled()) throw error;
    }
    throw thrown.length > 0 ? thrown[0] : signal?.reason;
  }

  close() {
    const engine = this.#engine;
    this.#engine = null;
    this.life++;
    queueMicrotask(() => engine?.close()); // a solve may be under way
  }
}

/**
 * @typedef {object} Pending
 * @property {(value: any) => void} resolve
 * @property {(error: unknown) => void} reject
 * @property {Int32Array | null} flag set to cancel, where memory can be shared
 * @property {Watch} watch
 * @property {() => void} onAbort
 */

/** Without shared memory, nothing can reach a worker at work. So a cancelled call ends the worker,
 * and the next call starts another.
 * @implements {Link} */
export class WorkerLink {
  life = 0;
  #limits;
  /** @type {any} a Worker of the browser's or of Node's */
  #worker = null;
  /** @type {Map<number, Pending>} */
  #pending = new Map();
  #calls = 0;
  #closed = false;

  /** @param {Limits} limits */
  constructor(limits) {
    this.#limits = limits;
  }

  #start() {
    /** @param {{message?: string}} error */
    const onError = (error) => this.#end(new SpraxError(
      "internal", `sprax's worker failed: ${error.message ?? "it could not be loaded"}`));
    if (node) {
      const script = new URL("worker.mjs", import.meta.url);
      this.#worker = new node.threads.Worker(script, { execArgv: [] });
      this.#worker.on("message", (/** @type {any} */ reply) => this.#receive(reply));
      this.#worker.on("error", onError);
    } else {
      this.#worker = new Worker(new URL("worker.mjs", import.meta.url), { type: "module" });
      this.#worker.onmessage = (/** @type {MessageEvent} */ event) => this.#receive(event.data);
      this.#worker.onerror = onError;
    }
    this.#worker.postMessage(this.#limits);
  }

  /** @param {keyof Engine} name @param {unknown[]} args @param {Watch} watch
   * @returns {Promise<any>} */
  call(name, args, watch = {}) {
    return new Promise((resolve, reject) => {
      if (this.#closed) throw closed();
      checkWatch(watch);
      if (!this.#worker) this.#start();
      const id = ++this.#calls;
      const flag = canShareMemory ? new Int32Array(new SharedArrayBuffer(4)) : null;
      const onAbort = () => this.#cancel(id, watch.signal?.reason);
      this.#worker.postMessage({ id, name, args, flag, watched: Boolean(watch.onProgress) });
      this.#pending.set(id, { resolve, reject, flag, watch, onAbort });
      watch.signal?.addEventListener("abort", onAbort);
      this.#worker.ref?.(); // Node stays up for a call, but not for an idle worker
    });
  }

  /** @param {number} id */
  #settle(id) {
    const call = this.#pending.get(id);
    this.#pending.delete(id);
    call?.watch.signal?.removeEventListener("abort", call.onAbort);
    if (this.#pending.size === 0) this.#worker?.unref?.();
    return call;
  }

  /** @param {number} id @param {unknown} reason */
  #cancel(id, reason) {
    const call = this.#settle(id);
    call?.reject(reason);
    if (call?.flag) Atomics.store(call.flag, 0, 1);
    else this.#end(new SpraxError("closed", "sprax was restarted, to cancel another call"));
  }

  /** @param {import("./worker.mjs").Reply} reply */
  #receive({ id, progress, value, error, failure }) {
    if (progress) {
      try {
        for (const step of progress) this.#pending.get(id)?.watch.onProgress?.(step);
      } catch (thrown) {
        this.#cancel(id, thrown);
      }
      return;
    }
    const call = this.#settle(id);
    if (failure) call?.reject(new SpraxError(failure.code, failure.message, failure.line));
    else if (error) call?.reject(error);
    else if (call) call.resolve(value);
    else if (value?.id) this.call("free", [value.id]).catch(() => {}); // made as it was cancelled
  }

  /** @param {SpraxError} error what the calls under way reject with */
  #end(error) {
    for (const id of [...this.#pending.keys()]) this.#settle(id)?.reject(error);
    this.#worker?.terminate();
    this.#worker = null;
    this.life++;
  }

  close() {
    this.#closed = true;
    this.#end(closed());
  }
}
