/** The page. The module computes in a worker, so this thread only draws. */
import load from "../sprax.mjs";
import { ConvergencePlot } from "./charts.mjs";
import { count, counted, duration, find, make } from "./dom.mjs";
import { commentsOf } from "./excerpts.mjs";
import { matrixFirst, readEither, readMatrix, readRightHandSide } from "./inputs.mjs";
import { cancel, Task } from "./task.mjs";
import { routeName, showMatrix, showPattern, showPlan, showRace, showRoutes } from "./views.mjs";

/**
 * @typedef {import("../sprax.mjs").Matrix} Matrix
 * @typedef {{name: string, file?: File, spec?: string, url?: string}} Source
 */

const PATTERN_CELLS = 150;
const SAMPLES = [
  { name: "Heated plate", note: "A small file", url: "page/heated_plate.mtx" },
  { name: "3D Poisson", note: "A million unknowns", spec: "poisson7:100" },
  { name: "Porous rock", note: "Varying coefficients", spec: "diffusion7:50" },
  { name: "Shuffled mesh", note: "3 × 3 blocks", spec: "mesh:2e4:3:2500" },
  { name: "Random", note: "No locality at all", spec: "random:1e5" },
  { name: "Least squares", note: "Tall and thin", spec: "random:3e4:1e4:6" },
];

const [opening, solving, racing] = ["#open", "#solve", "#race"].map((id) => new Task(find(id)));
const plot = new ConvergencePlot(find("#convergence"));
// A phone may refuse to reserve the addresses of the largest heap.
const starting = load().catch(() => load({ memoryLimit: 2 ** 30 }));

/**
 * @type {{source?: Source, matrix?: Matrix, density?: import("../sprax.mjs").Density,
 *   result?: import("../sprax.mjs").Result}}
 */
let state = {};

/** The last that was loaded. It serves each matrix that it fits, so it may come before its own.
 * @type {import("./inputs.mjs").RightHandSide | undefined} */
let rightHandSide;

/** Where the page is not isolated, cancelling loses the matrix, so it is read again.
 * @param {AbortSignal} signal */
async function currentMatrix(signal) {
  if (state.matrix && !state.matrix.freed) return state.matrix;
  const sprax = await starting;
  const { file, spec = "" } = /** @type {Source} */ (state.source);
  state.matrix = await (file ? readMatrix(sprax, file, signal) : sprax.gallery(spec, { signal }));
  return state.matrix;
}

function clearSolution() {
  state.result = undefined;
  find("#download").disabled = true;
  find("#progress").textContent = "";
  plot.clear(Number(find("#rtol").value));
  showRoutes([]);
}

/** @param {Matrix} a */
function listRightHandSides(a) {
  const b = rightHandSide?.rows === a.rows ? rightHandSide : null;
  find("#rhs").replaceChildren(
    ...b ? [new Option(b.name, "loaded")] : [],
    new Option(a.hasRhs ? "The file's own" : "A times ones", "default"),
    new Option("All ones", "ones"));
  clearSolution();
  solving.say(b ? `b is ${b.name}, with ${counted(b.columns, "column")}.` : "");
}

/** @param {Source} source @param {Matrix} [matrix] if it has been read */
function turnTo(source, matrix) {
  state.matrix?.free();
  state = { source, matrix };
}

/** @param {AbortSignal} signal */
async function showCurrent(signal) {
  const { name, file } = /** @type {Source} */ (state.source);
  const a = await currentMatrix(signal);
  await a.tune({ signal });
  const { features, plan } = await a.explain({ text: false, signal });
  state.density = await a.density(PATTERN_CELLS);
  showMatrix(name, a, features, file ? await commentsOf(file) : "");
  signal.throwIfAborted();
  for (const button of find("#samples").children)
    button.setAttribute("aria-pressed", String(button.value === name));
  showPlan(plan);
  listRightHandSides(a);
  racing.say(showRace(null));
  opening.say("");
  find("#workspace").hidden = false;
  showPattern(state.density);
  return a;
}

