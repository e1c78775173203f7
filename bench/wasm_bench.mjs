// `sprax bench --json` for WebAssembly under Node: wasm_bench.mjs SITE MATRIX... [KEY=VALUE]...
// A matrix is a file, gallery:SPEC, or training:SECONDS for the matrices that calibration uses.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { pathToFileURL } from "node:url";

const [site, ...words] = process.argv.slice(2);
/** @type {(word: string) => boolean} */
const isSetting = (word) => /^\w+=/.test(word);
const options = Object.fromEntries(words.filter(isSetting).map((word) => word.split("=")));
/** @type {import("../web/sprax.mjs").Sprax} */
const sprax = await (await import(pathToFileURL(`${site}/sprax.mjs`).href)).default();

/** @param {string} name */
async function bench(name) {
  const [, kind, rest] = /^(gallery|training):(.*)/.exec(name) ?? [];
  if (kind === "training") return sprax.benchGallery(Number(rest), options);
  const a = await (kind
    ? sprax.gallery(rest, options)
    : sprax.read(readFileSync(name), { ...options, name: basename(name) }));
  const report = await sprax.bench(a, options);
  a.free();
  return { ...report, matrices: report.matrices.map((run) => ({ ...run, name })) };
}

const reports = [];
for (const name of words.filter((word) => !isSetting(word))) reports.push(await bench(name));
console.log(JSON.stringify({ ...reports[0], matrices: reports.flatMap((r) => r.matrices) }));
