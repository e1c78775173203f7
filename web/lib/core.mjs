/** The WebAssembly instance, and the passing of data to and from C. */
import { checkInteger, orOutOfMemory, SpraxError } from "./errors.mjs";
import { canShareMemory, node } from "./node.mjs";
import instantiate from "./wasm.mjs";

/**
 * @typedef {{threads?: number, memoryLimit?: number}} Limits
 * @typedef {object} Hooks
 * @property {() => boolean} isCancelled
 * @property {((progress: import("../sprax.mjs").Progress) => void)} [onProgress]
 * @property {(verdict: import("../sprax.mjs").Verdict) => void} [onResult]
 */
/** @template T @typedef {{new(buffer: ArrayBufferLike, at: number, length: number): T,
 *   new(length: number): T, BYTES_PER_ELEMENT: number}} ArrayType */

const PAGE = 2 ** 16;
const FIRST_PAGES = 256; // Emscripten's INITIAL_MEMORY
const MOST_BYTES = 2 ** 32 - PAGE;
const MOST_THREADS = 256;
const USUAL_THREADS = 8; // products are bound by memory well before this

/** By sprax_status.
 * @type {(import("../sprax.mjs").ErrorCode | undefined)[]} */
const CODES = [undefined, "input", "unsupported", "memory", "system", "unsupported", "numeric",
  "conflict"];

const DESTRUCTORS = /** @type {const} */ ({
  bench: "_sprax_bench_destroy",
  matrix: "_sprax_matrix_destroy",
  options: "_sprax_options_destroy",
  solver: "_sprax_solver_destroy",
  text: "_sprax_text_destroy",
  vector: "_sprax_vector_destroy",
});

function usualThreads() {
  const processors = node
    ? node.os.availableParallelism?.() ?? node.os.cpus().length
    : navigator.hardwareConcurrency;
  return Math.min(processors || 1, USUAL_THREADS);
}

/** Emscripten's own wait never ends for a pool of no workers.
 * @param {any} worker a Worker of the browser's or of Node's */
async function untilLoaded(worker) {
  await new Promise((resolve, reject) => {
    if (worker.loaded) resolve(null);
    const listen = (worker.once ?? worker.addEventListener).bind(worker);
    listen("message", resolve);
    listen("error", () => reject(new SpraxError("internal", "a thread's worker could not start")));
  });
  worker.unref?.(); // it must not keep Node up
}

export class Core {
  /** What the current call must undo as it ends.
   * @type {(() => void)[]} */
  #cleanups = [];

  /** @param {import("./wasm.mjs").Instance} c @param {WebAssembly.Memory} memory */
  constructor(c, memory) {
    this.c = c;
    this.memory = memory;
    // For pointers that C returns, even with a full heap. Views of shared memory outlive growth.
    this.slot = c._memalign(16, 16) >>> 0;
    this.slots = new Uint32Array(memory.buffer, this.slot, 3);
    c._web_start();
  }

  /** @param {Limits} limits */
  static async start({ threads = usualThreads(), memoryLimit = MOST_BYTES }) {
    checkInteger("threads", threads, 1, MOST_THREADS);
    checkInteger("memoryLimit", memoryLimit, 2 * FIRST_PAGES * PAGE, MOST_BYTES + PAGE);
    const maximum = Math.floor(Math.min(memoryLimit, MOST_BYTES) / PAGE);
    const memory = orOutOfMemory(
      () => new WebAssembly.Memory({ initial: FIRST_PAGES, maximum, shared: true }));
    const c = await instantiate({
      threads: canShareMemory ? threads : 1,
      memoryLimit: maximum * PAGE,
      wasmMemory: memory,
      wasmBinary: node?.fs.readFileSync(new URL("wasm.wasm", import.meta.url)),
    });
    await Promise.all(c.PThread.unusedWorkers.map(untilLoaded));
    return new Core(c, memory);
  }

  /** @param {number} status */
  check(status) {
    if (status !== 0)
      throw new SpraxError(CODES[status] ?? "internal", this.text(this.c._sprax_last_error()));
  }

  /** @param {() => void} cleanup */
  defer(cleanup) {
    this.#cleanups.push(cleanup);
  }

  cleanUp() {
    while (this.#cleanups.length > 0) this.#cleanups.pop()?.();
  }

  /** Valid until that memory is freed.
   * @template T @param {ArrayType<T>} Type @param {number} address @param {number} length */
  view(Type, address, length) {
    return new Type(this.memory.buffer, address >>> 0, length);
  }

  /** Not by slice(), which V8 does byte by byte on shared memory.
   * @template {{set(values: any): void}} T @param {ArrayType<T>} Type @param {number} address
   * @param {number} length */
  copyOut(Type, address, length) {
    const copy = new Type(length);
    copy.set(this.view(Type, address, length));
    return copy;
  }

  /** Room until the call ends.
   * @param {number} bytes */
  allocate(bytes) {
    const address = bytes < 2 ** 31 ? this.c._memalign(64, bytes + 1) >>> 0 : 0;
    if (!address)
      throw new SpraxError("memory", `out of memory: cannot allocate ${Math.ceil(bytes / 1e6)} MB`);
    this.defer(() => this.c._free(address));
    return address;
  }

  /** @param {ArrayType<{set(values: ArrayLike<number>): void}>} Type
   * @param {ArrayLike<number>} values */
  copyIn(Type, values) {
    const address = this.allocate(values.length * Type.BYTES_PER_ELEMENT);
    this.view(Type, address, values.length).set(values);
    return address;
  }

  /** @param {string} text */
  string(text) {
    if (typeof text !== "string") throw new TypeError(`expected a string, not ${typeof text}`);
    if (text.includes("\0")) throw new SpraxError("input", "text must not hold a null character");
    return this.copyIn(Uint8Array, new TextEncoder().encode(`${text}\0`));
  }

  /** @param {number} address */
  text(address) {
    return this.c.UTF8ToString(address >>> 0);
  }

  /** Calls a function that returns up to three pointers through its last arguments.
   * @param {(...slots: number[]) => number} call */
  outputs(call) {
    const { slots } = this;
    slots[0] = slots[1] = slots[2] = 0;
    this.check(call(this.slot, this.slot + 4, this.slot + 8));
    return [slots[0], slots[1], slots[2]];
  }

  /** @param {keyof typeof DESTRUCTORS} kind @param {number} handle */
  destroy(kind, handle) {
    this.slots[0] = handle;
    this.c[DESTRUCTORS[kind]](this.slot);
  }

  /** A handle until the call ends.
   * @param {keyof typeof DESTRUCTORS} kind @param {(slot: number) => number} create */
  temporary(kind, create) {
    const [handle] = this.outputs(create);
    this.defer(() => this.destroy(kind, handle));
    return handle;
  }

  /** @param {(rendering: number, slot: number) => number} render @param {"text" | "json"} how */
  rendered(render, how) {
    return this.text(this.temporary("text", (slot) => render(how === "json" ? 1 : 0, slot)));
  }

  /** @param {Record<string, unknown>} settings */
  options(settings) {
    const options = this.temporary("options", (slot) => this.c._sprax_options_create(0, slot));
    for (const [key, given] of Object.entries(settings)) {
      if (given === undefined) continue;
      const name = key.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
      let value = typeof given === "boolean" ? (given ? "on" : "off") : String(given);
      if (name === "threads" && Number(value) > this.c.threads) value = String(this.c.threads);
      if (name === "precision" && value === "extended")
        throw new SpraxError("unsupported", "JavaScript has single and double precision alone");
      this.check(this.c._sprax_options_set(options, this.string(name), this.string(value)));
    }
    return options;
  }
}
