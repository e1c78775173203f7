"""The ways in which pip installs sprax, each into an empty environment outside the checkout."""

import sys
import zipfile

import pytest
from installing import ROOT, copy_sources, output_of

pytestmark = pytest.mark.rebuilds

LESS = "-DSPRAX_WITH_CUDA=OFF -DSPRAX_WITH_AVX=OFF"
QUICKLY = {"SKBUILD_CMAKE_BUILD_TYPE": "Unoptimised", "CMAKE_ARGS": LESS}


def install_and_check(what, kind, folder, **environment):
    python = folder / "env/bin/python"
    output_of(sys.executable, "-m", "venv", folder / "env")
    output_of(python, "-m", "pip", "install", what, cwd=folder, **environment)
    output_of(python, ROOT / "tests/install/check_package.py", kind, cwd=folder)


def test_the_core_alone_from_a_git_url(tmp_path):
    source = copy_sources(tmp_path / "sprax")
    author = ("-c", "user.name=test", "-c", "user.email=test@localhost")
    for words in (("init",), ("add", "."), (*author, "commit", "-m", "All")):
        output_of("git", *words, cwd=source)
    core = QUICKLY | {"CMAKE_ARGS": f"{LESS} -DSPRAX_CORE_ONLY=ON -DSPRAX_WERROR=ON"}
    install_and_check(f"git+{source.as_uri()}", "core", tmp_path, **core)


def test_a_self_contained_wheel_from_the_sdist(tmp_path):
    output_of(sys.executable, ROOT / "tools/wheel.py", tmp_path, **QUICKLY)
    wheel = next(tmp_path.glob("sprax-*-abi3-manylinux*.whl"))
    install_and_check(wheel, "self-contained", tmp_path)
    with zipfile.ZipFile(wheel) as archive:
        files = {name.rpartition("/")[2]: name for name in archive.namelist()}
        assert b"License-Expression: MIT AND GPL" in archive.read(files["METADATA"])
    assert any(name.startswith("libumfpack") and name.endswith(".txt") for name in files)
