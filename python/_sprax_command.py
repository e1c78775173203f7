"""The `sprax` command of a wheel. It stands outside the package, which would import NumPy."""

import os
import signal
import sys


def main() -> None:
    """Become the program that lies inside the package."""
    program = os.path.join(os.path.dirname(__file__), "sprax", "bin", "sprax")
    if sys.platform == "win32":  # its exec returns to the shell at once
        import subprocess

        sys.exit(subprocess.call([program, *sys.argv[1:]]))
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them, and exec keeps that
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, sys.argv)
