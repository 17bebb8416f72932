"""Numerical C."""

from ..project import Listed, Project

GSL_TESTED = ("cblas", "linalg")
GSL_NEEDED = "blas block cblas complex err ieee-utils matrix permutation rng sys test vector"
GSL = Project(
    name="gsl",
    package="gsl",
    configure="./configure CFLAGS=-O0 --disable-shared --disable-dependency-tracking; make -C gsl",
    measured=("cblas/d*.c", Listed("linalg/Makefile.am", r"\w+_la_SOURCES")),
    support=tuple(Listed(f"{part}/Makefile.am", r"\w+_la_SOURCES") for part in GSL_NEEDED.split()),
    flags="-DHAVE_CONFIG_H -I.",
    programs={part: Listed(f"{part}/Makefile.am", "test_SOURCES") for part in GSL_TESTED},
    # A verbose test prints each value that it checks, which would take minutes for `linalg`.
    tests=("GSL_TEST_VERBOSE=1 ./cblas | cksum", "./linalg"),
)

MESCHACH_TESTS = ("torture", "ztorture", "sptort", "itertort", "mfuntort")
MESCHACH = Project(
    name="meschach",
    package="meschach",
    configure="./configure --with-all",
    measured=Listed("makefile.in", r"Z?LIST\d"),
    flags="-std=gnu89 -DHAVE_CONFIG_H",
    programs={name: f"{name}.c" for name in MESCHACH_TESTS},
    # Their `main` returns no value.
    tests=tuple(f"./{name} || true" for name in MESCHACH_TESTS),
    success="MEMORY INFORMATION",
    failure="Error: ",
)

QHULL_INPUTS = {"1000 D4": "n", "500 s D3": "d Qz Qt i", "300 D2": "v o", "200 D6": "FS", "2000 W1e-13 D3": "Qt FS"}
QHULL = Project(
    name="qhull",
    package="qhull",
    measured="src/libqhull_r/*.c",
    flags="-Isrc",
    programs={"qhull": "src/qhull/unix_r.c", "rbox": "src/rbox/rbox_r.c"},
    # `Tv` makes qhull verify its result.
    tests=tuple(f"./rbox {points} | ./qhull Tv {options}" for points, options in QHULL_INPUTS.items()),
)

KISSFFT = Project(
    name="kissfft",
    package="kissfft",
    measured="*.c tools/kiss_fastfir.c",
    flags="-I.",
    programs={"twotone": "test/twotonetest.c", "real": "test/test_real.c", "fft": "tools/fftutil.c"},
    tests=(
        "./twotone",
        "./real > /dev/null",  # Its input is seeded by the clock.
        # Any text of digits reads as finite floats.
        *(f"seq -w 99999 | tr -d '\\n' | ./fft -n {shape} | cksum" for shape in ("1001", "30,14,11", "24,50 -R")),
    ),
)

PROJECTS = (GSL, MESCHACH, QHULL, KISSFFT)
