export class SpraxError extends Error {
  /** @param {import("../sprax.mjs").ErrorCode} code @param {string} message
   * @param {number} [line] */
  constructor(code, message, line) {
    super(message);
    this.name = "SpraxError";
    this.code = code;
    this.line = line;
  }
}

export class NotConvergedError extends SpraxError {
  /** @param {import("../sprax.mjs").Result} result */
  constructor(result) {
    super("not-converged", `not converged: ${result.message}`);
    this.name = "NotConvergedError";
    this.result = result;
  }
}

/** Runs what allocates in JavaScript, where a failure is a RangeError.
 * @template T @param {() => T} allocate */
export function orOutOfMemory(allocate) {
  try {
    return allocate();
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new SpraxError("memory", `out of memory: ${error.message}`);
  }
}

/** An option that was passed over in silence would give another result than was asked for.
 * @template {object} T @param {T} options @param {(keyof T & string)[]} names */
export function checkOptions(options, names) {
  if (typeof options !== "object" || !options || Symbol.iterator in options)
    throw new TypeError(`the options must be an object, such as { ${names.join(", ")} }`);
  for (const name in options)
    if (!names.includes(name))
      throw new SpraxError("input", `unknown option '${name}': expected ${names.join(", ")}`);
  return options;
}

/** @param {string} name @param {unknown} value @param {number} least @param {number} most */
export function checkInteger(name, value, least, most) {
  if (typeof value === "number" && Number.isInteger(value) && value >= least && value <= most)
    return value;
  throw new SpraxError("input",
                       `${name} must be a whole number from ${least} to ${most}, not ${value}`);
}
