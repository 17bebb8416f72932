"""Turns a seed into a program: kernels, the calls made to them, and compiler flags."""

from dataclasses import dataclass, replace
from random import Random

from .additions import recipe, with_checks, with_pragma
from .builder import Builder
from .extents import NARROW_LIMITS, TooLarge, Unsafe, shapes
from .families import FAMILIES
from .kernel import Bulk, Case, Check, Kernel, Language, Layout, Reaction, Swap, walk
from .near_miss import near_miss
from .settings import compiler_flags, fortran_flags, plugin_options, sanitizer_flags
from .targets import BASELINE, host_targets

# The others cost several times as much to compile as C.
LANGUAGES = {Language.C: 90, Language.CXX: 4, Language.FORTRAN: 6}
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
    traps: bool = False

    @property
    def language(self) -> Language:
        return self.kernels[0].language


def _overlap(b: Builder, kernel: Kernel) -> tuple[str, str, int] | None:
    if kernel.restrict or kernel.language is Language.FORTRAN:
        return None
    if reused := [(array.reuses, array.name, 0) for array in kernel.arrays if array.reuses]:
        return reused[0] if b.chance(0.7) else None
    copies = any(isinstance(node, Bulk) and node.function == "memcpy" for node in walk(kernel.body))
    if copies or not b.chance(0.25):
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
        overlap=_overlap(b, kernel),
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


def _can_be_written(kernel: Kernel) -> bool:
    if kernel.language is Language.C:
        return True
    if kernel.has(Swap) or any(array.reuses for array in kernel.arrays):
        return False
    if kernel.language is Language.FORTRAN:
        return not (kernel.has(Bulk) or kernel.has(Check))
    # `longjmp` may not skip destructors.
    return not any(isinstance(node, Check) and node.reaction is Reaction.STOP for node in walk(kernel.body))


def _attempt(b: Builder, name: str) -> Kernel | None:
    families = [b.weighted(FAMILIES) for _ in range(2 if b.chance(0.1) else 1)]
    body = tuple(statement for family in families for statement in family(b))
    if not body:
        return None
    label = "+".join(family.__name__ for family in families)
    # A workspace is well defined only while every read follows a store of its type.
    workspaces = sum(array.reuses is not None for array in b.arrays)
    if workspaces > 1:
        return None
    if not workspaces and b.chance(0.3):
        body, label = near_miss(b, body), f"near miss of {label}"
        # The change may have broken the order of writes and reads.
        b.arrays = [replace(array, cleared=True) for array in b.arrays]
    if b.chance(0.15):
        body = with_checks(b, body)
    if b.chance(0.12):
        body = with_pragma(b, body)
    counter = b.pick("int", "int", "long") if b.language is Language.FORTRAN else b.weighted(COUNTER_TYPES)
    size = "int" if counter in NARROW_LIMITS else counter if b.chance(0.85) else b.pick("int", "long", "unsigned")
    size = counter if b.language is Language.FORTRAN else size
    in_c = b.language is Language.C
    restrict = in_c and not workspaces and b.chance(0.15)
    kernel = Kernel(name, label, b.value_type, counter, size, b.passing, restrict, tuple(b.arrays), body).pruned()
    kernel = replace(kernel, language=b.language, positive=b.positive, described=not in_c and b.chance(0.3))
    kernel = replace(kernel, recipe=recipe(b, body) if in_c and b.chance(0.15) else ())
    if not _can_be_written(kernel):
        return None
    cases = tuple(case for pool in SIZE_POOLS if (case := _case(b, kernel, pool)))
    return replace(kernel, cases=cases) if sum(min(case.sizes[:3]) > 3 for case in cases) >= 3 else None


def _with_targets(rng: Random, kernels: list[Kernel]) -> list[Kernel]:
    """As with dispatch on the processor: one kernel also comes in a version for the baseline."""
    # The newer the target, the likelier it is to show in a small function.
    targets = rng.choices(host_targets(), [2**rank for rank in range(len(host_targets()))], k=len(kernels))
    kernels = [replace(kernel, target=target) for kernel, target in zip(kernels, targets, strict=True)]
    kernels.append(replace(rng.choice(kernels), name=f"k{len(kernels)}", target=BASELINE))
    return kernels if rng.random() < 0.5 else rng.sample(kernels, len(kernels))


def generate(seed: int, kernel_count: int) -> Program:
    rng = Random(seed)
    (language,) = rng.choices(list(LANGUAGES), list(LANGUAGES.values()))
    fortran = language is Language.FORTRAN
    flags = fortran_flags(rng) if fortran else compiler_flags(rng) + sanitizer_flags(rng)
    options, traps = plugin_options(rng), rng.random() < 0.5
    dispatches = rng.random() < 0.04 and language is Language.C and bool(host_targets())
    kernels: list[Kernel] = []
    while len(kernels) < kernel_count:
        b = Builder(rng, language, floating=fortran)
        if dispatches and b.chance(0.6):
            # Their guard calls functions that the plugin adds to the module.
            b.layout = Layout.ROWS
        if kernel := _attempt(b, f"k{len(kernels)}"):
            kernels.append(kernel)
    if dispatches:
        kernels = _with_targets(rng, kernels)
        flags = (*(flag for flag in flags if not flag.startswith("-m")), "-ffunction-sections")
    return Program(tuple(kernels), flags, options, traps)
