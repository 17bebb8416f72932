"""Integer expressions for bounds and subscripts: linear sums of counters, sizes and non-linear atoms."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Fold:
    op: str  # MIN, MAX, *, / or %
    left: Index
    right: Index


@dataclass(frozen=True)
class Lookup:
    """An element of a read-only table whose entries lie in [0, max(n, 1))."""

    table: str
    position: Index


Atom = str | Fold | Lookup


@dataclass(frozen=True)
class Index:
    terms: tuple[tuple[Atom, int], ...] = ()
    constant: int = 0

    def __add__(self, other: Index | int) -> Index:
        other = index(other)
        merged = dict(self.terms)
        for atom, factor in other.terms:
            merged[atom] = merged.get(atom, 0) + factor
        return Index(tuple(term for term in merged.items() if term[1]), self.constant + other.constant)

    def __sub__(self, other: Index | int) -> Index:
        return self + index(other) * -1

    def __mul__(self, by: int) -> Index:
        return Index(tuple((atom, factor * by) for atom, factor in self.terms if by), self.constant * by)

    def names(self) -> set[str]:
        found: set[str] = set()
        for atom, _ in self.terms:
            match atom:
                case str():
                    found.add(atom)
                case Fold():
                    found |= atom.left.names() | atom.right.names()
                case Lookup():
                    found |= {atom.table} | atom.position.names()
        return found


def index(value: Index | Atom | int) -> Index:
    if isinstance(value, Index):
        return value
    return Index(constant=value) if isinstance(value, int) else Index(((value, 1),))


def fold(op: str, left: Index, right: Index | int) -> Index:
    return index(Fold(op, left, index(right)))
