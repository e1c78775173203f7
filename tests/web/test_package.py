"""The module as npm packs it, and as the manual shows it."""

import gzip
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A folder with the package installed."""
    folder = tmp_path_factory.mktemp("project")
    (folder / "package.json").write_text("{}")
    npm = ["npm", "--offline", "--no-audit", "--no-update-notifier", f"--cache={folder}/cache"]
    subprocess.run([*npm, "pack", ROOT / "build/web"], cwd=folder, check=True)
    subprocess.run([*npm, "install", *folder.glob("sprax-*.tgz")], cwd=folder, check=True)
    return folder


def test_it_is_under_a_megabyte_compressed(project):
    files = [path for path in (project / "node_modules/sprax").rglob("*") if path.is_file()]
    assert {"wasm.wasm", "sprax.d.mts", "LICENSE"} <= {path.name for path in files}
    assert sum(len(gzip.compress(path.read_bytes())) for path in files) < 1_000_000


def test_typescript_finds_its_declarations(project):
    usage = (ROOT / "tests/web/usage.mts").read_text().replace("../../web/sprax.mjs", "sprax")
    (project / "usage.mts").write_text(usage)
    flags = ["--noEmit", "--strict", "--skipDefaultLibCheck", "--target", "es2022"]
    subprocess.run(["tsc", *flags, "--module", "node16", "usage.mts"], cwd=project, check=True)


def test_the_manuals_programs_run(project):
    programs = re.findall(r"```js\n(.*?)```", (ROOT / "docs/browser.md").read_text(), re.DOTALL)
    program = project / "program.mjs"
    program.write_text("".join(programs).replace("./build/web/sprax.mjs", "sprax"))
    printed = subprocess.check_output(["node", program], cwd=ROOT, text=True, timeout=120)
    assert printed.startswith("true ")
