/** Where this runs: `node` has Node's own modules, and is null in a browser. */

/** @param {string} name @returns {Promise<any>} */
const builtIn = (name) => import(/* webpackIgnore: true */ /* @vite-ignore */ `node:${name}`);

export const node = /** @type {any} */ (globalThis).process?.versions?.node
  ? { fs: await builtIn("fs"), os: await builtIn("os"), threads: await builtIn("worker_threads") }
  : null;

export const canShareMemory = Boolean(node || globalThis.crossOriginIsolated);
