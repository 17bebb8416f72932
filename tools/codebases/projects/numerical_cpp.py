"""Numerical C++. Of a library of headers, the tests are what is measured."""

from ..project import Listed, Project

EIGEN_TESTS = ("bandmatrix", "qr")
EIGEN = Project(
    name="eigen",
    package="eigen3",
    measured=tuple(f"test/{name}.cpp" for name in EIGEN_TESTS),
    flags="-I. -DEIGEN_TEST_PART_1 -DEIGEN_TEST_MAX_SIZE=320",
    programs={name: f"test/{name}.cpp" for name in EIGEN_TESTS},
    tests=tuple(f"./{name} r10 s1" for name in EIGEN_TESTS),
)

ARMADILLO_TESTS = "tests2/fn_conv.cpp tests2/fn_cov.cpp tests2/gmm.cpp"
ARMADILLO = Project(
    name="armadillo",
    package="armadillo",
    measured=ARMADILLO_TESTS,
    # Without a BLAS, its own loops do the work.
    flags="-Iinclude -DARMA_DONT_USE_WRAPPER -DARMA_DONT_USE_BLAS -DCATCH_CONFIG_NO_POSIX_SIGNALS",
    programs={"tests": ("tests2/main.cpp", ARMADILLO_TESTS)},
    libraries="-lopenblas",
    tests=("./tests --success",),
    success="All tests passed",
)

NEWMAT = Project(
    name="newmat",
    package="newmat",
    configure="touch config.h",
    measured=Listed("Makefile.am", "libnewmat_la_SOURCES"),
    # Its tests expect some exact zeros.
    flags="-std=gnu++98 -ffp-contract=off",
    programs={"tmt": Listed("Makefile.am", "tmt_SOURCES"), "example": "example.cpp"},
    tests=("./tmt | tee said; grep -q '(should be 1) = 1$' said", "./example"),
    varying_lines="lost memory|time",
)

GLM_TESTS = {
    "matrix": "test/core/core_func_matrix.cpp",
    "access": "test/gtc/gtc_matrix_access.cpp",
    "factorisation": "test/gtx/gtx_matrix_factorisation.cpp",
    "product": "test/perf/perf_matrix_mul.cpp",
}
GLM = Project(
    name="glm",
    package="glm",
    measured=tuple(GLM_TESTS.values()),
    flags="-I.",
    programs=GLM_TESTS,
    # They print only times.
    tests=tuple(f"./{name} > /dev/null" for name in GLM_TESTS),
)

PROJECTS = (EIGEN, ARMADILLO, NEWMAT, GLM)
