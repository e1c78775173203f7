/** sprax for browsers and Node. Indices count from 0. Every result is a copy. */

/** Starts an instance, with a heap and threads of its own. */
export default function load(options?: LoadOptions): Promise<Sprax>;

export interface LoadOptions {
  /** The most threads. By default the processors, up to 8; 1 on a page that is not isolated. */
  threads?: number;
  /** Whether to compute in a worker. By default only on a browser's main thread. */
  worker?: boolean;
  /** The bytes that the heap may grow to: from 32 MiB to the default, just under 4 GiB. */
  memoryLimit?: number;
}

export interface Sprax {
  readonly version: string;
  readonly threads: number;
  readonly formats: readonly string[];
  readonly methods: readonly string[];
  readonly preconditioners: readonly string[];

  /** Reads a matrix file, which may be compressed by gzip. */
  read(file: FileData, options?: ReadOptions): Promise<Matrix>;
  /** Reads dense columns. It refuses a large sparse matrix, which would fill the heap with zeros. */
  readVector(file: FileData, options?: ReadOptions): Promise<Columns>;
  /** The bytes of a file with the format that `name` ends in: .mtx, .npy or .txt. */
  writeVector(x: Vector, name: string): Promise<Uint8Array>;
  /** Copies the arrays. Entries may come in any order, and repeated ones add up. */
  matrix(arrays: MatrixArrays, options?: Options): Promise<Matrix>;
  /** A generated matrix, such as "poisson27:100". */
  gallery(spec: string, options?: Options): Promise<Matrix>;
  /** Zeros that lie in the heap, which `multiply` uses in place as x or `out`. Leave them alone
   * until that call ends. Only the garbage collector frees them, so make few and reuse them. */
  array(length: number, precision?: "double"): Promise<Float64Array>;
  array(length: number, precision: "single"): Promise<Float32Array>;
  array(length: number, precision: Shape["precision"]): Promise<Values>;
  /** Copies a vector into the heap, where products need not copy it again. */
  hold(x: Vector): Promise<HeldVector>;

  /** Without b, it takes the file's own right-hand side, or else A times ones. */
  solve(a: Matrix, b?: Vector | null, options?: SolveOptions): Promise<Result>;
  /** A solver keeps its set-up from one solve to the next. */
  solver(a: Matrix, options?: Options): Promise<Solver>;
  /** Times the storage formats. The options bench_formats and bench_seconds apply. */
  bench(a: Matrix, options?: Options): Promise<BenchReport>;
  /** Times generated matrices of every kind: the input of `sprax calibrate`. */
  benchGallery(seconds: number, options?: Options): Promise<BenchReport>;

  /** Ends the threads and gives up the heap. */
  close(): void;
}

export interface Handle {
  /** Whether it was freed, or lost with its instance. */
  readonly freed: boolean;
  /** Frees its memory now. Otherwise the garbage collector does, some time later. */
  free(): void;
}

export interface Matrix extends Handle, Shape {
  multiply(x: Vector, options?: { transpose?: boolean; out?: Values }): Promise<Values>;
  /** y = A x, with no copies. Both have the matrix's precision, and are complex if it is. */
  multiplyHeld(x: HeldVector, y: HeldVector, options?: { transpose?: boolean }): Promise<void>;
  /** Converts to the format that is fastest over that many products, and returns its name. */
  tune(options?: { products?: number; trialSeconds?: number; signal?: AbortSignal }):
    Promise<string>;
  /** Converts to the named format and pins it; "auto" lifts the pin. */
  setFormat(format: string): Promise<string>;
  /** With `text: false` it takes half the time, and its text is empty. */
  explain(options?: { text?: boolean; signal?: AbortSignal }): Promise<Explanation>;
  /** The entries counted in square cells, with at most `cells` along the longer side. */
  density(cells: number): Promise<Density>;
  toCsr(): Promise<Csr>;
}

export interface HeldVector extends Handle {
  values(): Promise<Values>;
}

export interface Solver extends Handle {
  /** Of the option table, rtol, atol, max_iterations and stop may differ from solve to solve. */
  solve(b?: Vector | null, options?: SolveOptions): Promise<Result>;
}

export interface Shape {
  readonly rows: number;
  readonly cols: number;
  readonly nnz: number;
  readonly precision: "single" | "double";
  readonly complex: boolean;
  /** Whether its file held a right-hand side. */
  readonly hasRhs: boolean;
}

/** In the matrix's precision. A complex number is its real part, then its imaginary part. */
export type Values = Float64Array | Float32Array;

