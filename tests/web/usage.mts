// Checked by tsc, never run: the declarations accept what docs/browser.md shows, and refuse misuse.
import load, { NotConvergedError, SpraxError } from "../../web/sprax.mjs";

const sprax = await load({ threads: 2 });
const a = await sprax.read(new Uint8Array(), { name: "A.mtx" });
try {
  const result = await sprax.solve(a, new Float64Array(a.rows), { rtol: 1e-10, restart: 50 });
  const out: Float64Array = await sprax.array(a.rows);
  await a.multiply(result.x, { out });
} catch (error) {
  if (error instanceof NotConvergedError) error.result.residual.toExponential();
  else if (error instanceof SpraxError && error.code === "memory") a.free();
}

// @ts-expect-error: a path is not a file's bytes
await sprax.read("A.mtx");
// @ts-expect-error: a tolerance is a number
await sprax.solve(a, null, { rtol: "small" });
