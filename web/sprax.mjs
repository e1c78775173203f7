/** The module's face: handles and promises, over a link to the engine. See sprax.d.mts. */
import { checkOptions, NotConvergedError, SpraxError } from "./lib/errors.mjs";
import { LocalLink, WorkerLink } from "./lib/link.mjs";

export { NotConvergedError, SpraxError };

/** @typedef {import("./lib/link.mjs").Link} Link */
/** @typedef {import("./sprax.mjs").Vector} Vector */

/** @type {FinalizationRegistry<() => void>} */
const collected = new FinalizationRegistry((release) => release());

/** @type {(link: Link, id: number, life: number) => () => void} */
const releaser = (link, id, life) => () => {
  if (life === link.life) link.call("free", [id]).catch(() => {}); // it may end meanwhile
};

/** The instance whose heap each array of `sprax.array` lies in, by the array's buffer.
 * @type {WeakMap<ArrayBufferLike, Link>} */
const heaps = new WeakMap();

/** @param {unknown} array @param {Link} link */
const isInHeap = (array, link) => ArrayBuffer.isView(array) && heaps.get(array.buffer) === link;

/** Each has a buffer object of its own, which its subarrays keep alive. So its room is never
 * reused while any view can write to it.
 * @param {Link} link @param {number} length @param {"single" | "double"} precision */
async function newArray(link, length, precision) {
  const { id, array } = await link.call("array", [length, precision]);
  if (id) {
    heaps.set(array.buffer, link);
    collected.register(array.buffer, releaser(link, id, link.life));
  }
  return /** @type {any} */ (array);
}

class Handle {
  #id;
  #life;
  #link;

  /** @param {Link} link @param {number} id */
  constructor(link, id) {
    this.#link = link;
    this.#id = id;
    this.#life = link.life;
    collected.register(this, releaser(link, id, link.life), this);
  }

  get freed() {
    return this.#life !== this.#link.life;
  }

