"""Building as a cluster's user does, and for other processors and systems."""

import json
import os
import shutil
import sysconfig
import tempfile
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
from installing import (
    ROOT,
    assert_found_by_cmake,
    assert_found_by_pkg_config,
    copy_sources,
    output_of,
    write_project,
)

pytestmark = pytest.mark.rebuilds

NOBODY = 65534


def cross_build(toolchain, folder, *settings):
    output_of(
        *("cmake", "-GNinja", "-S", ROOT, "-B", folder, *settings),
        *("--toolchain", ROOT / f"cmake/toolchain-{toolchain}.cmake"),
        *("-DSPRAX_CORE_ONLY=ON", "-DSPRAX_BUILD_PYTHON=OFF", "-DSPRAX_WERROR=ON"),
    )
    output_of("cmake", "--build", folder)


@pytest.fixture
def home():
    """A folder that any user can reach."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        yield Path(folder)


def test_embedded_and_static_with_clang_and_no_root_or_network(home):
    """The site's own MPI is MPICH, and its BLAS a copy in a folder that no loader searches."""
    system = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"))
    site, prefix, build = home / "site/lib", home / "prefix", home / "build"
    site.mkdir(parents=True)
    blas = shutil.copy(system / "libblas.so.3", site)
    source = copy_sources(home / "sprax")
    fetching = (
        f"include(FetchContent)\nFetchContent_Declare(sprax SOURCE_DIR {source})\n"
        "FetchContent_MakeAvailable(sprax)"
    )
    user = write_project(home / "user", fetching)
    if os.geteuid() == 0:
        alone = ("unshare", "--net", "setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}")
        alone += ("--clear-groups",)
    else:
        alone = ("unshare", "--net", "--map-current-user")
    output_of(
        *(*alone, "cmake", "-GNinja", "-S", user, "-B", build, f"-DCMAKE_INSTALL_PREFIX={prefix}"),
        *("-DBUILD_SHARED_LIBS=OFF", "-DSPRAX_WERROR=ON", "-DSPRAX_WITH_CUDA=OFF"),
        *("-DMPI_C_COMPILER=mpicc.mpich", f"-DSPRAX_BLAS={blas}"),
        CC="clang",
        CXX="clang++",
        PATH=os.defpath,
    )
    output_of(*alone, "cmake", "--build", build, "--target", "install", PATH=os.defpath)
    assert output_of(build / "user") == "converged\n"

    assert next(prefix.rglob("libsprax.a")) and not list(prefix.rglob("libsprax.so*"))
    assert str(blas) in output_of("ldd", prefix / "bin/sprax")
    launch = (ROOT / "tools/mpiexec-local", "--mpich", "-n", 2, prefix / "bin/sprax")
    assert json.loads(output_of(*launch, "solve", "gallery:poisson5:30", "--json"))["ranks"] == 2
    assert_found_by_cmake(prefix, home / "found")
    assert_found_by_pkg_config(prefix, home / "found")


def test_aarch64_with_neon(tmp_path):
    cross_build("aarch64", tmp_path, "-DCMAKE_C_FLAGS_RELEASE=-O1")
    code = output_of("aarch64-linux-gnu-objdump", "-d", tmp_path / "lib/libsprax.so")
    assert any("fmul\tv" in line and ".2d" in line for line in code.splitlines())

    def sprax(*words):
        emulator = ("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", tmp_path / "bin/sprax")
        return output_of(*emulator, *words, cwd=tmp_path)

    rng = np.random.default_rng(1)
    half = sp.kron(sp.diags([1.0] * 3, [0, 1, 7], (60, 60)), np.ones((3, 3)), "csr")
    formats = json.loads(sprax("list", "formats", "--json"))["formats"]
    assert len(formats) > 15
    for precision, unit, error in (
        ("double", 1j, 1e-13),
        ("single", 0, 1e-5),
        ("double", 0, 1e-13),
    ):
        half.data = rng.integers(1, 9, half.nnz) + unit * rng.integers(1, 9, half.nnz)
        a, x = half + half.T, rng.random(180)
        scipy.io.mmwrite(tmp_path / "a.mtx", a)
        np.save(tmp_path / "x.npy", x)
        for name in formats:
            settings = ("--format", name, "--set", f"precision={precision}")
            sprax("multiply", "a.mtx", "x.npy", "-o", "y.npy", *settings)
            np.testing.assert_allclose(np.load(tmp_path / "y.npy"), a @ x, error, err_msg=name)
    for system in (("a.mtx",), ("gallery:poisson7:24", "--preconditioner", "amg")):
        assert json.loads(sprax("solve", *system, "--json"))["converged"]


def test_the_core_compiles_and_links_for_windows(tmp_path):
    cross_build("windows", tmp_path, "-DCMAKE_BUILD_TYPE=Unoptimised", "-DSPRAX_WITH_AVX=OFF")
    assert (tmp_path / "bin/sprax.exe").exists() and (tmp_path / "bin/libsprax.dll").exists()
