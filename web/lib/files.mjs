/** Files: unpacked here, and shown to C in Emscripten's file system, which lives in memory. */
import { orOutOfMemory, SpraxError } from "./errors.mjs";

/** @typedef {import("./core.mjs").Core} Core */

const MOST_NAME_LENGTH = 200; // so that a message has room for its cause
const MOST_BYTES = 2 ** 31 - 1;

/** @param {string} name */
const tooLarge = (name) =>
  new SpraxError("memory", `${name}: is larger than the memory limit, or than 2 GiB`);

/** @param {Blob} packed @param {string} name @param {number} limit @param {() => boolean} stop */
async function gunzip(packed, name, limit, stop) {
  const { DecompressionStream } = /** @type {any} */ (globalThis);
  /** @type {ReadableStreamDefaultReader<Uint8Array>} */
  const reader = packed.stream().pipeThrough(new DecompressionStream("gzip")).getReader();
  const next = () => reader.read().catch(() => {
    throw new SpraxError("input", `${name}: the compressed data are truncated or corrupt`);
  });
  const pieces = [];
  let length = 0;
  for (let piece = await next(); !piece.done; piece = await next()) {
    pieces.push(piece.value);
    length += piece.value.length;
    if (length <= limit && !stop()) continue;
    await reader.cancel();
    throw tooLarge(name); // a caller that cancelled has its own reason
  }
  const bytes = orOutOfMemory(() => new Uint8Array(length));
  pieces.reduce((at, piece) => (bytes.set(piece, at), at + piece.length), 0);
  return bytes;
}

/** An array is not touched again once this returns, unless it is what is returned.
 * @param {unknown} file @param {string} name @param {number} memoryLimit
 * @param {() => boolean} stop @returns {Uint8Array | Promise<Uint8Array>} */
export function unpack(file, name, memoryLimit, stop) {
  const limit = Math.min(memoryLimit, MOST_BYTES);
  if (file instanceof Blob && file.size > limit) throw tooLarge(name);
  if (file instanceof Blob)
    return file.arrayBuffer().then((data) => unpack(data, name, memoryLimit, stop));
  const bytes = file instanceof ArrayBuffer ? new Uint8Array(file) : file;
  if (!(bytes instanceof Uint8Array))
    throw new TypeError("a file must be a Uint8Array, an ArrayBuffer or a Blob");
  const isGzip = bytes[0] === 0x1f && bytes[1] === 0x8b;
  return isGzip ? gunzip(new Blob([bytes]), name, limit, stop) : bytes;
}

/** The last part of a name, as a plain file's.
 * @param {string} name */
function pathFor(name) {
  const last = String(name).replace(/^.*\//s, "").slice(-MOST_NAME_LENGTH);
  const wellFormed = new TextDecoder().decode(new TextEncoder().encode(last.replaceAll("\0", "?")));
  return ["", "-", ".", ".."].includes(wellFormed) ? "input" : wellFormed;
}

/**
 * Lets C read the bytes as a file, and finds the line in a refusal.
 * @template T @param {Core} core @param {Uint8Array} bytes @param {string} name
 * @param {(path: number) => T} read
 */
export function readAsFile(core, bytes, name, read) {
  const path = pathFor(name);
  core.c.FS.writeFile(path, bytes, { canOwn: true });
  core.defer(() => core.c.FS.unlink(path));
  try {
    return read(core.string(path));
  } catch (error) {
    if (error instanceof SpraxError && error.message.startsWith(path)) {
      const place = /^[^:]*:(\d+): /.exec(error.message.slice(path.length));
      if (place) error.line = Number(place[1]);
    }
    throw error;
  }
}

/** @param {Core} core @param {string} name @param {(path: number) => number} write */
export function writtenBytes(core, name, write) {
  if (/\.gz$/i.test(name))
    throw new SpraxError("unsupported", `${name}: files are written uncompressed: leave out .gz`);
  const path = pathFor(name);
  core.check(write(core.string(path)));
  core.defer(() => core.c.FS.unlink(path));
  return core.c.FS.readFile(path);
}
