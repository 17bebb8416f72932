"""A kernel as an immutable tree, so that near misses and shrinking are plain rewrites."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from enum import Enum, auto
from typing import Any, get_args

from .index import Index

SIZES = ("n", "m", "p", "t")
FLOATS = ("float", "double")


class Language(Enum):
    """With the suffix of its files."""

    C = "c"
    CXX = "cpp"
    FORTRAN = "f90"


class Layout(Enum):
    FLAT = auto()  # a[i * lda + j]
    RECORDS = auto()  # a[i * lda + j].x
    VLA = auto()
    FIXED = auto()
    ROWS = auto()  # T **a


class Passing(Enum):
    ARGUMENTS = auto()
    STRUCT = auto()
    GLOBALS = auto()


class Reaction(Enum):
    """What a failed bounds check does."""

    STOP = "stop({});"
    LEAVE = "goto done;"
    COMPLAIN = "complain({});"


@dataclass(frozen=True)
class Array:
    name: str
    element: str
    rank: int
    layout: Layout
    stride: str | None = None  # A size that doubles as the leading dimension.
    padding: int = 0
    local: bool = False
    cleared: bool = True  # False for a local that the kernel itself writes before reading.
    table: bool = False  # The target of Lookups.
    alloca: bool = False  # How a local of variable length gets its memory.
    reuses: str | None = None  # An array of another type whose memory this one may take over.
    cast: bool = False  # The kernel itself points this array at the one that it reuses.


@dataclass(frozen=True)
class Access:
    array: str
    subscripts: tuple[Index, ...]
    field: str = "x"


@dataclass(frozen=True)
class Scalar:
    name: str


@dataclass(frozen=True)
class Constant:
    """A fraction in a floating-point kernel. Products of eighths are exact; others show whether they were fused."""

    value: int
    denominator: int = 8


@dataclass(frozen=True)
class Convert:
    source: Index


@dataclass(frozen=True)
class Binary:
    op: str
    left: Value
    right: Value


@dataclass(frozen=True)
class Call:
    function: str
    argument: Value


@dataclass(frozen=True)
class Select:
    test: Test
    yes: Value
    no: Value


@dataclass(frozen=True)
class AffineTest:
    op: str
    left: Index
    right: Index


@dataclass(frozen=True)
class DataTest:
    op: str
    left: Value
    right: Value


@dataclass(frozen=True)
class Logic:
    op: str  # &&, ||, & or |
    left: Test
    right: Test


@dataclass(frozen=True)
class Assign:
    target: Access | Scalar
    op: str
    value: Value


@dataclass(frozen=True)
class Loop:
    """Visits values in [low, high), upwards if `step` is positive."""

    counter: str
    low: Index
    high: Index
    body: Block
    step: int = 1
    inclusive: bool = False  # Spell the test with <=.
    pointers: bool = False  # Walk contiguous accesses by pointer induction.
    pragma: str = ""


@dataclass(frozen=True)
class If:
    test: Test
    body: Block
    otherwise: Block = ()


@dataclass(frozen=True)
class Within:
    """A branch on low <= counter < high, which the accesses in it may rely on to stay in bounds."""

    counter: str
    low: Index
    high: Index
    body: Block


@dataclass(frozen=True)
class Scoped:
    """A block that declares local arrays. A local that no block declares lives as long as the kernel."""

    arrays: tuple[str, ...]
    body: Block
    helper: bool = False  # Make it a function for the compiler to inline, if it needs only the kernel's inputs.


@dataclass(frozen=True)
class Bulk:
    function: str  # memset, memcpy or memmove
    target: Access
    source: Access | None
    count: Index


@dataclass(frozen=True)
class Exit:
    test: Test
    jump: str


@dataclass(frozen=True)
class Check:
    """Tests a subscript against a length. Some calls understate that, so the access itself is always safe."""

    access: Access
    dimension: int
    reaction: Reaction
    signed: bool  # Two signed comparisons, not one unsigned.

    @property
    def length(self) -> str:
        return f"{self.access.array}_length{self.dimension}"


@dataclass(frozen=True)
class Lower:
    """Lowers `*limit`, which in some calls is the size n itself."""

    to: Index


@dataclass(frozen=True)
class Swap:
    first: str
    second: str


Value = Access | Scalar | Constant | Convert | Binary | Call | Select
Test = AffineTest | DataTest | Logic
Statement = Assign | Loop | If | Within | Scoped | Bulk | Exit | Check | Lower | Swap
Node = Value | Test | Statement
Block = tuple[Statement, ...]
NODE_TYPES = frozenset(get_args(Node))


@dataclass(frozen=True)
class Case:
    """One call of a kernel."""

    sizes: tuple[int, ...]
    seed: int
    overlap: tuple[str, str, int] | None = None  # The second array starts so many elements into the first.
    overrun: int = 0  # Flat rows are this much shorter than the subscripts need.
    repeat_rows: bool = False
    limit_is_size: bool = False
    shortfall: int = 0  # Checked lengths are this much less than the subscripts need.


@dataclass(frozen=True)
class Kernel:
    name: str
    family: str
    value_type: str
    counter_type: str
    size_type: str
    passing: Passing
    restrict: bool
    arrays: tuple[Array, ...]
    body: Block
    cases: tuple[Case, ...] = ()
    recipe: tuple[str, ...] = ()  # A loop's position, then steps.
    language: Language = Language.C
    positive: bool = False  # Its data lies in [0.5, 1.5), so that it may divide and take roots.
    target: str = ""  # For `__attribute__((target(...)))`.
    # The other spelling of array arguments: `at()` for `[]` in C++, and assumed shape in Fortran.
    described: bool = False

    @property
    def unsigned(self) -> bool:
        """Whether a negative intermediate index would wrap."""
        return any(name.startswith(("unsigned", "size_t")) for name in (self.counter_type, self.size_type))

    def array(self, name: str) -> Array:
        return next(array for array in self.arrays if array.name == name)

    def overlap(self, case: Case) -> tuple[str, str, int] | None:
        casts = ((array.reuses, array.name, 0) for array in self.arrays if array.reuses and array.cast)
        return next(casts, case.overlap)

    def has(self, kind: type[Node]) -> bool:
        return any(isinstance(node, kind) for node in walk(self.body))

    def is_static(self, array: Array) -> bool:
        """Whether the array is a global variable, not memory behind a pointer."""
        return self.passing is Passing.GLOBALS and array.layout is Layout.FIXED and not array.local

    def pruned(self) -> Kernel:
        """Without the arrays that the body does not mention."""
        used: set[str] = set()
        for node in walk(self.body):
            if isinstance(node, Access):
                used = used.union([node.array], *(subscript.names() for subscript in node.subscripts))
            elif isinstance(node, Swap):
                used |= {node.first, node.second}
        return replace(self, arrays=tuple(array for array in self.arrays if array.name in used))


def children(node: Node) -> list[Node]:
    values = vars(node).values()
    return [x for value in values for x in (value if type(value) is tuple else (value,)) if type(x) in NODE_TYPES]


def walk(nodes: tuple[Node, ...]) -> Iterator[Node]:
    pending = list(reversed(nodes))
    while pending:
        yield (node := pending.pop())
        pending += reversed(children(node))


def substitute(block: Block, old: Node, new: tuple[Node, ...]) -> Block:
    """Replaces the node `old`, by identity. Only a statement may become several nodes, or none."""

    def rewrite(item: Any) -> Any:  # noqa: ANN401 (fields are reached by reflection)
        if item is old:
            return new[0]
        if isinstance(item, tuple):
            return tuple(part for each in item for part in (new if each is old else (rewrite(each),)))
        if isinstance(item, Node):
            return replace(item, **{field.name: rewrite(getattr(item, field.name)) for field in fields(item)})
        return item

    rewritten: Block = rewrite(block)
    return rewritten
