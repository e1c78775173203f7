// The built module under Node, on the caller's thread and in a worker.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, describe, it } from "node:test";
import { gzipSync } from "node:zlib";

import load, { NotConvergedError, SpraxError } from "../../build/web/sprax.mjs";

const MODULE = new URL("../../build/web/sprax.mjs", import.meta.url).href;
const T = { rows: 3, cols: 3, rowStart: [0, 2, 5, 7], col: [0, 1, 0, 1, 2, 1, 2],
  value: [4, -1, -2, 5, -1, -3, 6] };
const T_FILE = "%%MatrixMarket matrix coordinate real general\n3 3 7\n" +
  "1 1 4\n1 2 -1\n2 1 -2\n2 2 5\n2 3 -1\n3 2 -3\n3 3 6\n";
const [X, B] = [[1, 2, 3], [2, 5, 12]];

const bytes = (text) => new TextEncoder().encode(text);
const wave = (n) => Float64Array.from({ length: n }, (_, i) => Math.sin(i + 1));

const printedBy = (program, ...flags) => execFileSync(
  process.execPath, [...flags, "--input-type=module", "-e", program],
  { encoding: "utf8", timeout: 120_000 });

function near(found, wanted, tolerance = 1e-9) {
  assert.equal(found.length, wanted.length);
  const k = wanted.findIndex((value, i) => !(Math.abs(found[i] - value) <= tolerance));
  assert.equal(k, -1, `element ${k} is ${found[k]}, not ${wanted[k]}`);
}

function plainProduct({ rows, rowStart, col, value, complex }, x) {
  const y = new Float64Array(complex ? 2 * rows : rows);
  for (let i = 0; i < rows; i++)
    for (let k = rowStart[i]; k < rowStart[i + 1]; k++) {
      const j = col[k];
      if (complex) {
        y[2 * i] += value[2 * k] * x[2 * j] - value[2 * k + 1] * x[2 * j + 1];
        y[2 * i + 1] += value[2 * k] * x[2 * j + 1] + value[2 * k + 1] * x[2 * j];
      } else y[i] += value[k] * x[j];
    }
  return y;
}

const fails = (promise, code, words) => assert.rejects(promise, (error) => {
  assert.ok(error instanceof SpraxError, error);
  assert.equal(error.code, code);
  assert.match(error.message, words);
  return true;
});

