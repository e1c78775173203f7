"""Runs what each page shows, in order, in a folder that looks like a built checkout."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from pages import PAGES, ROOT
from stand_ins import STAND_INS, what_to_run

RUN = ("sh", "python")
NOT_RUN = {
    "c": "whole programs are run, and test_references.py checks the names in the rest",
    "cpp": "tests/extending/test_operators.cpp has the same expressions",
    "cmake": "tests/install builds such projects",
    "js": "tests/web/test_package.py runs them",
    "json": "data",
    "text": "output, or a formula",
}


def write_script(path, command, first=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'#!/bin/sh\n{first}\nexec {shlex.quote(str(command))} "$@"\n')
    path.chmod(0o755)


@pytest.fixture
def shell(tmp_path):
    """Runs a command there. What it writes in the root, docs/, build/ or ~ stays in that folder."""
    root, tools, build = tmp_path / "sprax", tmp_path / "bin", ROOT / "build"
    shutil.copytree(ROOT / "docs", root / "docs")
    for entry in ROOT.iterdir():
        if entry.name not in ("build", "docs") and not entry.name.startswith("."):
            is_copied = entry.is_file()  # a snippet may write a file of the same name
            (shutil.copy if is_copied else os.symlink)(entry, root / entry.name)
    (root / "build").mkdir()
    for name in ("bin", "lib", "examples"):
        (root / "build" / name).symlink_to(build / name)
    # It leaves the path, or a launcher called mpiexec would be this script again.
    write_script(tools / "mpi/mpiexec", ROOT / "tools/mpiexec-local", "PATH=${PATH#*:}")
    write_script(tools / "python3", sys.executable)
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("SPRAX_", "XDG_", "MAKE"))}
    environment = kept | {
        "PATH": f"{tools}/mpi:{tools}:{build / 'bin'}:{os.environ['PATH']}",
        "PYTHONPATH": str(build / "python"),
        "HOME": str(tmp_path),
        "XDG_CACHE_HOME": os.environ.get(
            "XDG_CACHE_HOME", os.path.expanduser("~/.cache")
        ),  # PoCL's
        "OMPI_MCA_mpi_yield_when_idle": "1",
        "OMP_WAIT_POLICY": "passive",
    }

    def run(command, files=None):
        for name, text in (files or {}).items():
            (root / name).write_text(text)
        done = subprocess.run(
            ["timeout", "300", "bash", "-eo", "pipefail", "-c", command],
            cwd=root,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, f"{command}\n{done.stdout[-2000:]}{done.stderr[-2000:]}"

    return run


def pages_with(is_wanted):
    return pytest.mark.parametrize(
        "page", list(filter(is_wanted, PAGES)), ids=lambda page: page.name
    )


def programs(page):
    return [text for text in page.code("c") if "int main(" in text]


@pages_with(lambda page: page.code("sh"))
def test_commands(page, shell):
    for block in page.blocks:
        for command in block.commands() if block.language == "sh" else []:
            shell(what_to_run(command))


@pages_with(lambda page: page.code("python"))
def test_python(page, shell):
    """A page's blocks are one program."""
    program = "\n".join(page.code("python"))
    launcher = "mpiexec -n 2 python3 -m mpi4py" if "mpi4py" in program else "python3 -W error"
    shell(f"{launcher} page.py", {"page.py": program})


@pages_with(programs)
def test_c_programs(page, shell):
    linking = '-Lbuild/lib -Wl,-rpath,"$PWD/build/lib" -lsprax -lm'
    for program in programs(page):
        shell(f"cc -Wall -Werror -Iinclude page.c {linking} && ./a.out", {"page.c": program})


def test_no_block_is_passed_over():
    for page in PAGES:
        assert {block.language for block in page.blocks} <= {*RUN, *NOT_RUN}, page.name
    with pytest.raises(AssertionError, match="must say how"):
        what_to_run("frobnicate A.mtx")


def test_what_covers_the_rest_exists():
    named = [*NOT_RUN.values(), *(stand_in.covered_by or "" for stand_in in STAND_INS)]
    for path in re.findall(r"tests/[\w/.]+", " ".join(named)):
        assert (ROOT / path).exists()
