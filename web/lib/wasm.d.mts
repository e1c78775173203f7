/** What Emscripten builds from web/binding.c and the library. */

export interface Instance {
  /** The functions of glue/exports.txt. A 64-bit integer is a bigint, and the rest are numbers. */
  [name: `_${string}`]: (...args: (number | bigint | boolean)[]) => any;
  threads: number;
  memoryLimit: number;
  host: import("./core.mjs").Hooks;
  UTF8ToString(address: number): string;
  PThread: { unusedWorkers: ThreadWorker[]; runningWorkers: ThreadWorker[] };
  FS: {
    mkdir(path: string): void;
    chdir(path: string): void;
    unlink(path: string): void;
    readFile(path: string): Uint8Array;
    writeFile(path: string, data: Uint8Array, options: { canOwn: boolean }): void;
  };
}

interface ThreadWorker {
  terminate(): void;
}

export default function instantiate(settings: {
  threads: number;
  memoryLimit: number;
  wasmMemory: WebAssembly.Memory;
  wasmBinary?: Uint8Array;
}): Promise<Instance>;
