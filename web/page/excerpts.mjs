/** Lines of a file, for display. It is read piece by piece, so the page stays responsive. */

const MOST_SEARCHED = 64 << 20;
const MOST_COMMENT_LINES = 60;
const MOST_SHOWN = 300; // characters of a line

/** Ends early at damage, at a binary file such as an archive, or past `limit` characters.
 * @param {Blob} file @param {number} limit */
async function* linesOf(file, limit) {
  const { DecompressionStream } = /** @type {any} */ (globalThis);
  try {
    const [first, second] = new Uint8Array(await file.slice(0, 2).arrayBuffer());
    /** @type {ReadableStream} */
    let bytes = file.stream();
    if (first === 0x1f && second === 0x8b)
      bytes = bytes.pipeThrough(new DecompressionStream("gzip"));
    const reader = bytes.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    for (let seen = 0; seen < limit;) {
      const { value = "\n", done } = await reader.read();
      if (value.includes("\0")) return;
      const lines = (rest + value).split("\n");
      rest = lines.pop()?.slice(0, MOST_SHOWN) ?? "";
      seen += done ? limit : value.length;
      yield lines;
    }
  } catch {
    // The reader of matrices has said what is wrong with the file.
  }
}

/** @param {string} line */
const shown = (line) => line.slice(0, MOST_SHOWN).trimEnd();

/** @param {Blob} file @param {number} number from 1 */
export async function lineOf(file, number) {
  let before = 0;
  for await (const lines of linesOf(file, MOST_SEARCHED)) {
    if (number <= before + lines.length) return shown(lines[number - before - 1]);
    before += lines.length;
  }
  return "";
}

/** The comments at its head.
 * @param {Blob} file */
export async function commentsOf(file) {
  const comments = [];
  for await (const lines of linesOf(file, MOST_COMMENT_LINES * MOST_SHOWN))
    for (const line of lines) {
      if (!/^\s*([%#]|$)/.test(line) || comments.length === MOST_COMMENT_LINES)
        return comments.join("\n");
      if (line.trim() && !/^%%MatrixMarket/i.test(line)) comments.push(shown(line));
    }
  return comments.join("\n");
}
