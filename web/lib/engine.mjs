/** The library's calls, on plain data that can pass between threads. Handles go by number. */
import {
  canBe, loneVectorIn, matrixIn, newArray, newVector, overlap, realsIn, typeOf, valuesType,
  vectorIn, vectorOut, viewOf,
} from "./arrays.mjs";
import { Core } from "./core.mjs";
import { checkInteger, orOutOfMemory, SpraxError } from "./errors.mjs";
import { readAsFile, unpack, writtenBytes } from "./files.mjs";

/**
 * @typedef {import("../sprax.mjs").Shape} Shape
 * @typedef {import("../sprax.mjs").Vector} Vector
 * @typedef {import("../sprax.mjs").Values} Values
 * @typedef {Record<string, unknown>} Settings
 * @typedef {{matrix: number, rhs: number, shape: Shape, users: number}} System
 * @typedef {{b?: Vector | null, guess?: Vector, transpose: boolean, settings: Settings}} Request
 */

const MOST_CELLS = 4096;

/** @template T @param {Map<number, T>} handles @param {number} id */
function lookUp(handles, id) {
  const found = handles.get(id);
  if (!found) throw new SpraxError("closed", "the handle has been freed");
  return found;
}

export class Engine {
  #core;
  #c;
  /** A solver shares its matrix's system.
   * @type {Map<number, {system: System, solver: number}>} */
  #handles = new Map();
  /** @type {Map<number, number>} */
  #vectors = new Map();
  #made = 0;
  /** @type {SpraxError | null} */
  #ended = null;

  /** @param {Core} core */
  constructor(core) {
    this.#core = core;
    this.#c = core.c;
    core.c.FS.mkdir("/files");
    core.c.FS.chdir("/files");
  }

  /** @param {import("./core.mjs").Limits} limits */
  static async start(limits) {
    return new Engine(await Core.start(limits));
  }

