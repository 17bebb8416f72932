"""The routines that are timed, and their branches."""

from dataclasses import dataclass
from itertools import product

SIDE, UPLO, TRANS = "LR", "UL", "NT"


@dataclass(frozen=True)
class Routine:
    name: str
    letters: tuple[str, ...]  # The values of each character argument, in order.
    usual_size: int
    flops_factor: int
    level: int = 3

    def branches(self) -> list[str]:
        return ["".join(letters) for letters in product(*self.letters)]

    def flops(self, size: int) -> float:
        return self.flops_factor * float(size) ** self.level


ROUTINES = {
    routine.name: routine
    for routine in (
        Routine("dgemm", (TRANS, TRANS), 1000, 2),
        Routine("zgemm", ("NTC", "NTC"), 600, 8),
        Routine("dsyrk", (UPLO, TRANS), 1000, 1),
        Routine("dsyr2k", (UPLO, TRANS), 1000, 2),
        Routine("dsymm", (SIDE, UPLO), 1000, 2),
        Routine("dtrmm", (SIDE, UPLO, TRANS), 1000, 1),
        Routine("dtrsm", (SIDE, UPLO, TRANS), 1000, 1),
        Routine("dgemv", (TRANS,), 2000, 2, level=2),
    )
}
