// Emscripten's code follows. These names stand in for globals that it expects.

// A page that is not isolated hides the constructor, yet may use shared memory on one thread.
const SharedArrayBuffer =
  new WebAssembly.Memory({ initial: 0, maximum: 0, shared: true }).buffer.constructor;

// In Node it takes itself for CommonJS, and would add to the program's globals.
const inNode = Boolean(globalThis.process?.versions?.node);
const require = inNode ? (await import("node:module")).createRequire(import.meta.url) : undefined;
const __dirname = "";
const global = {};

// Flags such as --input-type are for the program alone.
const Worker = !inNode ? globalThis.Worker : class extends require("node:worker_threads").Worker {
  constructor(url, options) {
    super(url, { ...options, execArgv: [] });
  }
};

