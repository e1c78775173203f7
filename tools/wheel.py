"""Build an sdist and, from it, a wheel that needs no system package: wheel.py FOLDER.

auditwheel copies in the libraries that libsprax and its modules link. MPI, OpenCL and ScaLAPACK
stay outside, since they must be the machine's own: their modules load only when they are asked for.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
THE_MACHINES_OWN = ("libmpi*", "libOpenCL*", "libscalapack*", "libcuda*")
# A wheel cannot bundle what it loads by name, and has no use for hardware counters.
LEFT_OUT = ("MATIO", "PAPI")


def run(*words: str | Path) -> None:
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"  # for patchelf
    subprocess.run([sys.executable, "-m", *words], check=True, env=os.environ | {"PATH": path})


def label(source: Path) -> None:
    """UMFPACK, SPQR and CHOLMOD put a wheel that bundles them under the GPL."""
    project = source / "pyproject.toml"
    text = project.read_text(encoding="utf-8")
    labelled = text.replace('license = "MIT"', 'license = "MIT AND GPL-2.0-or-later"')
    if "GPL" not in labelled:
        sys.exit(f"{project} has no licence line to relabel")
    project.write_text(labelled, encoding="utf-8")


def add_notices(wheel: Path, work: Path) -> None:
    """Debian's copyright file for each library that was bundled."""
    with zipfile.ZipFile(wheel) as archive:
        bundled = [name for name in archive.namelist() if re.match(r"sprax\.libs/.", name)]
    patterns = ["*/" + re.sub(r"-[0-9a-f]{8}", "", Path(name).name) for name in bundled]
    owners = subprocess.check_output(["dpkg-query", "--search", *patterns], text=True)
    run("wheel", "unpack", "--dest", work, wheel)
    tree = next(work.iterdir())
    notices = next(tree.glob("*.dist-info")) / "licenses"
    for package in {line.split(":")[0] for line in owners.splitlines()}:
        shutil.copyfile(f"/usr/share/doc/{package}/copyright", notices / f"{package}.txt")
    run("wheel", "pack", "--dest-dir", wheel.parent, tree)


def build(folder: Path, work: Path) -> None:
    run("build", "--quiet", "--no-isolation", "--sdist", "--outdir", work, ROOT)
    sdist = next(work.glob("*.tar.gz"))
    shutil.unpack_archive(sdist, work)
    source = work / sdist.name.removesuffix(".tar.gz")
    label(source)
    settings = [f"-Ccmake.define.SPRAX_WITH_{part}=OFF" for part in LEFT_OUT]
    run("build", "--quiet", "--no-isolation", "--wheel", *settings, "--outdir", work, source)
    excluded = [f"--exclude={pattern}" for pattern in THE_MACHINES_OWN]
    run("auditwheel", "repair", *excluded, "-w", work / "whole", next(work.glob("*.whl")))
    wheel = next((work / "whole").glob("*.whl"))
    add_notices(wheel, work / "unpacked")
    folder.mkdir(parents=True, exist_ok=True)
    for made in (sdist, wheel):
        print(shutil.copy(made, folder))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--label", action="store_true", help="only relabel that source tree")
    arguments = parser.parse_args()
    if arguments.label:
        label(arguments.folder)
        return
    with tempfile.TemporaryDirectory() as work:
        build(arguments.folder, Path(work))


if __name__ == "__main__":
    main()
