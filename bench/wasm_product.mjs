// The WebAssembly side of web_product.py. Each line of input is a job, and gets a line of output.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

/** @type {import("../web/sprax.mjs").Sprax} */
const sprax = await (await import(new URL("../build/web/sprax.mjs", import.meta.url).href))
  .default({ threads: 2 });

/** @param {() => Promise<unknown>} call @param {number} calls */
async function secondsPerCall(call, calls) {
  const start = performance.now();
  for (let k = 0; k < calls; k++) await call();
  return (performance.now() - start) / 1000 / calls;
}

/** As spmv.py's timing, once V8 has had as long again to optimise.
 * @param {() => Promise<unknown>} call @param {number} seconds */
async function timed(call, seconds) {
  for (const end = performance.now() + 1000 * seconds; performance.now() < end;) await call();
  const calls = Math.ceil(seconds / 9 / await secondsPerCall(call, 3));
  const samples = [];
  while (samples.length < 9) samples.push(await secondsPerCall(call, calls));
  return samples.sort((s, t) => s - t)[4];
}

for await (const line of createInterface({ input: process.stdin })) {
  const { folder, rows, cols, threads, seconds } = JSON.parse(line);
  /** @type {(name: string) => ArrayBuffer} */
  const read = (name) => new Uint8Array(readFileSync(`${folder}/${name}`)).buffer;
  const [rowStart, col] = ["start", "col"].map((name) => new Int32Array(read(name)));
  const [value, x, expected, slack] =
    ["value", "x", "y", "slack"].map((name) => new Float64Array(read(name)));
  const a = await sprax.matrix({ rows, cols, rowStart, col, value }, { threads });
  const format = await a.tune({ products: 100_000 });
  const y = new Float64Array(rows);
  const [heldX, heldY] = [await sprax.hold(x), await sprax.hold(y)];
  const held = await timed(() => a.multiplyHeld(heldX, heldY), seconds);
  const copied = await timed(() => a.multiply(x, { out: y }), seconds);
  const [heapX, heapY] = [await sprax.array(cols), await sprax.array(rows)];
  heapX.set(x);
  const inPlace = await timed(() => a.multiply(heapX, { out: heapY }), seconds);
  const right = [y, heapY, await heldY.values()].every(
    (found) => expected.every((wanted, i) => Math.abs(found[i] - wanted) <= slack[i]));
  for (const handle of [a, heldX, heldY]) handle.free();
  console.log(JSON.stringify({ format, held, inPlace, copied, right }));
}
