"""Time and peak memory of the automatic solve: growth.py MATRIX...

Each matrix is solved in a process of its own. The peak is what the solve adds to the process, as a
multiple of the matrix's CSR arrays. It reads Linux's /proc.
"""

import multiprocessing
import re
import sys
import time
from pathlib import Path

import sprax
import systems


def kilobytes(field: str) -> int:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def measure(path: str) -> None:
    a = systems.load(path)
    b = systems.right_hand_side(a)
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak of loading
    before = kilobytes("VmRSS")
    start = time.perf_counter()
    result = sprax.solve(a, b)
    seconds = time.perf_counter() - start
    arrays = a.data.nbytes + a.indices.nbytes + a.indptr.nbytes
    peak = 1024 * (kilobytes("VmHWM") - before) / arrays
    print(
        f"{path}: {a.shape[0]} rows, {result.iterations} iterations, {seconds:.2f} s, {peak:.2f}x"
    )


def main() -> None:
    for path in sys.argv[1:]:
        child = multiprocessing.get_context("spawn").Process(target=measure, args=(path,))
        child.start()
        child.join()


if __name__ == "__main__":
    main()
