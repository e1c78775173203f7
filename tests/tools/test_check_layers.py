import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "tools/check_layers.py"
HEADERS = {"src/base/low.h": "", "src/solve/high.h": "", "include/sprax/api.h": ""}


def check(root, files, *arguments):
    for name, text in (HEADERS | files).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    command = [sys.executable, SCRIPT, root, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_earlier_layers_and_public_headers_pass(tmp_path):
    files = {
        "src/solve/amg/a.c": '#include "base/low.h"\n#include "solve/high.h"\n#include <math.h>\n',
        "cli/main.c": '#include <sprax/api.h>\n#include "own.h"\n',
        "cli/own.h": "",
    }
    assert check(tmp_path, files).returncode == 0


@pytest.mark.parametrize(
    ("name", "text", "fault"),
    [
        ("src/base/a.c", '\n#include "solve/high.h"', "a.c:2: base includes the later layer solve"),
        ("src/kernel/a.inc", '#  include "../solve/high.h"', "kernel includes the later layer"),
        ("src/base/a.h", "#include <solve/high.h>", "base includes the later layer"),
        ("src/misc/a.c", "", "misc is not a layer"),
        ("cli/a.c", '#include "base/low.h"', "cli/a.c:1: includes a private header of base"),
        ("python/extension/a.c", '#include "../../src/base/low.h"', "private header"),
        ("include/sprax/a.h", '#include "base/low.h"', "private header"),
    ],
)
def test_faults_are_named(tmp_path, name, text, fault):
    run = check(tmp_path, {name: text})
    assert run.returncode == 1
    assert fault in run.stdout


def test_only_public_names_may_be_exported(tmp_path):
    library = tmp_path / "library.so"
    source = "void sprax_fine(void) {}\nvoid spx_leak(void) {}\n"
    command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", library]
    subprocess.run(command, input=source, text=True, check=True)
    run = check(tmp_path, {}, "--library", library)
    assert run.returncode == 1
    assert run.stdout == f"{library}: exports spx_leak\n"
