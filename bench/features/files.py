"""Readers and writers, assembly, the gallery, and the commands that look at a file.

A peer's time runs to CSR, as sprax's does. Writers start with no old file to replace.
"""

import bz2
import gzip
import io
import lzma
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse as sp

from features.harness import Call, Contender, Feature, Peer, Side, seconds_for
from features.inputs import BENCH, FOLDER, LARGE, SEED, SMALL, Input, peers_prefix
from systems import Array, Sparse

SIZES = Input("heat_p1", SMALL), Input("heat_p1", LARGE)
PACKERS: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}
REPEATS_ON_RANKS = 3


def thing_for(given: Input, name: str) -> Any:
    """Files whose names start with x hold four dense columns."""
    if not name.startswith("x"):
        return given.a
    return np.asfortranarray(np.random.default_rng(SEED).random((given.a.shape[0], 4)))


def write_mtx(path: Path | io.BytesIO, a: Any) -> None:
    scipy.io.mmwrite(path, a, symmetry="general")


def write_packed(path: Path, a: Sparse) -> None:
    """At the level that each compressor's command takes by default."""
    text = io.BytesIO()
    write_mtx(text, a)
    if path.suffix == ".zst":
        command = [f"{peers_prefix()}/bin/zstd", "-q", "-T0", "-o", str(path)]
        subprocess.run(command, input=text.getvalue(), check=True)
    else:
        level = {"compresslevel": 6} if path.suffix == ".gz" else {}
        path.write_bytes(PACKERS[path.suffix].compress(text.getvalue(), **level))


def write_tar(path: Path, a: Sparse) -> None:
    write_mtx(path.with_name("member.mtx"), a)
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        archive.add(path.with_name("member.mtx"), "a/a.mtx")


def write_edges(path: Path, a: Sparse) -> None:
    pairs = zip(*(side.tolist() for side in a.nonzero()), strict=True)
    path.write_text("".join(f"{i}{',' if path.suffix == '.csv' else ' '}{j}\n" for i, j in pairs))


def write_metis(path: Path, a: Sparse) -> None:
    upper = sp.triu(a, 1)
    rows = (abs(upper) + abs(upper).T).tolil().rows
    lines = [" ".join(str(j + 1) for j in row) for row in rows]
    path.write_text("\n".join([f"{len(rows)} {sum(map(len, rows)) // 2}", *lines, ""]))


def write_petsc(path: Path, a: Sparse) -> None:
    integers = np.concatenate([[1211216, *a.shape, a.nnz], np.diff(a.indptr), a.indices])
    path.write_bytes(integers.astype(">i4").tobytes() + a.data.astype(">f8").tobytes())


def read_mtx(path: Any) -> Any:
    found = scipy.io.mmread(path)
    return found.tocsr() if sp.issparse(found) else found


def read_packed(path: Path) -> Sparse:
    with PACKERS[path.suffix].open(path) as file:
        return read_mtx(file)


def read_tar(path: Path) -> Sparse:
    with tarfile.open(path, "r|gz") as archive:
        return read_mtx(archive.extractfile(next(iter(archive))))


def read_mat(path: Path) -> Sparse:
    return scipy.io.loadmat(path)["A"].tocsr()


def read_edges(path: Path) -> Sparse:
    from pyarrow import csv

    names = csv.ReadOptions(column_names=["from", "to"])
    layout = csv.ParseOptions(delimiter="," if path.suffix == ".csv" else " ")
    table = csv.read_csv(path, names, layout)
    return sp.csr_array((np.ones(len(table)), [side.to_numpy() for side in table.columns]))


def read_words(path: Path) -> Array:
    """Only the numbers of a METIS graph, without its rows."""
    return np.fromfile(path, np.int32, sep=" ")


def piped(*command: str, read: Callable[[Any], object]) -> object:
    with subprocess.Popen(command, stdout=subprocess.PIPE) as writer:
        return read(writer.stdout)


def read_zstd(path: Path) -> object:
    return piped(f"{peers_prefix()}/bin/zstd", "-dc", str(path), read=read_mtx)


@dataclass(frozen=True)
class Format:
    title: str
    name: str
    write: Callable[[Path, Any], object]
    read: Callable[[Path], object] | None
    peer: str = "SciPy"
    is_written: bool = False  # by sprax too
    is_slow: bool = False  # so only the small input is timed

    def file(self, given: Input) -> Path:
        path = FOLDER / f"{given.name}.file.{self.name}"
        if not path.exists():
            with tempfile.TemporaryDirectory(dir=FOLDER) as folder:
                self.write(Path(folder, self.name), thing_for(given, self.name))
                Path(folder, self.name).rename(path)
        return path


