"""Turns a seed into a program: kernels, the calls made to them, and compiler flags."""

from dataclasses import dataclass, replace
from random import Random

from .additions import recipe, with_checks, with_pragma
from .builder import Builder
from .extents import NARROW_LIMITS, TooLarge, Unsafe, shapes
from .families import FAMILIES
from .kernel import Bulk, Case, Kernel, Layout, walk
from .near_miss import near_miss
from .settings import compiler_flags, plugin_options

COUNTER_TYPES = {"int": 24, "long": 8, "unsigned": 4, "size_t": 6, **dict.fromkeys(NARROW_LIMITS, 1)}
SMALL = (2, 3, 4, 5, 7, 8, 9)
EDGES = (15, 16, 17, 31, 32, 33, 63, 64, 65)
LARGE = (95, 96, 97, 100, 103)
# Each kernel is called once per entry, with sizes drawn from it.
SIZE_POOLS = ((0, 0, 1, 6, -3), (1,), (1, 2, 19), SMALL, SMALL + EDGES, SMALL + EDGES, EDGES, EDGES + LARGE, LARGE)


@dataclass(frozen=True)
class Program:
    kernels: tuple[Kernel, ...]
    flags: tuple[str, ...]
    options: tuple[str, ...]


def _overlap(b: Builder, kernel: Kernel) -> tuple[str, str, int] | None:
    if kernel.restrict or any(isinstance(node, Bulk) and node.function == "memcpy" for node in walk(kernel.body)):
        return None
    movable = [array for array in kernel.arrays if not (array.local or array.table or kernel.is_static(array))]
    pairs = [
        (first.name, second.name, b.pick(0, 0, 1, 2, 7, 33, -1))
        for first in movable
        for second in movable
        if first is not second
        and first.element == second.element
        and (first.layout is Layout.RECORDS) == (second.layout is Layout.RECORDS)
    ]
    return b.rng.choice(pairs) if pairs else None


def _case(b: Builder, kernel: Kernel, pool: tuple[int, ...]) -> Case | None:
    n, m, p = (b.rng.choice(pool) for _ in range(3))
    if b.chance(0.25):
        m = p = n
    case = Case(
        sizes=(n, m, p, b.pick(0, 1) if min(pool) < 1 else b.pick(1, 2, 3, 4, 5, 9)),
        seed=b.rng.randrange(1 << 30),
        overlap=_overlap(b, kernel) if b.chance(0.25) else None,
        overrun=b.pick(1, 2, 6, 1000) if b.chance(0.12) else 0,
        repeat_rows=b.chance(0.2),
        limit_is_size=b.chance(0.5),
        shortfall=b.pick(1, 1, 2, 9, 1000) if b.chance(0.3) else 0,
    )
    while True:
        try:
            shapes(kernel, case)
        except TooLarge:
            if max(case.sizes) <= 0:
                return None
            largest = case.sizes.index(max(case.sizes))
            case = replace(case, sizes=tuple(x * 2 // 3 if d == largest else x for d, x in enumerate(case.sizes)))
        except Unsafe:
            return None
        else:
            return case


def _attempt(b: Builder, name: str) -> Kernel | None:
    families = [b.weighted(FAMILIES) for _ in range(2 if b.chance(0.1) else 1)]
    body = tuple(statement for family in families for statement in family(b))
    if not body:
        return None
    label = "+".join(family.__name__ for family in families)
    if b.chance(0.35):
        body, label = near_miss(b, body), f"near miss of {label}"
        # The change may have broken the order of writes and reads.
        b.arrays = [replace(array, cleared=True) for array in b.arrays]
    if b.chance(0.15):
        body = with_checks(b, body)
    if b.chance(0.12):
        body = with_pragma(b, body)
    counter = b.weighted(COUNTER_TYPES)
    size = "int" if counter in NARROW_LIMITS else counter if b.chance(0.85) else b.pick("int", "long", "unsigned")
    kernel = Kernel(name, label, b.value_type, counter, size, b.passing, b.chance(0.15), tuple(b.arrays), body).pruned()
    kernel = replace(kernel, recipe=recipe(b, body) if b.chance(0.15) else ())
    cases = tuple(case for pool in SIZE_POOLS if (case := _case(b, kernel, pool)))
    return replace(kernel, cases=cases) if sum(min(case.sizes[:3]) > 3 for case in cases) >= 3 else None


def generate(seed: int, kernel_count: int) -> Program:
    rng = Random(seed)
    flags, options = compiler_flags(rng), plugin_options(rng)
    kernels: list[Kernel] = []
    while len(kernels) < kernel_count:
        if kernel := _attempt(Builder(rng), f"k{len(kernels)}"):
            kernels.append(kernel)
    return Program(tuple(kernels), flags, options)
