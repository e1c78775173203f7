"""Keywords as the library's options, and the names that those accept."""

import os
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import count
from typing import Any, NamedTuple, TypeVar

import numpy as np

from . import _core
from ._paths import Path

Options = Mapping[str, Any]
_Row = TypeVar("_Row")


class Option(NamedTuple):
    """A row of the option table. `kind` is integer, number, text, or the choices as a|b|c."""

    name: str
    kind: str
    default: str
    help: str


class Unsent:
    """A keyword's value that the package itself acts on, and that is no option of the library."""


def _as_text(name: str, value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, (float, np.floating)):
        return repr(float(value)).removesuffix(".0")  # so that 1e3 may count iterations
    if isinstance(value, (bool, np.bool_)):
        return "on" if value else "off"
    if isinstance(value, (int, np.integer)):
        return str(value)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    raise TypeError(f"option {name} takes text or a number, not {type(value).__name__}")


def plain(options: Options) -> dict[str, Any]:
    """Without the keywords that place data on ranks."""
    return {k: v for k, v in options.items() if k != "comm" and not isinstance(v, Unsent)}


def _gather(options: Options, prefix: str, settings: dict[str, str]) -> None:
    for name, value in options.items():
        if isinstance(value, dict):
            _gather(value, f"{prefix}{name}.", settings)
        elif value is not None and prefix + name != "comm" and not isinstance(value, Unsent):
            settings[prefix + name] = _as_text(name, value)


def handle_for(options: Options) -> "_core.OptionsHandle | None":
    """The options in C. None stands for the default, and inner={...} for the prefix "inner."."""
    settings: dict[str, str] = {}
    _gather(options, "", settings)
    return _core.options_create(settings) if settings else None


def _rows(row_at: Callable[[int], _Row | None]) -> Iterator[_Row]:
    for index in count():
        if (row := row_at(index)) is None:
            return
        yield row


def options() -> dict[str, Option]:
    """Every option that may be passed as a keyword, by name."""
    return {row[0]: Option(*row) for row in _rows(_core.option_at)}


def load_plugin(path: Path) -> None:
    """Run a plug-in, whose formats, methods and preconditioners then work by name.

    It stays for the life of the process. A string with no slash is searched for as shared
    libraries are.
    """
    _core.plugin_load(os.fsencode(os.path.abspath(path) if isinstance(path, os.PathLike) else path))


def formats() -> list[str]:
    """The names that `format=` accepts."""
    return list(_rows(partial(_core.catalogue_name, 0)))


def methods() -> list[str]:
    """The names that `method=` accepts."""
    return list(_rows(partial(_core.catalogue_name, 1)))


def preconditioners() -> list[str]:
    """The names that `preconditioner=` accepts."""
    return list(_rows(partial(_core.catalogue_name, 2)))
