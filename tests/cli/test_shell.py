"""The man page, and completion as each shell does it on a terminal or by its own query."""

import os
import pty
import re
import select
import subprocess
from pathlib import Path

import pytest
from command import ROOT, SPRAX, refusal, report, run


def completions(line):
    found = run("--complete", *line.split(" ")).stdout.decode()
    return [candidate.split("\t")[0] for candidate in found.splitlines()]


def test_the_man_page_has_every_line_of_help_and_every_option():
    groff = ["groff", "-man", "-Tascii", "-ww", "-rLL=300n", "-rHY=0", "-P-cbou"]
    done = subprocess.run(groff, input=run("--man").stdout, capture_output=True, check=True)
    assert not done.stderr
    page = " ".join(done.stdout.decode().split())
    for command in completions("") + [f"lu {action}" for action in completions("lu ")]:
        text = run(*command.split(), "--help").stdout.decode()
        for line in text.replace("Usage:", "").replace("[FLAGS]", "").splitlines():
            assert line in ("Flags:", "Examples:") or " ".join(line.split()) in page
    for option in report("list", "options")["options"]:
        assert f"{option['name']}={option['kind']} {option['help']}" in page


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("p", ["partition", "pagerank"]),
        ("help fi", ["fit"]),
        ("--v", ["--version"]),
        ("--completion ", ["bash", "zsh", "fish"]),
        ("lu p", ["predict"]),
        ("lu best 100 --ra", ["--ranks"]),
        ("lu best --model l", ["lawn43"]),
        ("list ge", ["generators"]),
        ("solve A --js", ["--json"]),
        ("solve --method bi", ["bicg", "bicgstab"]),
        ("solve --method=bicgs", ["--method=bicgstab"]),
        ("solve --device ", ["host", "opencl"]),
        ("solve --set amg_d", ["amg_degree="]),
        ("solve --set=inner.reuse=k", ["--set=inner.reuse=keep"]),
        ("solve gallery:poisson2", ["gallery:poisson27:"]),
        ("bench --cache ", ["warm", "cold"]),
        ("solve ", []),
        ("solve -o -", []),
        ("solve --nothing=", []),
        ("nothing ", []),
        ("solve --set " + "x" * 1000 + "=", []),
    ],
)
def test_candidates(line, expected):
    assert sorted(set(completions(line)) - {"cuda"}) == sorted(expected)


def test_a_shell_inside_a_job_starts_no_mpi():
    """Ranks that met would leave the printing to rank 0."""
    asked = f"{SPRAX} --completion bash >/dev/null && {SPRAX} --complete sol"
    job = [ROOT / "tools/mpiexec-local", "-n", "2", "sh", "-c", asked]
    assert subprocess.check_output(job, timeout=60).count(b"solve\t") == 2


def test_an_unknown_shell_is_refused():
    assert "bash, zsh or fish" in refusal("--completion", "csh")
    assert "bash, zsh or fish" in refusal("--completion")


ZSH_START = "bindkey -e; autoload compinit; compinit -uD"
TYPED = {
    "sol": "solve ",
    "solve --precon": "solve --preconditioner ",
    "solve --set amg_d": "solve --set amg_degree=",
    "solve --set reuse=k": "solve --set reuse=keep ",
    "solve gallery:poisson2": "solve gallery:poisson27:",
    "solve only": "solve only.mtx ",
}


@pytest.fixture
def surroundings(monkeypatch):
    Path("only.mtx").touch()
    monkeypatch.setenv("PATH", f"{Path(SPRAX).parent}:{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(Path.cwd()))
    monkeypatch.setenv("TERM", "dumb")


def after_tab(shell, set_up):
    """Each line of TYPED as Tab leaves it, which Ctrl-A and echo then show."""
    keys = f"{set_up}\n" + "".join(f"sprax {line}\t'\x01echo 'L''ine:\n" for line in TYPED)
    terminal, theirs = pty.openpty()
    shown = b""
    with subprocess.Popen(
        shell, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True
    ) as process:
        os.write(terminal, keys.encode())
        while (
            len(re.findall(rb"Line:.*\n", shown)) < len(TYPED)
            and select.select([terminal], [], [], 30)[0]
        ):
            shown += os.read(terminal, 4096)
        process.kill()
    os.close(terminal)
    os.close(theirs)
    return re.findall(r"Line:sprax (.*?)\r", shown.decode())


@pytest.mark.usefixtures("surroundings")
@pytest.mark.parametrize(
    ("shell", "set_up"),
    [
        ("bash --norc -i", "source <(sprax --completion bash)"),
        ("zsh -f", f"{ZSH_START}; source <(sprax --completion zsh)"),
        (
            "zsh -f",
            f"sprax --completion zsh > _sprax; fpath+=$PWD; {ZSH_START}",
        ),
    ],
)
def test_tab(shell, set_up):
    assert after_tab(shell.split(), set_up) == list(TYPED.values())


@pytest.mark.usefixtures("surroundings")
def test_fish():
    queries = "".join(f"; complete -C 'sprax {line}'" for line in TYPED)
    found = subprocess.check_output(
        ["fish", "-Nc", "sprax --completion fish | source" + queries], text=True
    )
    assert [line.split("\t")[0] for line in found.splitlines()] == [
        line.split()[-1] for line in TYPED.values()
    ]
