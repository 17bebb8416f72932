"""Prints a floating-point kernel as Fortran, with the C signature that the driver calls."""

from .emit_kernel import RESULTS, Printer, is_tamed, outer_locals, scalar_names
from .index import Atom, Fold, Index, Lookup, index
from .interface import dimension_names
from .kernel import (
    Access,
    AffineTest,
    Array,
    Assign,
    Binary,
    Call,
    Constant,
    Convert,
    Exit,
    If,
    Layout,
    Logic,
    Loop,
    Scalar,
    Scoped,
    Select,
    Statement,
    Test,
    Value,
    Within,
    walk,
)

FORTRAN_HEADER = "module kernels\nimplicit none\ncontains\n" + "".join(
    f"elemental real({kind}) function tame{kind}(x)\n  real({kind}), intent(in) :: x\n"
    f"  tame{kind} = merge(x, 0.5_{kind}, abs(x) < 4)\nend function\n"
    for kind in (4, 8)
)
FORTRAN_FOOTER = "end module\n"
KINDS = {"float": 4, "double": 8, "int": 4, "long": 8}
JUMPS = {"break": "exit", "continue": "cycle", "return": "return", "goto done": "goto 99"}
PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2}


def _type(name: str) -> str:
    return f"{'integer' if name in ('int', 'long') else 'real'}({KINDS[name]})"


