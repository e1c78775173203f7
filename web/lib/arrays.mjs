/** The caller's arrays as the library's vectors and matrices, and back. */
import { checkInteger, SpraxError } from "./errors.mjs";
import { canShareMemory } from "./node.mjs";

/**
 * @typedef {import("./core.mjs").Core} Core
 * @typedef {import("../sprax.mjs").Vector} Vector
 * @typedef {import("../sprax.mjs").Values} Values
 * @typedef {Pick<import("../sprax.mjs").Shape, "precision" | "complex">} Type
 * @typedef {Type & {rows: number, columns: number}} Layout
 * @typedef {Layout & {handle: number, address: number}} HeapVector valid until the call ends
 */

const INT32_MAX = 2 ** 31 - 1;
const [CSR, CSC, TRIPLETS] = [0, 1, 2];
const BORROW = 1;
const READ = 0;

/** To and from sprax_type.
 * @param {Type} type */
const typeCode = ({ precision, complex }) => (precision === "double" ? 1 : 0) + (complex ? 3 : 0);
/** @param {number} code @returns {Type} */
export const typeOf = (code) => ({ precision: code % 3 ? "double" : "single", complex: code >= 3 });

/** @param {Type} type @returns {import("./core.mjs").ArrayType<Values>} */
export const valuesType = (type) => (type.precision === "double" ? Float64Array : Float32Array);

/** @param {Layout} layout */
export const realsIn = ({ rows, columns, complex }) => rows * columns * (complex ? 2 : 1);

/** @param {unknown} value */
const isNumber = (value) => typeof value === "number" || typeof value === "bigint";

/** @template T @param {string} name @param {T} array */
function checkArray(name, array) {
  const odd = Array.isArray(array) ? array.findIndex((v) => !isNumber(v)) : -1;
  if (odd >= 0) throw new TypeError(`${name}[${odd}] is not a number`); // null would pass for 0
  if (Array.isArray(array) || (ArrayBuffer.isView(array) && "length" in array))
    return /** @type {NonNullable<T>} */ (array);
  throw new TypeError(`${name} must be a typed array or an array of numbers`);
}

/** @param {string} name @param {Vector} vector */
function partsOf(name, vector) {
  const isPlain = Array.isArray(vector) || ArrayBuffer.isView(vector) || !vector;
  const { values, columns = 1, complex } = /** @type {Exclude<Vector, ArrayLike<number>>} */ (
    isPlain ? { values: vector } : vector);
  checkInteger("columns", columns, 1, INT32_MAX);
  return { values: checkArray(name, values), columns, complex };
}

/** Its values come unset, unless it lies over an array of the heap.
 * @param {Core} core @param {Layout} layout @param {Values | null} over @returns {HeapVector} */
export function newVector(core, layout, over = null) {
  const { precision, complex, rows, columns } = layout;
  const address =
    over?.byteOffset ?? core.allocate(realsIn(layout) * valuesType(layout).BYTES_PER_ELEMENT);
  const handle = core.temporary("vector", (slot) => core.c._sprax_vector_from_array(
    typeCode(layout), BigInt(rows), BigInt(columns), address, BORROW, slot));
  return { precision, complex, rows, columns, handle, address };
}

/** @param {Core} core @param {HeapVector} vector */
export const viewOf = (core, vector) =>
  core.view(valuesType(vector), vector.address, realsIn(vector));

/** Whether an array of the heap can stand for such a vector.
 * @param {unknown} array @param {Layout} layout @returns {array is Values} */
export const canBe = (array, layout) =>
  array instanceof valuesType(layout) && array.length === realsIn(layout);

/** @param {ArrayBufferView} a @param {ArrayBufferView} b both of one heap */
export const overlap = (a, b) =>
  a.byteOffset < b.byteOffset + b.byteLength && b.byteOffset < a.byteOffset + a.byteLength;

/** A copy with that many rows, which is complex if it or `type` is.
 * @param {Core} core @param {string} name @param {Vector} vector @param {number} rows
 * @param {Type} type */
export function vectorIn(core, name, vector, rows, type) {
  const { values, columns, complex: stated } = partsOf(name, vector);
  const isComplex = stated ?? (type.complex && values.length === 2 * rows * columns);
  const given = { precision: type.precision, complex: isComplex, rows, columns };
  if (values.length !== realsIn(given))
    throw new SpraxError("input", `${name} has ${values.length} values, where the matrix needs ${
      realsIn(given)}`);
  const copy = newVector(core, isComplex || !type.complex ? given : { ...given, complex: true });
  const view = viewOf(core, copy);
  if (copy.complex === isComplex) view.set(values);
  else for (let i = 0; i < view.length; i++) view[i] = i % 2 ? 0 : values[i / 2];
  return copy;
}