def npz_writer(compressed: bool) -> Callable[[Path, Sparse], None]:
    return lambda path, a: sp.save_npz(path, a, compressed=compressed)


def mat_writer(compressed: bool) -> Callable[[Path, Sparse], None]:
    return lambda path, a: scipy.io.savemat(path, {"A": a}, do_compression=compressed)


def write_lower(path: Path, a: Sparse) -> None:
    scipy.io.mmwrite(path, sp.tril(a).tocsc(), symmetry="symmetric")


def write_hb(path: Path, a: Sparse) -> None:
    scipy.io.hb_write(str(path), a.tocsc())


MTX = Format("Matrix Market", "a.mtx", write_mtx, read_mtx, is_written=True)
GZIP = Format("gzip", "a.mtx.gz", write_packed, read_packed, is_written=True)
NPZ = Format("npz", "a.npz", npz_writer(False), sp.load_npz, is_written=True)
PETSC = Format("PETSc binary", "a.petsc", write_petsc, None, is_written=True)
FORMATS = [
    MTX,
    Format("symmetric Matrix Market", "lower.mtx", write_lower, read_mtx),
    GZIP,
    Format("zstd", "a.mtx.zst", write_packed, read_zstd, "SciPy and zstd", is_written=True),
    Format("bzip2", "a.mtx.bz2", write_packed, read_packed, is_written=True, is_slow=True),
    Format("xz", "a.mtx.xz", write_packed, read_packed, is_written=True, is_slow=True),
    Format("tar.gz", "a.tar.gz", write_tar, read_tar),
    Format("Harwell-Boeing", "a.rua", write_hb, lambda path: scipy.io.hb_read(path).tocsr()),
    NPZ,
    Format("deflated npz", "deflated.npz", npz_writer(True), sp.load_npz),
    Format("MATLAB", "a.mat", mat_writer(False), read_mat),
    Format("compressed MATLAB", "deflated.mat", mat_writer(True), read_mat),
    PETSC,
    Format("edge list", "a.edges", write_edges, read_edges, "PyArrow"),
    Format("CSV edge list", "a.csv", write_edges, read_edges, "PyArrow"),
    Format("METIS graph", "a.graph", write_metis, read_words, "NumPy"),
    Format("Matrix Market array", "x.mtx", write_mtx, read_mtx, is_written=True),
    Format("npy", "x.npy", np.save, np.load, "NumPy", is_written=True),
    Format("plain columns", "x.txt", np.savetxt, np.loadtxt, "NumPy", is_written=True),
]


def kind_of(form: Format) -> str:
    return "vector" if form.name.startswith("x") else "matrix"


def best_on_ranks(call: Call, meet: Call) -> float:
    return min(seconds_for(lambda: (meet(), call(), meet())) for _ in range(REPEATS_ON_RANKS))


def with_petsc(writes: bool) -> Peer:
    def contender(given: Input) -> float:
        from petsc4py import PETSc

        def load() -> Any:
            return PETSc.Mat().load(PETSc.Viewer().createBinary(str(PETSC.file(given)), "r"))

        def view() -> None:
            viewer = PETSc.Viewer().createBinary(str(FOLDER / "written.petsc"), "w")
            a.view(viewer)
            viewer.destroy()

        a = load()
        return best_on_ranks(view if writes else load, PETSc.COMM_WORLD.barrier)

    return Peer("PETSc", contender, "ranks")


def reading(form: Format, given: Input) -> Feature:
    def ours(given: Input) -> Call:
        import sprax

        read, path = sprax.read_vector if form.name[0] == "x" else sprax.read, form.file(given)
        assert read(path).shape == thing_for(given, form.name).shape
        return lambda: read(path)

    def theirs(given: Input) -> Call:
        read, path = form.read, form.file(given)
        assert read
        return lambda: read(path)

    side: Side = "sprax" if form.peer == "PyArrow" else "peers"
    peer = Peer(form.peer, theirs, side) if form.read else with_petsc(writes=False)
    return Feature(
        f"read {form.title}",
        given,
        [peer],
        ours,
        c=lambda given: [form.file(given), f"read-{kind_of(form)}"],
        command=lambda given: ["convert", form.file(given), "/dev/null", *as_binary(form)],
    )


def as_binary(form: Format) -> list[str]:
    if kind_of(form) == "vector":
        return ["--vector", "--set", "output_format=npy"]
    return ["--set", "output_format=petsc"]