  /** The way in to each method below.
   * @param {string} name @param {any[]} args @param {import("./core.mjs").Hooks} hooks
   * @returns {Promise<any>} */
  async run(name, args, hooks) {
    if (name === "read" || name === "readVector") {
      const bytes = unpack(args[0], args[1], this.#c.memoryLimit, hooks.isCancelled);
      args[0] = bytes instanceof Promise ? await bytes : bytes; // the caller may reuse its own
    }
    if (this.#ended) throw this.#ended;
    this.#c.host = hooks;
    try {
      return orOutOfMemory(() => /** @type {any} */ (this)[name](...args));
    } catch (error) {
      if (!(error instanceof WebAssembly.RuntimeError)) throw error;
      this.#ended = new SpraxError("internal", `sprax failed, and must be loaded again: ${error}`);
      throw this.#ended;
    } finally {
      if (!this.#ended) this.#core.cleanUp();
    }
  }

  close() {
    const { unusedWorkers, runningWorkers } = this.#c.PThread;
    for (const worker of [...unusedWorkers, ...runningWorkers]) worker.terminate();
    this.#ended = new SpraxError("closed", "this instance of sprax has been closed");
  }

  about() {
    const [formats, methods, preconditioners] = [0, 1, 2].map((catalogue) => {
      const names = [];
      for (let name; (name = this.#c._sprax_catalogue_name(catalogue, names.length));)
        names.push(this.#core.text(name));
      return names;
    });
    const version = this.#core.text(this.#c._sprax_version());
    return { version, threads: this.#c.threads, formats, methods, preconditioners };
  }

  /** @param {System} system */
  #register(system, solver = 0) {
    system.users++;
    this.#handles.set(++this.#made, { system, solver });
    return this.#made;
  }

  /** @param {number} matrix */
  #adopt(matrix, rhs = 0) {
    const shape = {
      rows: Number(this.#c._sprax_matrix_rows(matrix)),
      cols: Number(this.#c._sprax_matrix_cols(matrix)),
      nnz: Number(this.#c._sprax_matrix_entries(matrix)),
      ...typeOf(this.#c._sprax_matrix_type(matrix)),
      hasRhs: rhs !== 0,
    };
    return { ...shape, id: this.#register({ matrix, rhs, shape, users: 0 }) };
  }

  /** @param {number} id */
  #find(id) {
    return lookUp(this.#handles, id);
  }

  /** @param {number} id */
  free(id) {
    this.#core.destroy("vector", this.#vectors.get(id) ?? 0);
    if (this.#vectors.delete(id)) return;
    const { system, solver } = this.#find(id);
    this.#handles.delete(id);
    this.#core.destroy("solver", solver);
    if (--system.users > 0) return;
    this.#core.destroy("matrix", system.matrix);
    this.#core.destroy("vector", system.rhs);
  }

  /** @param {any} bytes @param {string} name @param {Settings} settings */
  read(bytes, name, settings) {
    const options = this.#core.options(settings);
    const [matrix, rhs] = readAsFile(this.#core, bytes, name, (path) =>
      this.#core.outputs((a, b) => this.#c._sprax_matrix_read(path, options, a, b)));
    return this.#adopt(matrix, rhs);
  }

  /** @param {any} bytes @param {string} name @param {Settings} settings */
  readVector(bytes, name, settings) {
    const options = this.#core.options(settings);
    return vectorOut(this.#core, readAsFile(this.#core, bytes, name, (path) =>
      this.#core.temporary("vector", (x) => this.#c._sprax_vector_read(path, options, x))));
  }

  /** @param {Vector} x @param {string} name */
  writeVector(x, name) {
    const handle = loneVectorIn(this.#core, x);
    return writtenBytes(this.#core, name, (path) => this.#c._sprax_vector_write(handle, path, 0));
  }

  /** @param {import("../sprax.mjs").MatrixArrays} arrays @param {Settings} settings */
  matrix(arrays, settings) {
    return this.#adopt(matrixIn(this.#core, arrays, settings));
  }

  /** @param {string} spec @param {Settings} settings */
  gallery(spec, settings) {
    const text = this.#core.string(spec);
    const options = this.#core.options(settings);
    return this.#adopt(this.#core.outputs((a) => this.#c._sprax_gallery(text, options, a))[0]);
  }

  /** @param {System} system @param {import("./arrays.mjs").HeapVector} x
   * @param {boolean} transpose @param {Values} [room] an array of the heap, used if it suits */
  #product({ matrix, shape }, x, transpose, room) {
    const { precision, complex, columns } = x;
    const layout = { precision, complex, columns, rows: transpose ? shape.cols : shape.rows };
    const suits = canBe(room, layout) && !overlap(room, viewOf(this.#core, x));
    const y = newVector(this.#core, layout, suits ? room : null);
    this.#core.check(this.#c._web_multiply(matrix, transpose ? 1 : 0, x.handle, y.handle));
    return y;
  }

  /** @param {number} id @param {Vector} x @param {boolean} transpose
   * @param {Values | undefined} out @param {{x: boolean, out: boolean}} inHeap */
  multiply(id, x, transpose, out, inHeap) {
    const { system } = this.#find(id);
    const { precision, complex, rows, cols } = system.shape;
    const layout = { precision, complex, columns: 1, rows: transpose ? rows : cols };
    const input = inHeap.x && canBe(x, layout)
      ? newVector(this.#core, layout, x)
      : vectorIn(this.#core, "x", x, layout.rows, layout);
    const y = this.#product(system, input, transpose, inHeap.out ? out : undefined);
    if (!out) return this.#core.copyOut(valuesType(y), y.address, realsIn(y));
    if (!(out instanceof Float64Array || out instanceof Float32Array))
      throw new TypeError("out must be a Float64Array or a Float32Array");
    if (out.length !== realsIn(y))
      throw new SpraxError("input", `out has room for ${out.length} values, not ${realsIn(y)}`);
    if (!inHeap.out || out.byteOffset !== y.address) out.set(viewOf(this.#core, y));
    return out;
  }

  /** @param {number} length @param {"single" | "double"} precision */
  array(length, precision) {
    const { handle, array } = newArray(this.#core, length, precision);
    if (handle) this.#vectors.set(++this.#made, handle);
    return { id: handle && this.#made, array };
  }

  /** @param {Vector} x */
  hold(x) {
    const given = loneVectorIn(this.#core, x);
    const [kept] = this.#core.outputs((slot) => this.#c._sprax_vector_clone(given, slot));
    this.#vectors.set(++this.#made, kept);
    return { id: this.#made };
  }

  /** @param {number} id */
  values(id) {
    return vectorOut(this.#core, lookUp(this.#vectors, id)).values;
  }

  /** @param {number} id @param {number} x @param {number} y @param {boolean} transpose */
  multiplyHeld(id, x, y, transpose) {
    this.#core.check(this.#c._web_multiply(this.#find(id).system.matrix, transpose ? 1 : 0,
                                           lookUp(this.#vectors, x), lookUp(this.#vectors, y)));
  }

  /** @param {number} id @param {number} products @param {number} seconds */
  tune(id, products, seconds) {
    const { matrix } = this.#find(id).system;
    checkInteger("products", products, 0, Number.MAX_SAFE_INTEGER);
    this.#core.check(this.#c._sprax_matrix_tune(matrix, BigInt(products), seconds));
    return this.#core.text(this.#c._sprax_matrix_format(matrix));
  }

  /** @param {number} id @param {string} format */
  setFormat(id, format) {
    const { matrix } = this.#find(id).system;
    this.#core.check(this.#c._sprax_matrix_set_format(matrix, this.#core.string(format)));
    return this.#core.text(this.#c._sprax_matrix_format(matrix));
  }

  /** @param {(rendering: number, slot: number) => number} render */
  #explanation(render, withText = true) {
    const text = withText ? this.#core.rendered(render, "text") : "";
    return { ...JSON.parse(this.#core.rendered(render, "json")), text };
  }

  /** @param {number} id @param {boolean} withText
   * @returns {import("../sprax.mjs").Explanation} */
  explain(id, withText) {
    const { matrix } = this.#find(id).system;
    return this.#explanation((how, text) => this.#c._sprax_matrix_explain(matrix, how, text),
                             withText);
  }

  /** Views of the matrix's own arrays. Offsets have 64 bits, of which the upper 32 are zero.
   * @param {System} system */
  #arrays({ matrix, shape }) {
    const core = this.#core;
    const [start, col, value] =
      core.outputs((...slots) => this.#c._web_matrix_arrays(matrix, ...slots));
    const halves = core.view(Int32Array, start, 2 * (shape.rows + 1));
    return { startOf: (/** @type {number} */ i) => halves[2 * i], col, value };
  }

  /** @param {number} id @returns {import("../sprax.mjs").Csr} */
  toCsr(id) {
    const { system } = this.#find(id);
    const { rows, cols, nnz, complex } = system.shape;
    const { startOf, col, value } = this.#arrays(system);
    return {
      rows, cols, complex,
      rowStart: new Int32Array(rows + 1).map((_, i) => startOf(i)),
      col: this.#core.copyOut(Int32Array, col, nnz),
      value: this.#core.copyOut(valuesType(system.shape), value, complex ? 2 * nnz : nnz),
    };
  }

  /** @param {number} id @param {number} cells @returns {import("../sprax.mjs").Density} */
  density(id, cells) {
    const { system } = this.#find(id);
    const { rows, cols, nnz } = system.shape;
    const side = Math.ceil(Math.max(rows, cols, 1) / checkInteger("cells", cells, 1, MOST_CELLS));
    const [width, height] = [cols, rows].map((size) => Math.ceil(size / side));
    const counts = new Uint32Array(width * height);
    const { startOf, col } = this.#arrays(system);
    const columns = this.#core.view(Int32Array, col, nnz);
    for (let i = 0, k = 0; i < rows; i++) {
      const line = Math.floor(i / side) * width;
      for (const end = startOf(i + 1); k < end; k++) counts[line + (columns[k] / side | 0)]++;
    }
    return { side, width, height, counts };
  }

  /** @param {number} id @param {Settings} settings */
  solver(id, settings) {
    const { system } = this.#find(id);
    const options = this.#core.options(settings);
    const [solver] = this.#core.outputs(
      (slot) => this.#c._sprax_solver_create(system.matrix, options, slot));
    return { id: this.#register(system, solver) };
  }

  /** A file's own right-hand side is for A, not for its transpose.
   * @param {System} system @param {Request} request */
  #rightHandSide(system, { b, transpose }) {
    const core = this.#core;
    const { shape } = system;
    const [equations, unknowns] = transpose ? [shape.cols, shape.rows] : [shape.rows, shape.cols];
    const given = b ?? (shape.hasRhs && !transpose ? vectorOut(core, system.rhs) : null);
    /** @type {import("../sprax.mjs").Result["rhs"]} */
    const origin = b ? "given" : given === null ? "ones" : "file";
    const ones = () => vectorIn(core, "x", new Float64Array(unknowns).fill(1), unknowns, shape);
    const vector = given === null
      ? this.#product(system, ones(), transpose)
      : vectorIn(core, "b", given, equations, shape);
    return { vector, origin, unknowns };
  }

  /** @param {number} id of a solver, or of a matrix to solve with once @param {Request} request
   * @returns {import("../sprax.mjs").Result} */
  solve(id, request) {
    const [core, c] = [this.#core, this.#c];
    const { system, solver: kept } = this.#find(id);
    const options = core.options(request.settings);
    const solver = kept ||
      core.temporary("solver", (slot) => c._sprax_solver_create(system.matrix, options, slot));
    const { vector: b, origin, unknowns } = this.#rightHandSide(system, request);
    const x = request.guess
      ? vectorIn(core, "guess", request.guess, unknowns, b)
      : newVector(core, { ...b, rows: unknowns });

    /** @type {import("../sprax.mjs").Verdict[]} */
    const verdicts = [];
    c.host.onResult = (verdict) => verdicts.push(verdict);
    core.check(c._web_solve(solver, b.handle, request.transpose ? 1 : 0, Boolean(request.guess),
                            Boolean(c.host.onProgress), options, x.handle));
    const history = c._sprax_solver_history(solver, core.slot);
    return {
      ...verdicts[0],
      history: core.copyOut(Float64Array, history, core.slots[0]),
      x: core.copyOut(valuesType(x), x.address, realsIn(x)),
      columns: x.columns,
      complex: x.complex,
      rhs: origin,
      explanation: this.#explanation((how, text) => c._sprax_solver_explain(solver, how, text)),
    };
  }

  /** @param {Settings} settings @param {(bench: number, options: number) => number} add
   * @returns {import("../sprax.mjs").BenchReport} */
  #report(settings, add) {
    const bench = this.#core.temporary("bench", (slot) => this.#c._sprax_bench_create(slot));
    this.#core.check(add(bench, this.#core.options(settings)));
    return JSON.parse(
      this.#core.rendered((how, text) => this.#c._sprax_bench_report(bench, how, text), "json"));
  }

  /** @param {number} id @param {Settings} settings */
  bench(id, settings) {
    const { matrix } = this.#find(id).system;
    return this.#report(settings, (bench, options) =>
      this.#c._sprax_bench_add(bench, this.#core.string("matrix"), matrix, options));
  }

  /** @param {number} seconds @param {Settings} settings */
  benchGallery(seconds, settings) {
    return this.#report(settings, (bench, options) =>
      this.#c._sprax_bench_add_gallery(bench, seconds, options, 0, 0));
  }
}
