"""What the tests of installing share. Most of their builds are unoptimised, to be quick."""

import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"

PROGRAM = r"""
#include <sprax/sprax.h>
#include <stdio.h>

int main(void)
{
    sprax_matrix *a = NULL;
    sprax_vector *b = NULL, *x = NULL;
    sprax_result result;
    if (sprax_gallery("poisson5:30", NULL, &a) || sprax_vector_create(SPRAX_DOUBLE, 900, 1, &b) ||
        sprax_vector_fill(1, b) || sprax_vector_clone(b, &x) || sprax_solve(a, b, NULL, x, &result))
        return 1;
    puts(result.converged ? "converged" : result.message);
    return 0;
}
"""


def output_of(*command, cwd=None, **environment):
    run = subprocess.run(
        list(map(str, command)),
        env=os.environ | {name: str(value) for name, value in environment.items()},
        cwd=cwd,
        capture_output=True,
        text=True,
        check=False,
    )
    assert run.returncode == 0, (run.stdout + run.stderr)[-6000:]
    return run.stdout


def copy_sources(folder):
    """The working tree as a fresh checkout would have it."""
    listed = output_of("git", "ls-files", "-zco", "--exclude-standard", cwd=ROOT)
    for name in filter(None, listed.split("\0")):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    return folder


def write_project(folder, finding):
    """A CMake project whose program solves a system."""
    folder.mkdir(exist_ok=True)
    (folder / "main.c").write_text(PROGRAM)
    (folder / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.22)\nproject(user C)\n{finding}\n"
        "add_executable(user main.c)\ntarget_link_libraries(user PRIVATE sprax::sprax)\n"
    )
    return folder


def assert_found_by_cmake(prefix, folder):
    build = write_project(folder, "find_package(sprax 0.1 REQUIRED)") / "build"
    output_of("cmake", "-GNinja", "-S", folder, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of("cmake", "--build", build)
    assert output_of(build / "user") == "converged\n"


def assert_found_by_pkg_config(prefix, folder):
    (folder / "main.c").write_text(PROGRAM)
    files = next(prefix.rglob("sprax.pc")).parent
    flags = output_of("pkg-config", "--cflags", "--libs", "sprax", PKG_CONFIG_PATH=files)
    output_of("cc", folder / "main.c", *flags.split(), "-o", folder / "user")
    assert output_of(folder / "user", LD_LIBRARY_PATH=files.parent) == "converged\n"