/** An array is one column: for a complex matrix, of real numbers or of twice as many parts. */
export type Vector = ArrayLike<number> |
  { values: ArrayLike<number>; columns?: number; complex?: boolean };

/** Columns that lie one after the other. */
export interface Columns {
  values: Values;
  rows: number;
  columns: number;
  complex: boolean;
}

export type FileData = Uint8Array | ArrayBuffer | Blob;
export type Indices = ArrayLike<number> | BigInt64Array | BigUint64Array;

/** CSR has `rowStart` and `col`, CSC has `colStart` and `row`, and triplets `row` and `col`. */
export interface MatrixArrays {
  rows: number;
  cols: number;
  rowStart?: Indices;
  colStart?: Indices;
  row?: Indices;
  col?: Indices;
  /** A Float32Array makes single precision the default. */
  value: ArrayLike<number>;
  complex?: boolean;
}

export interface Csr extends MatrixArrays {
  rowStart: Int32Array;
  col: Int32Array;
  value: Values;
}

/** Any row of sprax's option table, as max_iterations or as maxIterations. */
export interface Options {
  /** Aborting it ends the call, which rejects with the signal's reason. */
  signal?: AbortSignal;
  threads?: number;
  precision?: "single" | "double";
  format?: string;
  method?: string;
  preconditioner?: string;
  rtol?: number;
  atol?: number;
  maxIterations?: number;
  [name: string]: unknown;
}

export interface ReadOptions extends Options {
  /** For messages, and for formats known by their extension. By default a File's own name. */
  name?: string;
}

export interface SolveOptions extends Options {
  guess?: Vector;
  transpose?: boolean;
  /** With false, a solve that does not converge returns its result, and does not reject. */
  check?: boolean;
  onProgress?: (progress: Progress) => void;
}

export interface Progress {
  column: number;
  iteration: number;
  /** The method's own estimate of the relative residual. */
  residual: number;
  target: number;
  seconds: number;
  method: string;
  preconditioner: string;
}

export interface Verdict {
  converged: boolean;
  reason: string;
  /** The reason in words and, after a failure, a next step. */
  message: string;
  iterations: number;
  /** Relative, and recomputed from A, b and x. If A is not square, of the normal equations. */
  residual: number;
  projected: number;
  factorised: boolean;
  seconds: number;
  method: string;
  preconditioner: string;
  format: string;
}

export interface Result extends Verdict {
  x: Values;
  columns: number;
  complex: boolean;
  rhs: "given" | "file" | "ones";
  /** The last column's relative residuals, from iteration 0. */
  history: Float64Array;
  /** What the solver saw in the matrix, each route that it tried, and why. */
  explanation: { text: string; symmetry: string; routes: Route[] };
}

export interface Route {
  method: string;
  preconditioner: string;
  why: string;
  detail: string;
  outcome: string;
  iterations: number;
}

/** What `sprax info --json` gives, and the same as text. */
export interface Explanation {
  text: string;
  format: string;
  features: Features;
  plan: Plan;
}

export interface Features {
  symmetry: "symmetric" | "hermitian" | "nearly" | "pattern" | "none";
  dia_ratio: number;
  ell_ratio: number;
  csr_locality: number;
  row_min: number;
  row_max: number;
  row_mean: number;
  diagonals: number;
  lower_bandwidth: number;
  upper_bandwidth: number;
  working_set: number;
  [name: string]: unknown;
}

export interface Plan {
  format: string;
  decided_by: string;
  reason: string;
  expected_products: number;
  sandhu: string;
  candidates: { format: string; seconds: number; conversion_seconds: number; bytes: number }[];
}

export interface Density {
  /** The rows, and the columns, of the matrix that a cell covers. */
  side: number;
  width: number;
  height: number;
  /** Row by row. */
  counts: Uint32Array;
}

/** What `sprax bench --json` gives. */
export interface BenchReport {
  matrices: BenchRun[];
}

export interface BenchRun {
  threads: number;
  /** The planner's pick, made before any timing. */
  chosen: string;
  best: string;
  affinity: string | null;
  /** The time of one product, by format. */
  seconds: Record<string, number>;
  formats: { format: string; result: string; seconds?: number; gflops?: number; note?: string }[];
}

export type ErrorCode = "input" | "unsupported" | "memory" | "system" | "numeric" | "conflict" |
  "not-converged" | "closed" | "internal";

export class SpraxError extends Error {
  constructor(code: ErrorCode, message: string, line?: number);
  readonly code: ErrorCode;
  /** Where a file went wrong, counted from 1. */
  readonly line: number | undefined;
}

export class NotConvergedError extends SpraxError {
  constructor(result: Result);
  /** With the best x found. */
  readonly result: Result;
}
