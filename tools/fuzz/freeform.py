"""Nests of no known family: random trees of loops over a few shared arrays."""

from .builder import Builder, Range
from .index import Index, fold, index
from .kernel import Access, Assign, Block, If, Scalar, Statement, Value

COUNTERS = tuple(map(index, "ijkq"))


class _Tree:
    def __init__(self, b: Builder) -> None:
        self.b = b
        self.depth = b.weighted({1: 1, 2: 8, 3: 6, 4: 2})
        top = min(self.depth, 3)
        self.arrays = [b.array(b.pick(top, top, min(top, 2), 1)) for _ in range(b.rng.randint(2, 4))]
        self.statements = 0

    def bounds(self, outer: tuple[Index, ...]) -> Range:
        b, counter = self.b, COUNTERS[len(outer)]
        size = b.size("nmpt"[len(outer)] if b.chance(0.8) else "n")
        options: list[tuple[Index | int, Index]] = [
            (1, size - 1),
            (0, fold("/", size + b.pick(0, 1), b.pick(2, 3))),
            (fold("%", size, 4), size),
            (0, fold(b.pick("MIN", "MAX"), size, index("m"))),
        ]
        if outer:
            parent = b.rng.choice(outer)
            options += [
                (0, parent + b.pick(0, 1)),
                (parent + b.pick(0, 1), size),
                (0, size - parent),
                (parent, fold("MIN", parent + b.pick(3, 8), size)),
                (fold("MAX", parent, 4) - 4, fold("MIN", parent + 5, size)),
                (fold(b.pick("/", "%"), parent, 2), size),
            ]
        low, high = b.rng.choice(options) if b.chance(0.4) else (b.pick(0, 0, 1), size)
        return counter, low, high

    def subscript(self, counter: Index, counters: tuple[Index, ...]) -> Index:
        b = self.b
        if b.chance(0.85):
            return counter + b.pick(0, 0, 0, 1, 2)
        other = b.rng.choice(counters)
        return b.pick(
            counter + other,
            counter - other + index("n"),
            counter * 2 + b.pick(0, 1),
            index("n") - 1 - counter,
            index(b.pick(0, 3)),
            fold(b.pick("/", "%"), counter + b.pick(0, 1), b.pick(2, 3, 8)),
            fold("/", counter - 3, 2) + 2,
            fold("%", counter - 5, 3) + 2,
            fold("MIN", counter + 1, index("m")),
            fold("MAX", counter, 1) - 1,
        )

    def access(self, counters: tuple[Index, ...], reading: bool) -> Access:
        b = self.b
        array = b.rng.choice(self.arrays)
        # Innermost counter first is the worst stride, and so the likeliest to be interchanged.
        order = list(reversed(counters)) if b.chance(0.7) else b.shuffled(counters)
        subscripts = [self.subscript(order[d % len(order)], counters) for d in range(array.rank)]
        if reading and b.chance(0.04):
            subscripts[b.rng.randrange(array.rank)] = b.lookup(b.rng.choice(counters))
        return Access(array.name, tuple(subscripts), b.pick("x", "x", "y"))

    def statement(self, counters: tuple[Index, ...]) -> Statement:
        b = self.b
        self.statements += 1
        reads: list[Value] = [self.access(counters, reading=True) for _ in range(b.rng.randint(1, 3))]
        scalar = Scalar(b.pick("sum", "acc"))
        if b.chance(0.1):
            reads.append(scalar)
        target = scalar if b.chance(0.08) else self.access(counters, reading=False)
        if b.floating and b.chance(0.5):
            # Unlike `+=`, this cannot feed on itself and overflow.
            reads.append(target)
        op = "=" if b.floating and any(_same_place(target, read) for read in reads) else b.pick("=", "+=")
        return Assign(target, op, b.decorate(b.combine(reads), counters))

    def block(self, counters: tuple[Index, ...]) -> Block:
        b = self.b
        if len(counters) == self.depth:
            body: Block = tuple(self.statement(counters) for _ in range(b.pick(1, 1, 1, 2, 3)))
            if not b.chance(0.2):
                return body
            test = b.affine_test(counters) if b.chance(0.6) else b.data_test(self.access(counters, reading=True))
            return (If(test, body, (self.statement(counters),) if b.chance(0.4) else ()),)
        parts: list[Statement] = []
        while not parts or (self.statements < 4 and b.chance(0.2)):
            counter, low, high = self.bounds(counters)
            parts.append(b.loop(counter, low, high, *self.block((*counters, counter))))
        if counters and b.chance(0.25):
            parts.insert(b.rng.randint(0, len(parts)), self.statement(counters))
        return tuple(parts)


def _same_place(first: Value, second: Value) -> bool:
    return first.array == second.array if isinstance(first, Access) and isinstance(second, Access) else first == second


def freeform(b: Builder) -> Block:
    return _Tree(b).block(())
