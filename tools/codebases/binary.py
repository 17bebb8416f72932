"""Compares the machine code of objects."""

import re
from pathlib import Path

from ..objects import disassemble

# Constants and jump tables are renumbered and moved when another function gains some.
LOCAL_TARGET = re.compile(r"(?<=\s)\.(L|rodata)\S*$")


def functions(path: Path) -> dict[str, list[str]]:
    """Each function's bytes and relocations. Each starts a section, so its addresses do not depend on the others."""
    return {name: [LOCAL_TARGET.sub("", line) for line in body] for name, body in disassemble(path)}


def changed_functions(plain: Path, other: Path) -> set[str]:
    """Of those in the plain object: a guard may bring helpers of its own."""
    if plain.read_bytes() == other.read_bytes():
        return set()
    before, after = functions(plain), functions(other)
    return {name for name in before if before[name] != after.get(name)}
