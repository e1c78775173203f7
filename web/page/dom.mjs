/** Small helpers for the page. Text enters it only as text nodes, never as markup. */

/** @param {string} selector @param {ParentNode} within @returns {any} */
export const find = (selector, within = document) => within.querySelector(selector);

/** @param {string} tag @param {(Node | string)[]} children */
export function make(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/** @param {number} n */
export const count = (n) => n.toLocaleString("en");

/** @param {number} n @param {string} one */
export const counted = (n, one, many = `${one}s`) => `${count(n)} ${n === 1 ? one : many}`;

/** @param {number} x */
export const rounded = (x) => x.toLocaleString("en", { maximumSignificantDigits: 3 });

/** @param {number} x @param {string[]} units each a thousand of the one before */
function scaled(x, units) {
  const step = Math.max(0, Math.min(units.length - 1, Math.floor(Math.log10(x / 0.9995) / 3)));
  return `${rounded(x / 1000 ** step)} ${units[step]}`;
}

/** @param {number} seconds */
export const duration = (seconds) => scaled(seconds * 1e9, ["ns", "µs", "ms", "s"]);

/** @param {number} bytes */
export const size = (bytes) => scaled(bytes, ["bytes", "kB", "MB", "GB"]);