/** A copy of a vector that belongs to no matrix. Only a Float32Array is in single precision.
 * @param {Core} core @param {Vector} vector */
export function loneVectorIn(core, vector) {
  const { values, columns, complex = false } = partsOf("x", vector);
  const rows = values.length / columns / (complex ? 2 : 1);
  if (rows % 1) throw new SpraxError("input", "the values of x do not fill its columns");
  const precision = values instanceof Float32Array ? "single" : "double";
  return vectorIn(core, "x", vector, rows, { precision, complex }).handle;
}

/** @param {Core} core @param {number} handle @returns {import("../sprax.mjs").Columns} */
export function vectorOut(core, handle) {
  const { c } = core;
  const layout = {
    ...typeOf(c._sprax_vector_type(handle)),
    rows: Number(c._sprax_vector_rows(handle)),
    columns: Number(c._sprax_vector_columns(handle)),
  };
  const [address] = core.outputs((slot) => c._sprax_vector_access(handle, 0, READ, slot));
  core.defer(() => c._sprax_vector_release(handle, READ));
  const values = core.copyOut(valuesType(layout), address, realsIn(layout));
  return { values, rows: layout.rows, columns: layout.columns, complex: layout.complex };
}

/** Zeros in the heap, seen through a buffer object of their own, and the vector that owns them.
 * Where memory cannot be shared there are no threads to gain by it, and the array is a plain one.
 * @param {Core} core @param {number} length @param {"single" | "double"} precision */
export function newArray(core, length, precision) {
  if (precision !== "single" && precision !== "double")
    throw new SpraxError("input", `precision must be single or double, not ${precision}`);
  const type = { precision, complex: false };
  const Type = valuesType(type);
  if (checkInteger("length", length, 0, INT32_MAX) === 0 || !canShareMemory)
    return { handle: 0, array: new Type(length) };
  const { c } = core;
  const [handle] =
    core.outputs((slot) => c._sprax_vector_create(typeCode(type), BigInt(length), 1n, slot));
  const [address] = core.outputs((slot) => c._sprax_vector_access(handle, 0, READ, slot));
  c._sprax_vector_release(handle, READ);
  return { handle, array: new Type(structuredClone(core.memory.buffer), address, length) };
}

/** Narrowing must not wrap an index, or round it, into a valid one.
 * @param {Core} core @param {string} name @param {import("../sprax.mjs").Indices | undefined} given
 * @param {number} length */
function indicesIn(core, name, given, length) {
  const indices = checkArray(name, given);
  if (indices.length !== length)
    throw new SpraxError("input", `${name} has ${indices.length} elements, and needs ${length}`);
  if (indices instanceof Int32Array) return core.copyIn(Int32Array, indices);
  const address = core.allocate(4 * length);
  const view = core.view(Int32Array, address, length);
  for (let k = 0; k < length; k++) {
    const index = typeof indices[k] === "bigint" ? Number(indices[k]) : indices[k];
    view[k] = Number(index);
    if (view[k] !== index) checkInteger(`${name}[${k}]`, index, 0, INT32_MAX);
  }
  return address;
}

/** @param {Core} core @param {import("../sprax.mjs").MatrixArrays} arrays
 * @param {Record<string, unknown>} settings */
export function matrixIn(core, arrays, settings) {
  const options = core.options(settings);
  const { rowStart, colStart, complex = false } = arrays;
  const rows = checkInteger("rows", arrays.rows, 0, INT32_MAX);
  const cols = checkInteger("cols", arrays.cols, 0, INT32_MAX);
  const value = checkArray("value", arrays.value);
  const entries = value.length / (complex ? 2 : 1);
  if (rowStart && colStart) throw new SpraxError("input", "give rowStart or colStart, not both");
  if (entries % 1) throw new SpraxError("input", "value must hold two numbers an entry");

  const isSingle = settings.precision === "single" ||
    (!settings.precision && value instanceof Float32Array);
  /** @type {Type} */
  const type = { precision: isSingle ? "single" : "double", complex };
  const row = rowStart
    ? indicesIn(core, "rowStart", rowStart, rows + 1)
    : indicesIn(core, "row", arrays.row, entries);
  const col = colStart
    ? indicesIn(core, "colStart", colStart, cols + 1)
    : indicesIn(core, "col", arrays.col, entries);
  const values = core.copyIn(valuesType(type), value);
  return core.outputs((slot) => core.c._web_matrix_from_arrays(
    rowStart ? CSR : colStart ? CSC : TRIPLETS, typeCode(type), BigInt(rows), BigInt(cols),
    BigInt(entries), row, col, values, options, slot))[0];
}