/** @param {string} name @param {(signal: AbortSignal) => Promise<void>} work */
function open(name, work) {
  opening.run(`Opening ${name}`, "The input could not be opened", (signal) => {
    find("#workspace").hidden = true;
    for (const button of find("#samples").children) button.setAttribute("aria-pressed", "false");
    return work(signal);
  });
}

/** @param {Source} sample */
function openSample({ name, spec, url }) {
  open(name, async (signal) => {
    const file = url ? new File([await (await fetch(url, { signal })).blob()], url) : undefined;
    turnTo({ name, spec, file });
    await showCurrent(signal);
  });
}

/** @param {File} file */
function openRightHandSide(file) {
  solving.run(`Reading ${file.name}`, "The right-hand side could not be used", async (signal) => {
    const a = await currentMatrix(signal);
    const b = await readRightHandSide(await starting, file, signal);
    if (b.rows !== a.rows)
      throw new Error(`${file.name}: has ${counted(b.rows, "row")}, not ${count(a.rows)}`);
    rightHandSide = b;
    listRightHandSides(a);
  });
}

/** A right-hand side leaves the matrix as it is. It may have cancelled the reading of that
 * matrix, so a file that is cancelled stays the source, to be read again.
 * @param {File} file @param {AbortSignal} signal */
async function take(file, signal) {
  const before = state;
  const source = { name: file.name, file };
  state = { source };
  const { matrix, b } = await readEither(await starting, file, signal).catch((error) => {
    if (signal.aborted) before.matrix?.free();
    else state = before;
    throw error;
  });
  state = before;
  if (matrix) turnTo(source, matrix);
  rightHandSide = b ?? rightHandSide;
  return b;
}

/** @param {File[]} files a matrix, a right-hand side, or both */
function openFiles(files) {
  const [first, second, extra] = matrixFirst(files);
  if (extra) opening.fail("Too many files", "Drop one matrix, and at most one right-hand side.");
  else if (first) open(first.name, async (signal) => {
    const b = await take(first, signal);
    if (b && second) await take(second, signal);
    const a = state.source && await showCurrent(signal);
    if (b && b.rows !== a?.rows)
      opening.say(`${b.name} is a right-hand side. Drop a matrix with ${counted(b.rows, "row")}.`);
    if (!b && second) openRightHandSide(second);
  });
}

/** @param {import("../sprax.mjs").Result} result */
function showResult(result) {
  state.result = result;
  plot.clear();
  result.history.forEach((residual, iteration) => plot.add(iteration, residual));
  showRoutes(result.explanation.routes);
  find("#progress").textContent = "";
  find("#download").disabled = false;
  const isSquare = state.matrix?.rows === state.matrix?.cols;
  const measure = isSquare ? "residual" : "residual of the normal equations";
  const figures = `${measure} ${Number(result.residual).toExponential(1)} after ${
    counted(result.iterations, "iteration")}, in ${duration(result.seconds)}`;
  if (result.converged) solving.say(`Converged: ${figures}.`, "good");
  else solving.say(`Not converged: ${figures}; ${result.message}.`, "bad");
}

function solve() {
  solving.run("Solving", "The solve failed", async (signal) => {
    clearSolution();
    const a = await currentMatrix(signal);
    const choice = find("#rhs").value;
    const ones = choice === "ones" ? new Float64Array(a.rows).fill(1) : null;
    const progress = find("#progress");
    let column = 0;
    let worded = -Infinity; // when: a small system iterates faster than text can be set
    showResult(await (await starting).solve(a, choice === "loaded" ? rightHandSide : ones, {
      rtol: find("#rtol").value.trim(),
      method: find("#method").value,
      preconditioner: find("#preconditioner").value,
      check: false,
      signal,
      onProgress(now) {
        if (now.column !== column) plot.clear();
        column = now.column;
        plot.add(now.iteration, now.residual);
        if (now.seconds < worded + 0.05) return;
        worded = now.seconds;
        progress.textContent = `Iteration ${count(now.iteration)} of ${routeName(now)}: residual ${
          now.residual.toExponential(1)}`;
      },
    }));
  });
}