def writing(form: Format, given: Input) -> Feature:
    path = FOLDER / f"written.{form.name}"

    def afresh(write: Callable[[Path, Any], object], thing: Any) -> Call:
        def call() -> None:
            write(path, thing)
            path.unlink()

        path.unlink(missing_ok=True)
        return call

    def ours(given: Input) -> Call:
        import sprax

        thing = thing_for(given, form.name)
        return afresh(sprax.write, sprax.Matrix(thing) if sp.issparse(thing) else thing)

    def source(given: Input) -> Path:
        return given.path if kind_of(form) == "matrix" else FORMATS[-2].file(given)

    peer = Peer(form.peer, lambda given: afresh(form.write, thing_for(given, form.name)))
    return Feature(
        f"write {form.title}",
        given,
        [peer if form.read else with_petsc(writes=True)],
        ours,
        c=lambda given: [source(given), f"write-{kind_of(form)}", form.name],
        command=lambda given: ["convert", source(given), form.name],
    )


def from_a_pipe(given: Input) -> Feature:
    def contender(read: Callable[[Any], object]) -> Contender:
        return lambda given: lambda: piped("cat", str(MTX.file(given)), read=read)

    def read(pipe: Any) -> object:
        import sprax

        return sprax.read(f"/dev/fd/{pipe.fileno()}")

    return Feature("read a pipe", given, [Peer("SciPy", contender(read_mtx))], contender(read))


def on_two_ranks(form: Format) -> Feature:
    def launched(ranks: int) -> Contender:
        def contender(given: Input) -> float:
            launch = [str(BENCH.parent / "tools/mpiexec-local"), "-n", str(ranks), sys.executable]
            command = [*launch, "-m", "features.files", str(form.file(given))]
            return float(subprocess.check_output(command, cwd=BENCH))

        return contender

    peer = Peer("sprax on one rank", launched(1), "sprax")
    return Feature(f"read {form.title} on two ranks", SIZES[1], [peer], launched(2))


def assembly(order: str, given: Input) -> Feature:
    def triplets(given: Input) -> Sparse:
        a = given.a.tocoo()
        k = np.arange(a.nnz)
        if order == "shuffled":
            k = np.random.default_rng(SEED).permutation(k)
        return sp.coo_array((a.data[k], (a.row[k], a.col[k])), a.shape)

    def ours(given: Input) -> Call:
        import sprax

        a = triplets(given)
        return lambda: sprax.Matrix(a)

    peer = Peer("SciPy", lambda given: triplets(given).tocsr)
    return Feature(f"assemble triplets {order}", given, [peer], ours)


def gallery(given: Input) -> Feature:
    side = round((given.scale * 3.4e6) ** (1 / 3))

    def ours(_: Input) -> Call:
        import sprax

        return lambda: sprax.gallery("poisson7", side)

    def theirs(_: Input) -> Call:
        import pyamg

        return lambda: pyamg.gallery.poisson((side,) * 3, format="csr")

    spec = f"poisson7:{side}"
    return Feature("gallery", given, [Peer("PyAMG", theirs)], ours, c=lambda _: [spec, "gallery"])


def spy(given: Input) -> Call:
    from matplotlib.figure import Figure

    def draw() -> None:
        figure = Figure()
        figure.subplots().spy(given.a, marker=",")
        figure.savefig(FOLDER / "written.png")

    return draw


def load_in_a_new_process(given: Input) -> Call:
    program = f"import scipy.sparse; scipy.sparse.load_npz({str(given.path)!r})"
    return lambda: subprocess.run([sys.executable, "-c", program], check=True)


def looks(given: Input) -> list[Feature]:
    loading = Peer("SciPy's start and load_npz", load_in_a_new_process)
    return [
        Feature("info", given, [loading], command=lambda given: ["info", given.path]),
        Feature(
            "plot the pattern",
            given,
            [Peer("Matplotlib", spy)],
            c=["plot"],
            command=lambda given: ["info", given.path, "--plot", "pattern.svg"],
        ),
    ]


FEATURES = [
    *(
        make(form, given)
        for make in (reading, writing)
        for form in FORMATS
        for given in SIZES[: 1 if form.is_slow else 2]
        if make is reading or form.is_written
    ),
    *map(from_a_pipe, SIZES),
    *map(on_two_ranks, (MTX, GZIP, NPZ, PETSC)),
    *(assembly(order, given) for order in ("in order", "shuffled") for given in SIZES),
    *(gallery(Input("poisson7", scale)) for scale in (SMALL, LARGE)),
    *(feature for given in SIZES for feature in looks(given)),
]


def main() -> None:
    """Prints the time that single-threaded ranks take to read a file."""
    from mpi4py import MPI

    import sprax

    world = MPI.COMM_WORLD
    seconds = best_on_ranks(lambda: sprax.read(sys.argv[1], comm=world, threads=1), world.Barrier)
    if world.rank == 0:
        print(seconds)


if __name__ == "__main__":
    main()
