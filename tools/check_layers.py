"""Check that includes follow the layers, and that libsprax exports only its public names.

A layer includes only earlier layers and the public headers. Public headers and front ends include
nothing from src/.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = ("base", "kernel", "runtime", "comm", "format", "gallery", "tune", "linalg", "solve", "io")
PUBLIC_ONLY = ("include", "cli", "compiler", "python", "web", "examples", "bench")
SUFFIXES = (".c", ".h", ".inc", ".def", ".cpp", ".hpp")
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]')


def sources(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix in SUFFIXES)


def included_layers(file: Path, src: Path) -> Iterator[tuple[int, str]]:
    """The line and layer of each include that reaches into src/, by either search path."""
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
        if match := INCLUDE.match(line):
            places = [(folder / match[1]).resolve() for folder in (file.parent, src)]
            header = next((place for place in places if place.is_file()), None)
            if header and header.is_relative_to(src):
                yield number, header.relative_to(src).parts[0]


def include_faults(root: Path) -> Iterator[str]:
    src = root / "src"
    for file in sources(src):
        layer, name = file.relative_to(src).parts[0], file.relative_to(root)
        if layer not in LAYERS:
            yield f"{name}: {layer} is not a layer"
            continue
        for line, other in included_layers(file, src):
            if other not in LAYERS[: LAYERS.index(layer) + 1]:
                yield f"{name}:{line}: {layer} includes the later layer {other}"
    for folder in PUBLIC_ONLY:
        for file in sources(root / folder):
            for line, other in included_layers(file, src):
                yield f"{file.relative_to(root)}:{line}: includes a private header of {other}"


def export_faults(library: Path) -> Iterator[str]:
    command = ["nm", "--dynamic", "--defined-only", "--format=just-symbols", str(library)]
    symbols = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()
    return (f"{library}: exports {name}" for name in symbols if not name.startswith("sprax_"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("--library", type=Path, help="a shared library whose exports to check")
    arguments = parser.parse_args()
    faults = list(include_faults(arguments.root.resolve()))
    if arguments.library:
        faults += export_faults(arguments.library)
    print("\n".join(faults) or "The layers hold.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
