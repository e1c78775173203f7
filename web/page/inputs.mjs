/** The visitor's files: read, and told apart as matrices and right-hand sides. */
import { count } from "./dom.mjs";
import { lineOf } from "./excerpts.mjs";

/**
 * @typedef {import("../sprax.mjs").Sprax} Sprax
 * @typedef {import("../sprax.mjs").Columns & {name: string}} RightHandSide
 */

const MOST_COLUMNS = 100; // a file with more, and mostly zeros, is no right-hand side

/** @param {File} file */
const isNamedB = (file) => /(^|[_.-])(b|rhs)\d*[_.]/i.test(file.name);
/** Such a file says what it holds, where bare numbers may be edges or columns.
 * @param {File} file */
const hasBanner = (file) => /\.(mtx|mm|rb|hb|[rcp][surh]a|tar|tgz)(\.gz)?$/i.test(file.name);

/** The likelier matrix first: one that is not named like a right-hand side, or else the larger.
 * @param {File[]} files */
export const matrixFirst = (files) =>
  files.sort((f, g) => Number(isNamedB(f)) - Number(isNamedB(g)) || g.size - f.size);

/** Adds the line at fault to a reader's error.
 * @template T @param {Blob} file @param {Promise<T>} reading @returns {Promise<T>} */
async function quoting(file, reading) {
  return reading.catch(async (error) => {
    if (error.line) error.excerpt = await lineOf(file, error.line);
    throw error;
  });
}

/** @param {Sprax} sprax @param {File} file @param {AbortSignal} signal */
export const readMatrix = (sprax, file, signal) => quoting(file, sprax.read(file, { signal }));

/** @param {Sprax} sprax @param {File} file @param {AbortSignal} signal
 * @returns {Promise<RightHandSide>} */
const readColumns = async (sprax, file, signal) =>
  ({ ...await quoting(file, sprax.readVector(file, { signal })), name: file.name });

/** A sparse matrix that is given by mistake would start a solve for each of its columns.
 * @param {Sprax} sprax @param {File} file @param {AbortSignal} signal */
export async function readRightHandSide(sprax, file, signal) {
  if (hasBanner(file)) {
    const a = await readMatrix(sprax, file, signal);
    a.free();
    if (a.cols > MOST_COLUMNS && a.nnz < a.rows * a.cols / 2)
      throw new Error(`${file.name}: is a sparse matrix of ${count(a.rows)} × ${count(a.cols)}`);
  }
  return readColumns(sprax, file, signal);
}

/** One column is a right-hand side, and so are a few in a file that is named like one.
 * @param {Sprax} sprax @param {File} file @param {AbortSignal} signal
 * @returns {Promise<{matrix?: import("../sprax.mjs").Matrix, b?: RightHandSide}>} */
export async function readEither(sprax, file, signal) {
  /** @param {number} rows @param {number} columns */
  const isB = (rows, columns) => columns < rows && columns <= (isNamedB(file) ? MOST_COLUMNS : 1);
  try {
    const matrix = await readMatrix(sprax, file, signal);
    if (!isB(matrix.rows, matrix.cols)) return { matrix };
    matrix.free();
  } catch (refusal) {
    if (hasBanner(file) || /** @type {any} */ (refusal).code !== "input") throw refusal;
    const b = await readColumns(sprax, file, signal).catch(() => null);
    if (b && isB(b.rows, b.columns)) return { b };
    throw refusal;
  }
  return { b: await readColumns(sprax, file, signal) };
}
