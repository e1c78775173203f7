/** What the library reports, in words and tables. */
import { drawBars, drawPattern } from "./charts.mjs";
import { count, counted, duration, find, make, rounded, size } from "./dom.mjs";

const SYMMETRY = {
  symmetric: "Symmetric",
  hermitian: "Hermitian",
  nearly: "Up to rounding",
  pattern: "Pattern only",
  none: "None",
};

/** @param {import("../sprax.mjs").Features} f */
const featureRows = (f) => [
  ["Symmetry", SYMMETRY[f.symmetry], "Whether the matrix equals its transpose"],
  ["Row length", `${count(f.row_min)} to ${count(f.row_max)}`, "The shortest row and the longest"],
  ["Mean length", rounded(f.row_mean), "Entries a row"],
  ["Bandwidth", count(Math.max(f.lower_bandwidth, f.upper_bandwidth)),
    "The farthest entry from the main diagonal"],
  ["Diagonals", count(f.diagonals), "Those that hold an entry"],
  ["DIA ratio", rounded(f.dia_ratio ?? 0), "Slots that DIA would store, for each entry"],
  ["ELL ratio", rounded(f.ell_ratio ?? 0), "Slots that ELL would store, for each entry"],
  ["CSR locality", `${rounded(f.csr_locality ?? 0)}%`,
    "Entries that read a cache line of x that one of the last 16 rows read"],
  ["Working set", size(f.working_set), "The bytes of CSR, x and y"],
];

/** @param {string} name @param {import("../sprax.mjs").Matrix} a
 * @param {import("../sprax.mjs").Features} features @param {string} comments */
export function showMatrix(name, a, features, comments) {
  find("#name").textContent = name;
  find("#shape").textContent = `${count(a.rows)} × ${count(a.cols)}, ${
    counted(a.nnz, "entry", "entries")}, ${a.complex ? "complex" : "real"}`;
  find("#features").replaceChildren(...featureRows(features).map(([term, value, title]) =>
    Object.assign(make("div", make("dt", term), make("dd", value)), { title })));
  find("#comments").hidden = !comments;
  find("#comments pre").textContent = comments;
}

/** @param {import("../sprax.mjs").Density} density */
export function showPattern(density) {
  drawPattern(find("#pattern"), density);
  const side = count(density.side);
  find("#pattern-scale").textContent =
    density.side === 1 ? "Each dot is one entry." : `Each dot covers ${side} × ${side} positions.`;
}

/** @param {import("../sprax.mjs").Plan} plan */
export function showPlan(plan) {
  find("#plan-format").textContent = plan.format;
  find("#plan-reason").textContent = plan.reason;
  find("#plan-sandhu").textContent =
    plan.sandhu ? `Among COO, CSR, DIA and ELL, Sandhu's rules choose ${plan.sandhu}.` : "";
  drawBars(find("#candidates"), plan.format, plan.candidates.map((c) => ({
    ...c,
    cells: [duration(c.seconds), c.conversion_seconds ? duration(c.conversion_seconds) : "none"],
  })));
}

/** Returns the outcome in words.
 * @param {import("../sprax.mjs").BenchRun | null} run */
export function showRace(run) {
  const timed = run?.formats.filter(({ result }) => result === "right") ?? [];
  /** @param {string} outcome @param {string} words */
  const list = (outcome, words) => {
    const names = run?.formats.filter(({ result }) => result === outcome).map((f) => f.format);
    return names?.length ? `${words}: ${names.join(", ")}. ` : "";
  };
  drawBars(find("#timings"), run?.chosen ?? "", timed.map(({ format, seconds = 0, gflops = 0 }) =>
    ({ format, seconds, cells: [rounded(gflops), duration(seconds)] })));
  find("#refused").textContent =
    list("wrong", "Gave a wrong product") + list("refused", "Cannot hold this matrix");
  if (!run) return "";
  const { best, chosen, seconds } = run;
  const gain = rounded(seconds.csr / seconds[best]);
  const lead = best === "csr" ? "" : `, ${gain} times as fast as CSR`;
  const behind = Math.round(100 * (seconds[chosen] / seconds[best] - 1));
  return `${best} wins${lead}. ${chosen === best
    ? "The model picked it beforehand."
    : `The model's pick for endless products, ${chosen}, takes ${behind}% longer.`}`;
}

/** @param {{method: string, preconditioner: string}} route */
export function routeName({ method, preconditioner }) {
  if (method === "direct") return "direct factorisation";
  return preconditioner === "none" ? method : `${method} with ${preconditioner}`;
}

/** @param {import("../sprax.mjs").Route[]} routes */
export function showRoutes(routes) {
  find("#routes").replaceChildren(...routes.map((route) => make(
    "li", make("strong", routeName(route)), `, because ${route.why}: ${route.outcome}.`,
    make("p", route.detail ?? ""))));
}
