/** Node's own modules, or null in a browser. */

/** @param {string} name @returns {Promise<any>} */
const builtIn = (name) => import(/* webpackIgnore: true */ /* @vite-ignore */ `node:${name}`);

export const node = /** @type {any} */ (globalThis).process?.versions?.node
  ? { fs: await builtIn("fs"), os: await builtIn("os"), threads: await builtIn("worker_threads") }
  : null;
