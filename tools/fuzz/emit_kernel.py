"""Prints a kernel as C."""

from .index import Atom, Fold, Index, Lookup, index
from .interface import Interface, dimension_names
from .kernel import (
    FLOATS,
    SIZES,
    Access,
    AffineTest,
    Array,
    Assign,
    Binary,
    Block,
    Bulk,
    Call,
    Check,
    Constant,
    Convert,
    Exit,
    If,
    Kernel,
    Layout,
    Logic,
    Loop,
    Lower,
    Scalar,
    Scoped,
    Select,
    Statement,
    Swap,
    Test,
    Value,
    Within,
    children,
    walk,
)

# Without system headers, which would take a third of a small compile.
HEADER = """\
double sin(double), cos(double), fabs(double), sqrt(double), log(double), exp(double), acos(double);
float sinf(float), cosf(float), fabsf(float), sqrtf(float), logf(float), expf(float), acosf(float);
void *memset(void *, int, size_t), *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t);
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
__attribute__((noreturn)) void stop(long subscript);
__attribute__((cold)) void complain(long subscript);
// Keeps a domain or range error in errno only: a spreading NaN would hide every other difference.
static inline float tamef(float x) { return fabsf(x) < 4 ? x : 0.5f; }
static inline double tame(double x) { return fabs(x) < 4 ? x : 0.5; }
"""
SUFFIXES = {"float": "f", "double": "", "unsigned": "u", "unsigned long": "ul"}
RESULTS = ("sum", "seen")


def _indent(lines: list[str]) -> list[str]:
    return ["  " + line for line in lines]


def _group(text: str) -> str:
    return f"({text})" if " " in text else text


def is_tamed(kernel: Kernel, call: Call) -> bool:
    return call.function not in ("sin", "cos", "fabs") and not kernel.positive


def outer_locals(kernel: Kernel) -> list[Array]:
    scoped = {name for node in walk(kernel.body) if isinstance(node, Scoped) for name in node.arrays}
    return [array for array in kernel.arrays if array.local and array.name not in scoped]


def scalar_names(kernel: Kernel) -> list[str]:
    return sorted({node.name for node in walk(kernel.body) if isinstance(node, Scalar)})


def _pragma(loop: Loop) -> list[str]:
    return [f"#pragma {loop.pragma}"] if loop.pragma else []


