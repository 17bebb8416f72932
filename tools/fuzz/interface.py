"""How a kernel receives its sizes and arrays; shared by its definition and its caller."""

from .extents import fixed_shapes
from .kernel import SIZES, Array, Check, Kernel, Language, Layout, Lower, Passing, walk


def record_type(element: str) -> str:
    return element.replace(" ", "_") + "_record"


def cell_type(array: Array) -> str:
    return record_type(array.element) if array.layout is Layout.RECORDS else array.element


def prelude(kernels: tuple[Kernel, ...]) -> str:
    elements = {array.element for kernel in kernels for array in kernel.arrays if array.layout is Layout.RECORDS}
    records = (f"typedef struct {{ {name} x, y, unused; }} {record_type(name)};\n" for name in sorted(elements))
    return "typedef __SIZE_TYPE__ size_t;\n" + "".join(records)


def dimension_names(array: Array) -> dict[int, str]:
    """The dimensions that are known only at run time, and the inputs that hold them."""
    if array.layout in (Layout.FIXED, Layout.ROWS):
        return {}
    names = {d: f"{array.name}_dim{d}" for d in range(0 if array.local else 1, array.rank)}
    if names and array.stride and array.layout is not Layout.VLA:
        names[array.rank - 1] = array.stride
    return names


class Interface:
    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.fixed = fixed_shapes(kernel)
        self.numbers = [*SIZES]
        self.numbers += [x for array in kernel.arrays for x in dimension_names(array).values() if x not in SIZES]
        self.checks = {node.length: node for node in walk(kernel.body) if isinstance(node, Check)}
        self.numbers += self.checks
        self.arrays = [array for array in kernel.arrays if not array.local]
        if kernel.language is not Language.C:
            # Containers and descriptors know their whole size.
            self.numbers += [f"{array.name}_{what}" for array in self.arrays for what in ("rows", "cells")]

    def place(self, name: str) -> str:
        """The lvalue that holds an input."""
        prefix = {Passing.ARGUMENTS: "", Passing.STRUCT: "in->", Passing.GLOBALS: f"{self.kernel.name}_"}
        return prefix[self.kernel.passing] + name

    def brackets(self, array: Array, first: int) -> str:
        if array.layout is Layout.FIXED:
            return "".join(f"[{extent}]" for extent in self.fixed[array.name].dimensions[first:])
        return "".join(f"[{self.place(name)}]" for d, name in dimension_names(array).items() if d >= first)

    def _declare(self, array: Array, name: str) -> str:
        if self.kernel.is_static(array):
            return f"{array.element} {name}{self.brackets(array, 0)}"
        pointer = "*restrict " if self.kernel.restrict and self.kernel.passing is Passing.ARGUMENTS else "*"
        if array.layout is Layout.ROWS:
            return f"{array.element} *{pointer}{name}"
        if array.layout in (Layout.FIXED, Layout.VLA) and array.rank > 1:
            return f"{array.element} ({pointer}{name}){self.brackets(array, 1)}"
        return f"{cell_type(array)} {pointer}{name}"

    def _inputs(self, prefix: str = "") -> list[str]:
        numbers = [f"{self.kernel.size_type} {prefix}{name}" for name in self.numbers]
        return numbers + [self._declare(array, prefix + array.name) for array in self.arrays]

    def declarations(self, storage: str) -> list[str]:
        """What must precede the signature; `storage` is empty or `extern `."""
        if self.kernel.passing is Passing.STRUCT:
            return [f"struct {self.kernel.name}_in {{ {'; '.join(self._inputs())}; }};"]
        if self.kernel.passing is Passing.GLOBALS:
            return [f"{storage}{each};" for each in self._inputs(f"{self.kernel.name}_")]
        return []

    def arguments(self) -> list[str]:
        """What passes the inputs on to a function that takes `parameters`."""
        direct = [*self.numbers, *(array.name for array in self.arrays)]
        return {Passing.ARGUMENTS: direct, Passing.STRUCT: ["in"], Passing.GLOBALS: []}[self.kernel.passing]

    def parameters(self) -> list[str]:
        kernel = self.kernel
        parameters = self._inputs() if kernel.passing is Passing.ARGUMENTS else []
        if kernel.passing is Passing.STRUCT:
            parameters.append(f"struct {kernel.name}_in *in")
        return parameters

    def signature(self) -> str:
        kernel, parameters = self.kernel, self.parameters()
        if kernel.has(Lower):
            parameters.append(f"{kernel.size_type} *limit")
        return f"void {kernel.name}({', '.join([*parameters, f'{kernel.value_type} *results'])})"
