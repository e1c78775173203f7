"""Prints docs/options.md, from the option table of the sprax command that is named."""

import json
import subprocess
import sys

HEAD = """\
# Options

One table of options serves every front end:

| From | Setting `rtol` |
|---|---|
| The command line | `--set rtol=1e-10`; the common ones also have flags, such as `--rtol` |
| C | `sprax_options_set(options, "rtol", "1e-10")` |
| Python | `sprax.solve(a, b, rtol=1e-10)` |
| Fortran | `options="rtol=1e-10"` |
| The environment | `SPRAX_OPTIONS="rtol=1e-10 threads=4"` |

A value that the program sets wins over one from the environment. In a name, `-` and `_` are the
same. The prefix `inner.` addresses the solver that serves as a preconditioner.

| Option | Values | Default | Meaning |
|---|---|---|---|"""

FOOT = """
This page is generated from `src/base/option_table.def`, and a test keeps it current:

    python3 tools/options_page.py build/bin/sprax > docs/options.md"""


def row(option: dict[str, str]) -> str:
    kind = option["kind"]
    values = ", ".join(f"`{choice}`" for choice in kind.split("|")) if "|" in kind else kind
    default = f"`{option['default']}`" if option["default"] else ""
    meaning = option["help"].replace("|", r"\|")
    return f"| `{option['name']}` | {values} | {default} | {meaning} |"


def main() -> None:
    listing = subprocess.check_output([sys.argv[1], "list", "options", "--json"])
    print(HEAD, *map(row, json.loads(listing)["options"]), FOOT, sep="\n")


if __name__ == "__main__":
    main()
