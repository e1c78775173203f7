"""What is checked in place of the manual's commands that are too slow, or that install something.

Every other command is run as it is typed, and one that fits neither kind fails the test.
"""

import re
from dataclasses import dataclass

# Commands that start so are cheap, and touch nothing outside their folder.
AS_TYPED = (
    r"(build/[\w/-]+|sprax|sprax-cc|mpiexec|tools/mpiexec-local|cc|mpicc|gfortran|printf|seq"
    r"|export|source|python3 tools/options_page.py)( |$)"
)


@dataclass
class StandIn:
    pattern: str  # for the start of the command
    instead: str  # a command, with the pattern's groups
    covered_by: str | None = None  # the test that does the whole job, where one does


SETTINGS = r"(?:\w+=(?:'[^']*'|\S*) +)*"
PYTHON = r"(?:\S*python3? +)?"

# The script is there, and knows each flag.
SCRIPT = (
    r"""for flag in $(grep -oE -e '--[a-z-]+' <<< "\2"); do grep -qe "$flag" \1; done; test -f \1"""
)

STAND_INS = [
    # The same job, made shorter.
    StandIn(r"sprax calibrate *(#|$)", "sprax calibrate --seconds 1"),
    StandIn(r"(.* calibrate --seconds) 5(.*)", r"\1 1\2"),
    StandIn(r"(.*mpiexec.* partition .*)", r"\1 --seconds 0.002"),
    StandIn(r"(.* lu calibrate)$", r"\1 --size 600"),
    StandIn(r"(.* lu time) 3000(.*)", r"\1 500\2"),
    StandIn(r"(.* lu best) 3000( --measured.*)", r"\1 500\2"),
    # Make knows the target, and the tests are there: `make test` is what runs this.
    StandIn(r"make( .*)", r"make --dry-run\1"),
    StandIn(rf"{SETTINGS}ctest .*-R (\w+)/", r"test -d tests/\1"),
    StandIn(rf"{SETTINGS}{PYTHON}-m pytest (tests/\S+).*", r"test -e \1"),
    # Installing.
    StandIn(r"cmake ", "cmake --version", "tests/install/test_install.py"),
    StandIn(r"cc .*pkg-config", "pkg-config --version", "tests/install/test_install.py"),
    StandIn(r".*\bpip3? install ", "test -f pyproject.toml", "tests/install/test_pip.py"),
    StandIn(
        r"tools/install-packages (.*)",
        r'for group in \1; do grep -q "^$group " tools/packages.txt; done',
    ),
    # Benchmarks, which need peers or minutes; the fuzzer; the server.
    StandIn(r"\w+=\$\((bench/setup)\)", r"sh -n \1"),
    StandIn(
        rf"{SETTINGS}{PYTHON}((?:bench|web)/[\w/]+\.py|tools/wheel.py|tests/fuzz/run)([^#]*)",
        SCRIPT,
    ),
]


def what_to_run(command):
    for stand_in in STAND_INS:
        found = re.match(stand_in.pattern, command)
        if found:
            return found.expand(stand_in.instead)
    assert re.match(AS_TYPED, command), f"tests/docs/stand_ins.py must say how to check: {command}"
    return command
