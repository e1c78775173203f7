"""Keywords as the library's options, and the names that those accept."""

import os
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import count
from typing import Any, NamedTuple, TypeVar

import numpy as np

from . import _core

Options = Mapping[str, Any]
_Row = TypeVar("_Row")


class Option(NamedTuple):
    """A row of the option table. `kind` is integer, number, text, or the choices as a|b|c."""

    name: str
    kind: str
    default: str
    help: str


def _as_text(options: Options, prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in options.items():
        if isinstance(value, str):
            yield prefix + name, value
        elif isinstance(value, os.PathLike):
            yield prefix + name, os.fsdecode(value)
        elif isinstance(value, bool | np.bool_):
            yield prefix + name, "on" if value else "off"
        elif isinstance(value, int | np.integer):
            yield prefix + name, str(value)
        elif isinstance(value, float | np.floating):
            yield prefix + name, f"{float(value):.17g}"
        elif isinstance(value, dict):
            yield from _as_text(value, f"{prefix}{name}.")
        elif value is not None:
            raise TypeError(f"option {name} takes text or a number, not {type(value).__name__}")


def handle_for(options: Options) -> "_core.OptionsHandle | None":
    """The options in C. None stands for the default, and inner={...} for the prefix "inner."."""
    return _core.options_create(dict(_as_text(options))) if options else None


def _rows(row_at: Callable[[int], _Row | None]) -> Iterator[_Row]:
    for index in count():
        if (row := row_at(index)) is None:
            return
        yield row


def options() -> dict[str, Option]:
    """Every option that may be passed as a keyword, by name."""
    return {row[0]: Option(*row) for row in _rows(_core.option_at)}


def formats() -> list[str]:
    """The names that `format=` accepts."""
    return list(_rows(partial(_core.catalogue_name, 0)))


def methods() -> list[str]:
    """The names that `method=` accepts."""
    return list(_rows(partial(_core.catalogue_name, 1)))


def preconditioners() -> list[str]:
    """The names that `preconditioner=` accepts."""
    return list(_rows(partial(_core.catalogue_name, 2)))
