"""The compilers, and how they take the plugin."""

from collections.abc import Iterable
from pathlib import Path

COMPILERS = {".c": "clang-22", ".cpp": "clang++-22", ".f90": "flang-22"}


def mllvm(options: Iterable[str]) -> list[str]:
    return [word for option in options for word in ("-mllvm", option)]


def plugin_flags(plugin: Path, options: Iterable[str]) -> list[str]:
    return [f"-fpass-plugin={plugin}", *mllvm(options)]
