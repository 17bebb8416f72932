"""Code with few loop nests, where the plugin should cost little and change little."""

from ..project import Listed, Project

ZLIB = Project(
    name="zlib",
    package="zlib",
    measured="*.c",
    flags="-DHAVE_UNISTD_H -I.",
    programs={name: f"test/{name}.c" for name in ("example", "infcover", "minigzip")},
    tests=(
        "./example",
        "./infcover",
        *(
            f"cat $SOURCE/*.c > text; ./minigzip -{level} < text > gz; ./minigzip -d < gz | cmp - text; cksum gz"
            for level in (1, 6, 9)
        ),
    ),
)

LZ4 = Project(
    name="lz4",
    package="lz4",
    measured="lib/*.c",
    flags="-Ilib -Iprograms",
    programs={name: f"tests/{name}.c" for name in ("fuzzer", "frametest")},
    # They print their progress by the clock.
    tests=tuple(f"./{name} -s1 -i50 &> log" for name in ("fuzzer", "frametest")),
)

SQLITE = Project(
    name="sqlite",
    package="sqlite3",
    configure="./configure CFLAGS=-O0; make sqlite3.h keywordhash.h parse.c opcodes.c",
    measured=Listed("Makefile.in", "LIBOBJS0", folders=(".", "src")),
    flags="-DNDEBUG -DSQLITE_CORE -I. -Isrc",
    programs={"speedtest1": "test/speedtest1.c"},
    tests=tuple(
        f"./speedtest1 --verify --size 5 --testset {name} {name}.db | grep 'Verification Hash'"
        for name in ("main", "cte", "orm", "fp")
    ),
)

PROJECTS = (ZLIB, LZ4, SQLITE)