class Printer:
    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.interface = Interface(kernel)
        # When the nest may lower n, only loop tests read it afresh: running fewer iterations is always safe.
        self.n_changes = kernel.has(Lower)
        self.cursors: dict[Access, str] = {}
        self.counters: list[str] = []
        self.helpers: list[list[str]] = []

    def input(self, name: str) -> str:
        return "first_n" if name == "n" and self.n_changes else self.interface.place(name)

    def atom(self, atom: Atom) -> str:
        match atom:
            case Fold("MIN" | "MAX"):
                return f"{atom.op}({self.index(atom.left)}, {self.index(atom.right)})"
            case Fold():
                return f"({_group(self.index(atom.left))} {atom.op} {_group(self.index(atom.right))})"
            case Lookup():
                return f"{self.input(atom.table)}[{self.index(atom.position)}]"
        return self.input(atom) if atom in SIZES else atom

    def index(self, value: Index) -> str:
        terms = [(x, self.atom(atom) if abs(x) == 1 else f"{abs(x)} * {self.atom(atom)}") for atom, x in value.terms]
        terms.append((value.constant, str(abs(value.constant))))
        # Adding before subtracting keeps every partial sum of an unsigned result from wrapping.
        added = " + ".join(text for sign, text in terms if sign > 0) or "0"
        return " - ".join([added, *(text for sign, text in terms if sign < 0)])

    def place(self, access: Access | Scalar) -> str:
        if isinstance(access, Scalar):
            return access.name
        if access in self.cursors:
            return f"(*{self.cursors[access]})"
        array = self.kernel.array(access.array)
        name = array.name if array.local else self.input(array.name)
        subscripts = [self.index(subscript) for subscript in access.subscripts]
        if array.layout not in (Layout.FLAT, Layout.RECORDS):
            return name + "".join(f"[{subscript}]" for subscript in subscripts)
        offset = subscripts[0]
        for d, dimension in dimension_names(array).items():
            offset = f"{_group(offset)} * {self.input(dimension)} + {_group(subscripts[d])}"
        return f"{name}[{offset}]" + (f".{access.field}" if array.layout is Layout.RECORDS else "")

    def value(self, value: Value) -> str:
        kind = self.kernel.value_type
        match value:
            case Access() if self.kernel.array(value.array).element != kind:
                return f"({kind}){self.place(value)}"
            case Access() | Scalar():
                return self.place(value)
            case Constant():
                return f"{value.value / value.denominator if kind in FLOATS else value.value}{SUFFIXES[kind]}"
            case Convert():
                return f"({kind})({self.index(value.source)})"
            case Binary():
                return f"({self.value(value.left)} {value.op} {self.value(value.right)})"
            case Call():
                call = f"{value.function}{SUFFIXES[kind]}({self.value(value.argument)})"
                return f"tame{SUFFIXES[kind]}({call})" if is_tamed(self.kernel, value) else call
            case Select():
                return f"({self.test(value.test)} ? {self.value(value.yes)} : {self.value(value.no)})"

    def test(self, test: Test) -> str:
        if isinstance(test, Logic):
            return f"({self.test(test.left)}) {test.op} ({self.test(test.right)})"
        if isinstance(test, AffineTest):
            return f"{self.index(test.left)} {test.op} {self.index(test.right)}"
        return f"{self.value(test.left)} {test.op} {self.value(test.right)}"

    def upward_test(self, loop: Loop) -> str:
        left, right, op = index(loop.counter), loop.high, "<"
        if self.kernel.unsigned and right.constant < 0:
            left, right = left - right.constant, right - right.constant
        elif loop.inclusive and not self.kernel.unsigned:
            right, op = right - 1, "<="
        bound = self.index(right)
        if right.terms == (("n", 1),):
            bound = bound.replace("first_n", self.interface.place("n"))
        return f"{self.index(left)} {op} {bound}"

    def contiguous(self, loop: Loop) -> list[Access]:
        """Accesses that every iteration makes, one element further each time."""
        counter = index(loop.counter)
        pending = [child for each in loop.body if isinstance(each, Assign) for child in children(each)]
        found: list[Access] = []
        while pending:
            node = pending.pop()
            if isinstance(node, Binary):
                pending += children(node)
            elif isinstance(node, Access) and self.kernel.array(node.array).layout is not Layout.RECORDS:
                rest = (*node.subscripts[:-1], node.subscripts[-1] - counter)
                if not any(loop.counter in subscript.names() for subscript in rest):
                    found.append(node)
        return list(dict.fromkeys(found))

    def pointer_loop(self, loop: Loop, accesses: list[Access]) -> list[str]:
        names = {access: f"{loop.counter}_at{number}" for number, access in enumerate(accesses)}
        starts = [f"{self.kernel.array(x.array).element} *{name} = &{self.place(x)};" for x, name in names.items()]
        outer, self.cursors = self.cursors, self.cursors | names
        steps = ", ".join(f"{name}++" for name in (loop.counter, *names.values()))
        test = self.upward_test(loop)
        lines = [*starts, *_pragma(loop), *self.braces(f"for (; {test}; {steps})", loop.body)]
        self.cursors = outer
        # An empty loop's pointers would be out of bounds.
        start = f"{self.kernel.counter_type} {loop.counter} = {self.index(loop.low)};"
        return ["{", *_indent([start, f"if ({test}) {{", *_indent(lines), "}"]), "}"]

    def loop(self, loop: Loop) -> list[str]:
        self.counters.append(loop.counter)
        accesses = self.contiguous(loop) if loop.pointers and loop.step == 1 else []
        lines = self.pointer_loop(loop, accesses) if accesses else _pragma(loop) + self.counted_loop(loop)
        self.counters.pop()
        return lines

    def counted_loop(self, loop: Loop) -> list[str]:
        kind, i, step = self.kernel.counter_type, loop.counter, abs(loop.step)
        low, high = self.index(loop.low), self.index(loop.high)
        if loop.step > 0:
            return self.braces(f"for ({kind} {i} = {low}; {self.upward_test(loop)}; {i} += {step})", loop.body)
        if not self.kernel.unsigned:
            return self.braces(
                f"for ({kind} {i} = {self.index(loop.high - 1)}; {i} >= {low}; {i} -= {step})", loop.body
            )
        if step == 1:
            return self.braces(f"for ({kind} {i} = {high}; {i}-- > {low};)", loop.body)
        head = f"for ({kind} {i}_end = {high}; {i}_end >= {self.index(loop.low + step)}; {i}_end -= {step}) {{"
        return [head, f"  {kind} {i} = {i}_end - 1;", *self.block(loop.body), "}"]

    def check(self, check: Check) -> str:
        at, length = self.index(check.access.subscripts[check.dimension]), self.input(check.length)
        test = f"{at} < 0 || {at} >= {length}" if check.signed else f"(size_t){_group(at)} >= (size_t){length}"
        return f"if ({test}) {check.reaction.value.format(at)}"

    def declare(self, array: Array) -> list[str]:
        brackets = self.interface.brackets
        size = f"sizeof({array.element}{brackets(array, 0)})"
        line = f"{array.element} {array.name}{brackets(array, 0)};"
        if array.alloca:
            line = f"{array.element} (*{array.name}){brackets(array, 1)} = __builtin_alloca({size});"
        return [line, *[f"memset({array.name}, 0, {size});"] * array.cleared]

    def scope_body(self, scope: Scoped) -> list[str]:
        declarations = [line for x in self.kernel.arrays if x.name in scope.arrays for line in self.declare(x)]
        return _indent(declarations) + self.block(scope.body)

    def stands_alone(self, scope: Scoped) -> bool:
        """Whether the kernel's inputs and counters are all that the block needs."""
        nodes = list(walk(scope.body))
        outer = {array.name for array in self.kernel.arrays if array.local} - set(scope.arrays)
        shares = any(isinstance(node, Access) and node.array in outer for node in nodes)
        return not (shares or self.n_changes or any(isinstance(x, Scalar | Exit | Check | Swap) for x in nodes))

    def scope(self, scope: Scoped) -> list[str]:
        if not (scope.helper and self.stands_alone(scope)):
            return ["{", *self.scope_body(scope), "}"]
        outer, self.cursors = self.cursors, {}
        body = self.scope_body(scope)
        self.cursors = outer
        name = f"{self.kernel.name}_step{len(self.helpers)}"
        parameters = [*self.interface.parameters(), *(f"{self.kernel.counter_type} {x}" for x in self.counters)]
        self.helpers.append([f"static void {name}({', '.join(parameters) or 'void'}) {{", *body, "}"])
        return [f"{name}({', '.join([*self.interface.arguments(), *self.counters])});"]

    def stored(self, node: Assign) -> str:
        kind, text = self.kernel.value_type, self.value(node.value)
        element = self.kernel.array(node.target.array).element if isinstance(node.target, Access) else kind
        return f"({element})(tame{SUFFIXES[kind]}({text}) * 4096)" if kind in FLOATS and element not in FLOATS else text

    def statement(self, node: Statement) -> list[str]:
        match node:
            case Assign():
                return [f"{self.place(node.target)} {node.op} {self.stored(node)};"]
            case Scoped():
                return self.scope(node)
            case Loop():
                return self.loop(node)
            case If():
                otherwise = self.braces("else", node.otherwise) if node.otherwise else []
                return self.braces(f"if ({self.test(node.test)})", node.body) + otherwise
            case Within():
                test = f"{node.counter} >= {self.index(node.low)} && {node.counter} < {self.index(node.high)}"
                return self.braces(f"if ({test})", node.body)
            case Bulk():
                source = f"&{self.place(node.source)}" if node.source else "0"
                length = f"sizeof({self.kernel.array(node.target.array).element}) * {_group(self.index(node.count))}"
                return [f"{node.function}(&{self.place(node.target)}, {source}, {length});"]
            case Exit():
                return [f"if ({self.test(node.test)}) {node.jump};"]
            case Check():
                return [self.check(node)]
            case Lower():
                return [f"*limit = MIN(*limit, {self.index(node.to)});"]
            case Swap():
                first, second = self.input(node.first), self.input(node.second)
                return [f"{{ void *old = {first}; {first} = {second}; {second} = old; }}"]

    def block(self, block: Block) -> list[str]:
        return _indent([line for statement in block for line in self.statement(statement)])

    def braces(self, head: str, block: Block) -> list[str]:
        return [head + " {", *self.block(block), "}"]

    def definition(self, signature: str) -> list[str]:
        kernel, interface = self.kernel, self.interface
        scalars = scalar_names(kernel)
        start = [f"{kernel.value_type} {name} = {self.value(Constant(1))};" for name in scalars]
        if self.n_changes:
            start.append(f"const {kernel.size_type} first_n = {interface.place('n')};")
        start += [line for array in outer_locals(kernel) for line in self.declare(array)]
        start += [
            f"{self.input(x.name)} = (void *){self.input(x.reuses)};" for x in kernel.arrays if x.reuses and x.cast
        ]
        end = ["done:;"] * (kernel.has(Exit) or kernel.has(Check))
        end += [f"results[{slot}] = {name};" for slot, name in enumerate(RESULTS) if name in scalars]
        target = f', target("{kernel.target}")' * bool(kernel.target)
        head = f"__attribute__((noinline{target})) {signature} {{"
        return [head, *_indent(start), *self.block(kernel.body), *_indent(end), "}"]

    def function(self) -> list[str]:
        definition = self.definition(self.interface.signature())
        helpers = [line for helper in self.helpers for line in helper]
        return [f"// {self.kernel.family}", *self.interface.declarations(""), *helpers, *definition]
