"""`cmake --install`, and the two ways in which other projects find what it installs."""

import os
import subprocess
from pathlib import Path

import pytest

BUILD = Path(__file__).parents[2] / "build"

PROGRAM = r"""
#include <sprax/sprax.h>
#include <stdio.h>

int main(void)
{
    sprax_matrix *a = NULL;
    if (sprax_gallery("poisson5:3", NULL, &a) != SPRAX_OK) return 1;
    printf("%d\n", (int)sprax_matrix_rows(a));
    sprax_matrix_destroy(&a);
    return 0;
}
"""

PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(user C)
find_package(sprax 0.1 REQUIRED)
add_executable(user main.c)
target_link_libraries(user PRIVATE sprax::sprax)
"""


def output_of(*command, **environment):
    run = subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, check=False
    )
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installed tree that has since been moved."""
    folder = tmp_path_factory.mktemp("install")
    output_of("cmake", "--install", BUILD, "--prefix", folder / "before")
    return (folder / "before").rename(folder / "after")


def test_the_command_finds_its_own_library(prefix):
    assert str(prefix) in output_of("ldd", prefix / "bin/sprax")
    assert "sprax" in output_of(prefix / "bin/sprax", "--version")


def test_the_library_finds_its_own_device_module(prefix):
    solve = (prefix / "bin/sprax", "solve", "gallery:poisson5:9", "--device", "opencl")
    module = next(prefix.rglob("libsprax-opencl.so"))
    assert "converged" in output_of(*solve).lower()
    module.unlink()
    run = subprocess.run(solve, capture_output=True, text=True, check=False)
    assert run.returncode == 3
    assert "libsprax-opencl.so is not beside libsprax" in run.stderr


def test_find_package(prefix, tmp_path):
    (tmp_path / "main.c").write_text(PROGRAM)
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    build = tmp_path / "build"
    output_of("cmake", "-GNinja", "-S", tmp_path, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of("cmake", "--build", build)
    assert output_of(build / "user") == "9\n"


def test_pkg_config(prefix, tmp_path):
    (tmp_path / "main.c").write_text(PROGRAM)
    folder = next(prefix.rglob("sprax.pc")).parent
    flags = output_of("pkg-config", "--cflags", "--libs", "sprax", PKG_CONFIG_PATH=str(folder))
    output_of("cc", tmp_path / "main.c", *flags.split(), "-o", tmp_path / "user")
    assert output_of(tmp_path / "user", LD_LIBRARY_PATH=str(folder.parent)) == "9\n"