for (const worker of [false, true]) {
  const sprax = await load({ worker, threads: 2 });

  describe(worker ? "in a worker" : "on this thread", () => {
    after(() => sprax.close());

    it("reads a file, however it is saved or handed over", async () => {
      const saved = bytes(`\uFEFF${T_FILE.replaceAll("\n", "\r\n")}\r\n`);
      const inside = new Uint8Array([0, ...saved, 0]).subarray(1, -1);
      for (const file of [saved, saved.buffer, inside, gzipSync(saved), new Blob([gzipSync(saved)])]) {
        const a = await sprax.read(file);
        assert.deepEqual([a.rows, a.cols, a.nnz, a.precision], [3, 3, 7, "double"]);
        const result = await sprax.solve(a, new Float64Array(B));
        assert.ok(result.converged && result.x instanceof Float64Array);
        near(result.x, X);
      }
    });

    it("names the file and line that it refuses", async () => {
      const bad = bytes(T_FILE.replace("2 2 5", "2 2 five"));
      for (const name of ["a:1: b.mtx", "é<&>.mtx", "__proto__"])
        await assert.rejects(sprax.read(bad, { name: `some/${name}` }), (error) =>
          error.code === "input" && error.line === 6 && error.message.startsWith(`${name}:6: `));
      await fails(sprax.read(bad, { name: "-" }), "input", /^input:6: /);
      await fails(sprax.read(new Uint8Array()), "input", /empty/);
      await fails(sprax.read(gzipSync(T_FILE).subarray(0, -6)), "input", /truncated/);
      await fails(sprax.read(bytes("BZh91AY")), "unsupported", /\.mtx\.gz/);
      await assert.rejects(sprax.read("a.mtx"), TypeError);
    });

    it("builds from each layout and kind of index", async () => {
      for (const arrays of [
        { ...T, rowStart: new BigInt64Array(T.rowStart.map(BigInt)), col: new Uint8Array(T.col) },
        { rows: 3, cols: 3, colStart: T.rowStart, row: T.col, value: [4, -2, -1, 5, -3, -1, 6] },
        { rows: 3, cols: 3, row: [2, 0, 0, 1, 1, 1, 2, 0], col: [2, 0, 1, 0, 1, 2, 1, 0],
          value: [6, 3, -1, -2, 5, -1, -3, 1] },
      ]) {
        const a = await sprax.matrix(arrays);
        near(await a.multiply(X), B, 0);
        near(await a.multiply(X, { transpose: true }), [0, 0, 16], 0);
        assert.deepEqual([...(await a.toCsr()).value], T.value);
        assert.deepEqual([...(await a.density(2)).counts], [4, 1, 1, 1]);
      }
      const empty = await sprax.matrix({ rows: 4, cols: 3, row: [], col: [], value: [] });
      near(await empty.multiply(X), [0, 0, 0, 0], 0);
    });

    it("refuses bad arguments, and goes on", async () => {
      for (const index of [3, -1, 2 ** 32 + 1, 0.5, NaN])
        await fails(sprax.matrix({ ...T, col: [index, ...T.col.slice(1)] }), "input", /col/);
      await fails(sprax.matrix({ ...T, rowStart: [0, 5, 2, 7] }), "input", /./);
      await fails(sprax.matrix({ ...T, value: T.value.slice(1) }), "input", /col has 7/);
      await fails(sprax.gallery("poisson5:9", { precision: "extended" }), "unsupported", /double/);
      const a = await sprax.matrix(T);
      await fails(sprax.solve(a, [1, 2]), "input", /b has 2 values/);
      await fails(sprax.solve(a, [1, NaN, 3]), "input", /finite/);
      await fails(sprax.solve(a, B, { rtoll: 1 }), "input", /rtoll/);
      await fails(sprax.solve(a, B, { preconditioner: "klu" }), "unsupported", /SuiteSparse/);
      await fails(a.multiply(X, { out: new Float64Array(4) }), "input", /out has room/);
      await assert.rejects(sprax.solve(T, B), TypeError);
      await assert.rejects(a.multiply("123"), TypeError);
      near((await sprax.solve(a, B)).x, X);
    });

    it("solves in single precision, with complex values and for several columns", async () => {
      const single = await sprax.solve(await sprax.matrix({ ...T, value: new Float32Array(T.value) }), B);
      assert.ok(single.x instanceof Float32Array);
      near(single.x, X, 1e-5);
      const timesI = await sprax.matrix({ ...T, complex: true, value: T.value.flatMap((v) => [0, v]) });
      near((await sprax.solve(timesI, B)).x, [0, -1, 0, -2, 0, -3]);
      near((await sprax.solve(timesI, B.flatMap((v) => [0, v]))).x, [1, 0, 2, 0, 3, 0]);
      const both = await sprax.solve(await sprax.matrix(T), { values: [...B, 3, 2, 3], columns: 2 });
      near(both.x, [...X, 1, 1, 1]);
    });

    it("keeps a solver, after its matrix is freed too", async () => {
      const a = await sprax.matrix(T);
      const solver = await sprax.solver(a, { method: "gmres", preconditioner: "jacobi" });
      a.free();
      a.free();
      await fails(a.multiply(X), "closed", /freed/);
      near((await solver.solve(B)).x, X, 1e-6);
      assert.equal((await solver.solve(B, { guess: X })).iterations, 0);
      near((await solver.solve([0, 0, 16], { transpose: true })).x, X, 1e-6);
      near((await solver.solve()).x, [1, 1, 1], 1e-6);
    });

    it("multiplies into an array, and between held vectors", async () => {
      const a = await sprax.matrix(T);
      const out = new Float64Array(3);
      assert.equal(await a.multiply(X, { out }), out);
      near(out, B, 0);
      const [x, y] = [await sprax.hold(X), await sprax.hold(new Float64Array(3))];
      await a.multiplyHeld(x, y);
      near(await y.values(), B, 0);
      await fails(a.multiplyHeld(x, x), "input", /./);
      await fails(a.multiplyHeld(x, await sprax.hold([1])), "input", /./);
    });

    it("multiplies in place in the heap, whatever the overlap or growth", async () => {
      const a = await sprax.matrix(T);
      const room = await sprax.array(7);
      near(room, new Float64Array(7), 0);
      (await sprax.array(4e6)).fill(1);
      const [x, out] = [room.subarray(1, 4), room.subarray(4)];
      x.set(X);
      assert.equal(await a.multiply(x, { out }), out);
      near(room, [0, ...X, ...B], 0);
      near(await a.multiply(x, { transpose: true }), [0, 0, 16], 0);
      await a.multiply(x, { out: room.subarray(2, 5) });
      near(room, [0, 1, ...B, 5, 12], 0);
      const single = await sprax.array(3, "single");
      single.set(X);
      near(await a.multiply(single, { out: single }), B, 0);
      await fails(a.multiply(X, { out: room }), "input", /out has room/);
      await fails(sprax.array(-1), "input", /length/);
      await fails(sprax.array(2 ** 30), "memory", /./);
    });

    it("passes over no mistake in silence", async () => {
      const a = await sprax.matrix(T);
      await assert.rejects(a.multiply(X, new Float64Array(3)), TypeError);
      await fails(a.multiply(X, { transposed: true }), "input", /transposed/);
      await fails(a.tune({ product: 1 }), "input", /'product'/);
      await fails(load({ worker, thread: 1 }), "input", /'thread'/);
      for (const odd of [null, undefined, "", [5]])
        await assert.rejects(sprax.solve(a, [2, odd, 12]), /b\[1\] is not a number/);
      await assert.rejects(sprax.solve(a, B, { signal: new AbortController() }), /AbortSignal/);
      await fails(sprax.writeVector(X, "x.mtx.gz"), "unsupported", /uncompressed/);
    });

    it("reads the bytes as they were at the call", async () => {
      for (const file of [bytes(T_FILE), gzipSync(T_FILE)]) {
        const reading = sprax.read(file);
        file.fill(0);
        near(await (await reading).multiply(X), B, 0);
      }
    });

    it("does not pass off a failure as a solution", async () => {
      const a = await sprax.gallery("poisson5:40");
      const options = { method: "cg", preconditioner: "none", maxIterations: 3 };
      await assert.rejects(sprax.solve(a, null, options), (error) =>
        error instanceof NotConvergedError && error.result.iterations === 3);
      assert.equal((await sprax.solve(a, null, { ...options, check: false })).converged, false);
    });

    it("reports progress, and can be cancelled with its handles intact", async () => {
      const a = await sprax.gallery("poisson5:150");
      const steps = [];
      const result = await sprax.solve(a, null, { onProgress: (now) => steps.push(now.iteration) });
      assert.equal(steps.at(-1), result.iterations);

      const endless = { method: "richardson", preconditioner: "jacobi", rtol: 0, maxIterations: 1e9 };
      const controller = new AbortController();
      const onProgress = () => controller.abort();
      await assert.rejects(sprax.solve(a, null, { ...endless, signal: controller.signal, onProgress }),
                           { name: "AbortError" });
      await assert.rejects(sprax.solve(a, null, { ...endless, onProgress: () => assert.fail("mine") }),
                           /mine/);
      near((await sprax.solve(a, null, { onProgress: () => a.free() })).x, result.x);
    });

    it("reads a sparse file as columns, unless it is a large matrix", async () => {
      const file = (/** @type {string} */ size) =>
        bytes(`%%MatrixMarket matrix coordinate real general\n${size} 1\n2 1 5\n`);
      assert.deepEqual([...(await sprax.readVector(file("2 2"))).values], [0, 5, 0, 0]);
      await assert.rejects(sprax.readVector(file("9000 9000")),
                           { code: "input", message: /sparse matrix of 9000 x 9000.* 0.648 GB/ });
    });

    it("writes vectors that read back exactly", async () => {
      for (const name of ["x.mtx", "x.npy", "x.txt"]) {
        const read = await sprax.readVector(await sprax.writeVector(wave(50), name), { name });
        assert.deepEqual(read.values, wave(50));
      }
    });

    it("explains its plan, and times the formats", async () => {
      const a = await sprax.gallery("poisson27:30");
      assert.equal(await a.tune(), "dictionary");
      const { text, plan, features } = await a.explain();
      assert.ok(text.includes("dictionary") && plan.reason && features.diagonals === 27);
      const [run] = (await sprax.bench(a, { benchFormats: "coo,dia", benchSeconds: 0.002 })).matrices;
      assert.ok(run.seconds.coo > 0 && run.seconds.dia > 0);
    });
  });
}

