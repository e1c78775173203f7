"""`cmake --install`, and the two ways in which other projects find what it installs."""

import subprocess

import pytest
from installing import BUILD, assert_found_by_cmake, assert_found_by_pkg_config, output_of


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


def test_the_man_page_completions_and_fortran_module_are_installed(prefix):
    for name, flags in {
        "man/man1/sprax.1": "--man",
        "bash-completion/completions/sprax": "--completion bash",
        "zsh/site-functions/_sprax": "--completion zsh",
        "fish/vendor_completions.d/sprax.fish": "--completion fish",
    }.items():
        printed = output_of(prefix / "bin/sprax", *flags.split())
        assert (prefix / "share" / name).read_text() == printed
    assert (prefix / "include/sprax/sprax.f90").exists()


def test_find_package(prefix, tmp_path):
    assert_found_by_cmake(prefix, tmp_path)


def test_pkg_config(prefix, tmp_path):
    assert_found_by_pkg_config(prefix, tmp_path)


def test_each_library_exports_only_its_public_names(prefix):
    for library in prefix.rglob("libsprax*.so"):
        names = output_of("nm", "-Dj", "--defined-only", library).split()
        assert names and all(name.startswith("sprax_") for name in names), library