  free() {
    collected.unregister(this);
    releaser(this.#link, this.#id, this.#life)();
    this.#life = NaN;
  }

  /** The engine's name for a handle, which must be of the class that this is called on.
   * @param {unknown} handle @param {Link} link */
  static idOf(handle, link) {
    if (!(handle instanceof this) || handle.#link !== link)
      throw new TypeError(`expected a ${this.name} from this instance of sprax`);
    if (!handle.freed) return handle.#id;
    throw new SpraxError("closed", Number.isNaN(handle.#life)
      ? "the handle has been freed"
      : "the handle was lost when its instance was closed, or restarted to cancel a call");
  }
}

/** @typedef {import("./sprax.mjs").HeldVector} PublicHeldVector @implements {PublicHeldVector} */
class HeldVector extends Handle {
  #link;

  /** @param {Link} link @param {number} id */
  constructor(link, id) {
    super(link, id);
    this.#link = link;
  }

  async values() {
    return this.#link.call("values", [HeldVector.idOf(this, this.#link)]);
  }
}

/** @typedef {import("./sprax.mjs").Matrix} PublicMatrix @implements {PublicMatrix} */
class Matrix extends Handle {
  #link;

  /** @param {Link} link @param {import("./sprax.mjs").Shape & {id: number}} made */
  constructor(link, made) {
    super(link, made.id);
    this.#link = link;
    this.rows = made.rows;
    this.cols = made.cols;
    this.nnz = made.nnz;
    this.precision = made.precision;
    this.complex = made.complex;
    this.hasRhs = made.hasRhs;
    Object.freeze(this);
  }

  get #id() {
    return Handle.idOf(this, this.#link);
  }

  /** @param {Vector} x @param {Parameters<PublicMatrix["multiply"]>[1]} options */
  async multiply(x, options = {}) {
    const { transpose = false, out } = checkOptions(options, ["transpose", "out"]);
    const inHeap = { x: isInHeap(x, this.#link), out: isInHeap(out, this.#link) };
    const y = await this.#link.call("multiply", [this.#id, x, transpose, out, inHeap]);
    if (out && y !== out && !inHeap.out) out.set(y); // a worker fills its own copy
    return out ?? y;
  }

  /** @param {PublicHeldVector} x @param {PublicHeldVector} y
   * @param {Parameters<PublicMatrix["multiplyHeld"]>[2]} options */
  async multiplyHeld(x, y, options = {}) {
    const { transpose = false } = checkOptions(options, ["transpose"]);
    const [from, to] = [HeldVector.idOf(x, this.#link), HeldVector.idOf(y, this.#link)];
    return this.#link.call("multiplyHeld", [this.#id, from, to, transpose]);
  }

  /** @param {Parameters<PublicMatrix["tune"]>[0]} options */
  async tune(options = {}) {
    const { products = 1000, trialSeconds = 0, signal } =
      checkOptions(options, ["products", "trialSeconds", "signal"]);
    return this.#link.call("tune", [this.#id, products, trialSeconds], { signal });
  }

  /** @param {string} format */
  async setFormat(format) {
    return this.#link.call("setFormat", [this.#id, format]);
  }

  /** @param {Parameters<PublicMatrix["explain"]>[0]} options */
  async explain(options = {}) {
    const { text = true, signal } = checkOptions(options, ["text", "signal"]);
    return this.#link.call("explain", [this.#id, text], { signal });
  }

  /** @param {number} cells */
  async density(cells) {
    return this.#link.call("density", [this.#id, cells]);
  }

  async toCsr() {
    return this.#link.call("toCsr", [this.#id]);
  }
}

/**
 * @param {Link} link
 * @param {number} id of a solver, or a matrix to solve with once
 * @param {Vector | null | undefined} b
 * @param {import("./sprax.mjs").SolveOptions} options
 */
async function solve(link, id, b, options) {
  const { signal, onProgress, guess, transpose = false, check = true, ...settings } = options;
  const request = { b, guess, transpose, settings };
  const result = await link.call("solve", [id, request], { signal, onProgress });
  if (check && !result.converged) throw new NotConvergedError(result);
  return result;
}

/** @typedef {import("./sprax.mjs").Solver} PublicSolver @implements {PublicSolver} */
class Solver extends Handle {
  #link;

  /** @param {Link} link @param {number} id */
  constructor(link, id) {
    super(link, id);
    this.#link = link;
  }

  /** @param {Vector | null} [b] @param {import("./sprax.mjs").SolveOptions} options */
  async solve(b, options = {}) {
    return solve(this.#link, Solver.idOf(this, this.#link), b, options);
  }
}

/** @param {import("./sprax.mjs").FileData} file */
function nameOf(file) {
  return /** @type {File | undefined} */ (file)?.name ?? "input";
}

/** @type {typeof import("./sprax.mjs").default} */
const load = async (given = {}) => {
  const { worker = typeof window === "object", ...limits } =
    checkOptions(given, ["threads", "worker", "memoryLimit"]);
  /** @type {Link} */
  const link = worker ? new WorkerLink(limits) : await LocalLink.start(limits);
  const about = await link.call("about", []).catch((error) => {
    link.close();
    throw error;
  });
  /** @param {unknown} a */
  const idOf = (a) => Matrix.idOf(a, link);
  return {
    ...about,
    read: async (file, { signal, name = nameOf(file), ...settings } = {}) =>
      new Matrix(link, await link.call("read", [file, name, settings], { signal })),
    readVector: async (file, { signal, name = nameOf(file), ...settings } = {}) =>
      link.call("readVector", [file, name, settings], { signal }),
    writeVector: async (x, name) => link.call("writeVector", [x, name]),
    matrix: async (arrays, { signal, ...settings } = {}) =>
      new Matrix(link, await link.call("matrix", [arrays, settings], { signal })),
    gallery: async (spec, { signal, ...settings } = {}) =>
      new Matrix(link, await link.call("gallery", [spec, settings], { signal })),
    array: async (/** @type {number} */ length, /** @type {any} */ precision = "double") =>
      newArray(link, length, precision),
    hold: async (x) => new HeldVector(link, (await link.call("hold", [x])).id),
    solve: async (a, b, options = {}) => solve(link, idOf(a), b, options),
    solver: async (a, { signal, ...settings } = {}) =>
      new Solver(link, (await link.call("solver", [idOf(a), settings], { signal })).id),
    bench: async (a, { signal, ...settings } = {}) =>
      link.call("bench", [idOf(a), settings], { signal }),
    benchGallery: async (seconds, { signal, ...settings } = {}) =>
      link.call("benchGallery", [seconds, settings], { signal }),
    close: () => link.close(),
  };
};

export default load;
