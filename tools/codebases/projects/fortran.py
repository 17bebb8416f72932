"""Numerical Fortran."""

from ..project import Listed, Project

BLAS_TESTERS = [f"{precision}blat{level}" for precision in "dz" for level in "123"]
BLAS = Project(
    name="blas",
    package="lapack",
    measured=Listed("BLAS/SRC/Makefile", r"(?:[DZ]B(?:LAS\d|1AUX)|ALLBLAS)"),
    programs={name: f"BLAS/TESTING/{name}.f" for name in BLAS_TESTERS},
    tests=tuple(
        f"./{name}" if name.endswith("1") else f"./{name} < $SOURCE/BLAS/TESTING/{name}.in; cat {name}.out"
        for name in BLAS_TESTERS
    ),
    success="PASS",
    failure="FAIL|FATAL|SUSPECT|ABANDONED",
)

# Routines with many loops of their own. OpenBLAS supplies the others.
LAPACK_ROUTINES = """
    dbdsqr dgbequ dgbrfs dgbtrf dgeequ dgerfs dgghd3 dgtsv dgtts2 dhgeqz dlacpy dlaebz dlaed3 dlaein dlagtm dlahqr
    dlals0 dlange dlansy dlantb dlantr dlaqge dlaqr5 dlaqsy dlarfb dlarft dlarfx dlascl dlasd3 dlaset dlasr dlatrs
    dpbtrf dporfs dptts2 dsteqr dsyconv dsytf2 dsytri2x dtgevc dtprfb dtrevc3 dtrrfs
"""
LAPACK_INPUTS = {"dtest": "linear", "nep": "eigen", "sep": "eigen", "svd": "eigen", "dgg": "eigen"}
# With a threshold of 0 a tester prints every residual, which shows a change in the last bit.
EVERY_RESIDUAL = r"sed -E 's/^[0-9.]+( +Threshold)/0.0\1/'"
LAPACK = Project(
    name="lapack",
    package="lapack",
    measured=tuple(f"SRC/{name}.f" for name in LAPACK_ROUTINES.split()),
    support=Listed("TESTING/MATGEN/Makefile", "(?:DMATGEN|DZATGEN)"),
    programs={
        "linear": (
            Listed("TESTING/LIN/Makefile", "(?:ALINTST|DZLNTST|DLINTST)"),
            *(f"TESTING/LIN/d{name}.f" for name in ("drvgb", "drvge", "drvsy", "drvpo")),
            *(f"TESTING/LIN/d{name}.f" for name in ("errvx", "errge", "errsy", "errpo")),
        ),
        "eigen": Listed("TESTING/EIG/Makefile", "(?:AEIGTST|DZIGTST|DEIGTST)"),
    },
    libraries="-lopenblas",
    tests=tuple(
        f"./{tester} < $SOURCE/TESTING/{name}.in; "
        f"{EVERY_RESIDUAL} $SOURCE/TESTING/{name}.in | ./{tester} | grep -v 'time used' | cksum"
        for name, tester in LAPACK_INPUTS.items()
    ),
    success="passed the threshold",
    failure="failed",
    varying_lines="time used",
)

# The numbers in `ex/` of each solver's test driver and of its input. The drivers print norms and give no verdict.
MINPACK_DRIVERS = {"hybrd": (15, 21), "hybrj": (16, 21), "lmder": (17, 22), "lmstr": (18, 22), "lmdif": (19, 22)}
MINPACK = Project(
    name="minpack",
    package="minpack",
    configure="for file in ex/file1[5-9]; do cp $file $file.f; done",
    measured="*.f ex/file1[67].f",
    programs={name: f"ex/file{driver}.f" for name, (driver, _) in MINPACK_DRIVERS.items()},
    tests=tuple(f"./{name} < $SOURCE/ex/file{data}" for name, (_, data) in MINPACK_DRIVERS.items()),
    success="SUMMARY OF",
)

LBFGSB = Project(
    name="lbfgsb",
    package="lbfgsb",
    measured="lbfgsb.f",
    support="timer.f",
    programs={f"driver{number}": f"driver{number}.f90" for number in "123"},
    libraries="-lopenblas",
    tests=tuple(f"./driver{number}" for number in "123"),
    success="CONVERGENCE|GRADIENT IS SUFFICIENTLY SMALL",
    varying_lines="seconds",
)

PROJECTS = (BLAS, LAPACK, MINPACK, LBFGSB)