class FortranPrinter(Printer):
    section: Loop | None = None  # The loop that is being printed as an assignment of array sections.

    def atom(self, atom: Atom) -> str:
        match atom:
            case Fold("MIN" | "MAX" | "%"):
                return f"{atom.op.lower().replace('%', 'mod')}({self.index(atom.left)}, {self.index(atom.right)})"
            case Lookup():
                return f"{atom.table}({self.index(atom.position)})"
        return super().atom(atom)

    def subscript(self, subscript: Index) -> str:
        if not (self.section and self.section.counter in subscript.names()):
            return self.index(subscript)
        rest = subscript - index(self.section.counter)
        return f"{self.index(rest + self.section.low)}:{self.index(rest + self.section.high - 1)}"

    def place(self, access: Access | Scalar) -> str:
        if isinstance(access, Scalar):
            return access.name
        return f"{access.array}({', '.join(map(self.subscript, reversed(access.subscripts)))})"

    def operand(self, value: Value, least: int) -> str:
        # Parentheses forbid regrouping in Fortran, so there are no needless ones.
        return (
            f"({self.value(value)})"
            if isinstance(value, Binary) and PRECEDENCE[value.op] < least
            else self.value(value)
        )

    def value(self, value: Value) -> str:
        kind = KINDS[self.kernel.value_type]
        match value:
            case Access() if self.kernel.array(value.array).element != self.kernel.value_type:
                return f"real({self.place(value)}, {kind})"
            case Access() | Scalar():
                return self.place(value)
            case Constant():
                return f"{value.value / value.denominator}_{kind}"
            case Convert():
                return f"real({self.index(value.source)}, {kind})"
            case Binary():
                level = PRECEDENCE[value.op]
                return f"{self.operand(value.left, level)} {value.op} {self.operand(value.right, level + 1)}"
            case Call():
                call = f"{value.function.replace('fabs', 'abs')}({self.value(value.argument)})"
                return f"tame{kind}({call})" if is_tamed(self.kernel, value) else call
            case Select():
                return f"merge({self.value(value.yes)}, {self.value(value.no)}, {self.test(value.test)})"

    def test(self, test: Test) -> str:
        if isinstance(test, Logic):
            return f"({self.test(test.left)}) {'.and.' if '&' in test.op else '.or.'} ({self.test(test.right)})"
        return super().test(test).replace("!=", "/=")

    def is_elementwise(self, loop: Loop) -> bool:
        """Whether the loop has the form of an array assignment. That reads before it writes, in the same cells."""
        if loop.step != 1 or len(loop.body) != 1 or not isinstance(assign := loop.body[0], Assign):
            return False

        def walks(access: Access) -> bool:
            moving = [x for x in access.subscripts if loop.counter in x.names()]
            return len(moving) == 1 and loop.counter not in (moving[0] - index(loop.counter)).names()

        nodes = list(walk(loop.body))
        if not isinstance(assign.target, Access) or any(isinstance(x, Convert | AffineTest) for x in nodes):
            return False
        return all(walks(node) for node in nodes if isinstance(node, Access))

    def loop(self, loop: Loop) -> list[str]:
        if (loop.pointers or loop.inclusive) and self.is_elementwise(loop):
            self.section = loop
            lines = self.statement(loop.body[0])
            self.section = None
            return lines
        ends = [self.index(loop.low), self.index(loop.high - 1)]
        steps = ", ".join(ends if loop.step > 0 else reversed(ends)) + f", {loop.step}" * (loop.step != 1)
        return [f"do {loop.counter} = {steps}", *self.block(loop.body), "end do"]

    def extents(self, array: Array) -> list[str]:
        """In Fortran's order."""
        if array.layout is Layout.FIXED:
            return [str(extent) for extent in reversed(self.interface.fixed[array.name].dimensions)]
        names = {0: f"{array.name}_rows"} | dimension_names(array)
        return [names[d] for d in reversed(range(array.rank))]

    def bounds(self, array: Array) -> str:
        return ", ".join(f"0:{extent} - 1" for extent in self.extents(array))

    def locals(self, arrays: list[Array]) -> list[str]:
        """Declarations, then statements. What C takes from `alloca` is allocatable."""
        lines = [
            f"{_type(x.element)}, allocatable :: {x.name}({','.join(':' * x.rank)})"
            if x.alloca
            else f"{_type(x.element)} :: {x.name}({self.bounds(x)})"
            for x in arrays
        ]
        lines += [f"allocate ({x.name}({self.bounds(x)}))" for x in arrays if x.alloca]
        return [f"  {line}" for line in lines + [f"{x.name} = 0" for x in arrays if x.cleared]]

    def statement(self, node: Statement) -> list[str]:
        match node:
            case Assign():
                value = node.value if node.op == "=" else Binary(node.op[0], node.target, node.value)
                return [f"{self.place(node.target)} = {self.value(value)}"]
            case Loop():
                return self.loop(node)
            case Scoped():
                arrays = [array for array in self.kernel.arrays if array.name in node.arrays]
                return ["block", *self.locals(arrays), *self.block(node.body), "end block"]
            case If():
                otherwise = ["else", *self.block(node.otherwise)] if node.otherwise else []
                return [f"if ({self.test(node.test)}) then", *self.block(node.body), *otherwise, "end if"]
            case Within():
                test = f"{node.counter} >= {self.index(node.low)} .and. {node.counter} < {self.index(node.high)}"
                return [f"if ({test}) then", *self.block(node.body), "end if"]
            case Exit():
                return [f"if ({self.test(node.test)}) {JUMPS[node.jump]}"]
        raise ValueError(f"Fortran has no {type(node).__name__}")

    def head(self, name: str, assumed_shape: bool) -> list[str]:
        kernel, interface = self.kernel, self.interface
        lines = [f"subroutine {name}({', '.join(interface.arguments())}, results){' bind(c)' * (not assumed_shape)}"]
        lines.append(f"  {_type(kernel.size_type)}, value :: {', '.join(interface.numbers)}")
        for array in interface.arrays:
            shape = ", ".join(["0:"] * array.rank) if assumed_shape else self.bounds(array)
            lines.append(f"  {_type(array.element)} :: {array.name}({shape})")
        return [*lines, f"  {_type(kernel.value_type)} :: results(0:{len(RESULTS) - 1})"]

    def function(self) -> list[str]:
        kernel, scalars = self.kernel, scalar_names(self.kernel)
        lines = [
            f"! {kernel.family}",
            *self.head(kernel.name + "_body" * kernel.described, kernel.described),
            f"  {_type(kernel.counter_type)} :: i, j, k, q, u, v",
            *(f"  {_type(kernel.value_type)} :: {name}" for name in scalars),
            *self.locals(outer_locals(kernel)),
            *(f"  {name} = {self.value(Constant(1))}" for name in scalars),
            *self.block(kernel.body),
            "99 continue",
            *(f"  results({slot}) = {name}" for slot, name in enumerate(RESULTS) if name in scalars),
            "end subroutine",
        ]
        if kernel.described:
            call = f"  call {kernel.name}_body({', '.join(self.interface.arguments())}, results)"
            lines += [*self.head(kernel.name, False), "  !dir$ noinline", call, "end subroutine"]
        return lines