describe("the WebAssembly core", () => {
  it("multiplies as the plain loop does, in every format and type", async () => {
    const sprax = await load({ threads: 3 });
    const used = new Set();
    for (const spec of ["poisson27:13", "mesh:401:3", "power-law:5000", "random:301:70000:9"]) {
      const real = await (await sprax.gallery(spec)).toCsr();
      const value = [...real.value].flatMap((v) => [v, v / 2]);
      for (const arrays of [real, { ...real, value, complex: true }])
        for (const precision of ["single", "double"]) {
          const a = await sprax.matrix(arrays, { precision });
          const x = wave(a.complex ? 2 * a.cols : a.cols);
          const wanted = plainProduct(arrays, x);
          for (const format of [...sprax.formats, "sell+reorder"]) {
            const refused = await a.setFormat(format).then(() => null, (error) => error);
            if (refused?.code === "unsupported") continue;
            assert.ifError(refused);
            near(await a.multiply(x), wanted, precision === "single" ? 1e-3 : 1e-11);
            used.add(format);
          }
          a.free();
        }
    }
    assert.deepEqual(sprax.formats.filter((format) => !used.has(format)), []);
    sprax.close();
  });

  it("solves with every method, and factorises without SuiteSparse", async () => {
    const sprax = await load({ threads: 2 });
    const small = await sprax.gallery("banded:200:3");
    const definite = await sprax.gallery("diffusion7:6");
    for (const method of sprax.methods)
      assert.ok((await sprax.solve(definite, null, { method, maxIterations: 50_000 })).converged);
    assert.ok((await sprax.solve(small, null, { preconditioner: "ilut" })).converged);
    for (const spec of ["poisson5:200", "random:2500:2500:3", "random:6000:3000:2"]) {
      const a = await sprax.gallery(spec);
      const csr = await a.toCsr();
      const b = plainProduct(csr, wave(a.cols));
      const result = await sprax.solve(a, b, { method: "direct" });
      assert.match(result.explanation.text, /multifrontal/);
      near(plainProduct(csr, result.x), b, 1e-8);
    }
    sprax.close();
  });

  it("keeps results while threads grow the heap", async () => {
    const sprax = await load({ threads: 3 });
    const t = await sprax.matrix(T);
    const first = await sprax.solve(t, B);
    const a = await sprax.gallery("mesh:2e4:3:2500");
    await a.tune();
    assert.ok((await sprax.solve(a)).converged);
    near(first.x, X);
    near(await t.multiply(X), B, 0);
    sprax.close();
    await fails(t.multiply(X), "closed", /closed/);
  });

  it("uses the threads that it is given, and no more", async () => {
    const sprax = await load({ threads: 3 });
    const a = await sprax.gallery("poisson5:9");
    for (const [threads, used] of [[2, 2], [undefined, 3], [64, 3]]) {
      const report = await sprax.bench(a, { threads, benchFormats: "csr", benchSeconds: 0.001 });
      assert.equal(report.matrices[0].threads, used);
    }
    sprax.close();
  });

  it("reads a large file on several threads", async () => {
    const sprax = await load({ threads: 3 });
    const x = wave(150_000);
    const text = `%%MatrixMarket matrix array real general\n${x.length} 1\n${x.join("\n")}\n`;
    assert.deepEqual((await sprax.readVector(bytes(text))).values, x);
    sprax.close();
  });

  it("runs out of memory by an exception, and frees what it is told to", async () => {
    const sprax = await load({ threads: 2, memoryLimit: 48 << 20 });
    await fails(sprax.gallery("poisson7:100"), "memory", /./);
    await fails(sprax.read(gzipSync(new Uint8Array(49 << 20))), "memory", /limit/);
    await fails(sprax.hold(new Float64Array(7e6)), "memory", /out of memory/);
    const held = [];
    await fails((async () => { for (;;) held.push(await sprax.gallery("poisson5:200")); })(),
                "memory", /./);
    await fails(sprax.solve(held[0], null, { method: "direct" }), "memory", /./);
    for (const a of held) a.free();
    for (let round = 0; round < 40; round++) {
      const a = await sprax.gallery("poisson5:150");
      await sprax.solve(a, null, { maxIterations: 1, check: false });
      a.free();
    }
    sprax.close();
  });

  it("keeps the heaps of two instances apart", async () => {
    const [one, other] = [await load({ threads: 1 }), await load({ threads: 1 })];
    const a = await one.matrix(T);
    const [x, out] = [await other.array(3), await other.array(3)];
    x.set(X);
    near(await a.multiply(x, { out }), B, 0);
    await assert.rejects(other.solve(a), TypeError);
    for (const sprax of [one, other]) sprax.close();
  });

  it("frees an array of the heap once no view of it is left", () => {
    const program = `import load from "${MODULE}";
      const sprax = await load({ threads: 1, memoryLimit: 64 << 20 });
      const kept = (await sprax.array(1e6)).subarray(5).fill(7);
      for (let round = 0; round < 12; round++) {
        await sprax.array(1e6);
        gc();
        await new Promise((resolve) => setTimeout(resolve, 1));
      }
      console.log(kept.every((value) => value === 7));`;
    assert.equal(printedBy(program, "--expose-gc"), "true\n");
  });

  it("uses addresses past 2 GiB", async () => {
    // It goes behind the public calls, to take the lower addresses without touching them.
    const { Core } = await import("../../build/web/lib/core.mjs");
    const { Engine } = await import("../../build/web/lib/engine.mjs");
    const core = await Core.start({ threads: 2 });
    for (let k = 0; k < 2; k++) assert.ok(core.c._memalign(64, 1.1e9));
    while (core.c._memalign(64, 64) > 0); // until the gaps below are full
    const engine = new Engine(core);
    const run = (name, ...args) => engine.run(name, args, { isCancelled: () => false });
    const request = { b: null, transpose: false, settings: {} };
    near((await run("solve", (await run("read", bytes(T_FILE), "t", {})).id, request)).x, [1, 1, 1]);
    assert.ok((await run("solve", (await run("gallery", "poisson7:40", {})).id, request)).converged);
    engine.close();
  });

  it("lets Node exit, and leaves its globals alone", () => {
    const program = `import load from "${MODULE}";
      const before = Object.keys(globalThis).length;
      for (const worker of [false, true]) {
        const sprax = await load({ worker, threads: 2 });
        console.log((await sprax.solve(await sprax.gallery("poisson7:20"))).converged);
      }
      console.log(Object.keys(globalThis).length - before, process.listenerCount("uncaughtException"));`;
    assert.equal(printedBy(program), "true\ntrue\n0 0\n");
  });
});