function race() {
  racing.run("Timing each format", "The race failed", async (signal) => {
    showRace(null);
    const a = await currentMatrix(signal);
    racing.say(showRace((await (await starting).bench(a, { signal })).matrices[0]));
  });
}

async function download() {
  if (!state.result) return;
  const { x: values, columns, complex } = state.result;
  try {
    const bytes = await (await starting).writeVector({ values, columns, complex }, "x.mtx");
    const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
    Object.assign(make("a"), { href, download: "x.mtx" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    solving.fail("x could not be written", error);
  }
}

/** @param {HTMLInputElement} input @param {(files: File[]) => void} take */
function onChosen(input, take) {
  input.addEventListener("change", () => {
    const files = Array.from(input.files ?? []);
    input.value = ""; // so that the same file can be chosen again, once mended
    if (files.length > 0) take(files);
  });
}

/** A file may land anywhere. On the button for b, it is the right-hand side. */
function acceptDrops() {
  const zones = [find("#matrix-drop"), find("#rhs-drop")];
  /** @param {DragEvent} event */
  const mark = (event) => {
    event.preventDefault();
    const zone = zones[Number(event.composedPath().includes(zones[1]))];
    for (const each of zones)
      each.classList.toggle("over", each === zone && event.type === "dragover");
    return zone;
  };
  addEventListener("dragover", mark);
  addEventListener("dragleave", mark);
  addEventListener("drop", (event) => {
    const files = Array.from(event.dataTransfer?.files ?? []);
    if (mark(event) === zones[1] && files.length === 1) openRightHandSide(files[0]);
    else openFiles(files);
  });
}

function connect() {
  find("#samples").append(...SAMPLES.map((sample) => Object.assign(
    make("button", make("strong", sample.name), make("span", sample.note)),
    { value: sample.name, onclick: () => openSample(sample) })));
  addEventListener("submit", (event) => event.preventDefault());
  find("#generate").addEventListener("submit", () => {
    const spec = find("#spec").value.trim().replace(/^gallery:/, "");
    openSample({ name: spec, spec });
  });
  find("#solve-form").addEventListener("submit", solve);
  find("#race .start").addEventListener("click", race);
  find("#download").addEventListener("click", download);
  onChosen(find("#matrix-file"), openFiles);
  onChosen(find("#rhs-file"), ([file]) => openRightHandSide(file));
  acceptDrops();
  addEventListener("keydown", (event) => event.key === "Escape" && cancel());
  matchMedia("(prefers-color-scheme: dark)")
    .addEventListener("change", () => state.density && showPattern(state.density));
}

/** @param {import("../sprax.mjs").Sprax} sprax */
function introduce({ version, threads, methods, preconditioners }) {
  /** @param {string[]} names */
  const choices = (...names) => [...new Set(names)].map((name) => new Option(name));
  const needSuiteSparse = ["cholesky", "klu", "umfpack", "qr"];
  const builtIn = preconditioners.filter((name) => !needSuiteSparse.includes(name));
  find("#method").append(...choices("auto", "direct", ...methods));
  find("#preconditioner").append(...choices("auto", "none", ...builtIn));
  find("#version").textContent = version;
  find("#engine").textContent = `WebAssembly SIMD · ${counted(threads, "thread")}`;
  if (!crossOriginIsolated)
    find("#engine").title = "More threads need a server that sends cross-origin isolation headers.";
}

connect();
openSample(SAMPLES[0]);
starting.then(introduce, () => { find("#engine").textContent = "This browser cannot run sprax"; });
