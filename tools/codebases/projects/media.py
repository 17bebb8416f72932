"""Images and sound. Assembly and intrinsics are left out, since they replace the very loops that are of interest."""

from ..project import Listed, Project

CMAKE = "cmake -B cmade -GNinja -DCMAKE_C_COMPILER=clang-22"

JPEG = Project(
    name="jpeg",
    package="libjpeg-turbo",
    configure=f"{CMAKE} -DWITH_SIMD=0 -DWITH_TURBOJPEG=0 -DENABLE_SHARED=0 -DFLOATTEST=no-fp-contract",
    measured="j*.c rd*.c wr*.c transupp.c",
    support="cdjpeg.c",
    omitted="*ext.c *565.c jstdhuff.c *-tj.c ??jpgcom.c",
    # The expected checksums are those of unfused arithmetic.
    flags="-ffp-contract=off -I. -Icmade -DBMP_SUPPORTED -DGIF_SUPPORTED -DPPM_SUPPORTED -DTARGA_SUPPORTED",
    programs={
        **{f"{name}-static": f"{name}.c" for name in ("cjpeg", "djpeg", "jpegtran")},
        "md5/md5cmp": "md5/*.c",
    },
    tests=('sed "s|$SOURCE/cmade|$PWD|g" $SOURCE/cmade/CTestTestfile.cmake > CTestTestfile.cmake; ctest | tail -4',),
    success="100% tests passed",
    varying_lines="Test time",
)

PNG = Project(
    name="png",
    package="libpng1.6",
    configure="cp scripts/pnglibconf.h.prebuilt pnglibconf.h",
    measured="png*.c",
    programs={"pngtest": "pngtest.c", "pngvalid": "contrib/libtests/pngvalid.c"},
    libraries="-lz",
    tests=(
        "./pngtest --strict $SOURCE/pngtest.png",
        *(f"./pngvalid --strict --{part}" for part in ("standard", "size", "gamma-16-to-8", "gamma-threshold")),
    ),
)

OPUS_UNITS = ("dft", "mdct", "rotation", "mathops")
OPUS_SETTINGS = ("voip 16000 1 12000", "audio 48000 2 32000", "audio 48000 2 128000")
OPUS = Project(
    name="opus",
    package="opus",
    measured=(Listed("celt_sources.mk", "CELT_SOURCES"), Listed("silk_sources.mk", "SILK_SOURCES_FLOAT"), "src/mlp.c"),
    support=(Listed("silk_sources.mk", "SILK_SOURCES"), Listed("opus_sources.mk", r"OPUS_SOURCES\w*")),
    flags="-DOPUS_BUILD -DVAR_ARRAYS -DHAVE_LRINTF -Iinclude -Icelt -Isilk -Isilk/float -I.",
    programs={"demo": "src/opus_demo.c", **{name: f"celt/tests/test_unit_{name}.c" for name in OPUS_UNITS}},
    tests=(
        *(f"./{name}" for name in OPUS_UNITS),
        # The demo checks that encoder and decoder end each frame in the same state. Any bytes serve as sound.
        *(f"cat $SOURCE/celt/*.c > in; ./demo {settings} -loss 10 in out; cksum out" for settings in OPUS_SETTINGS),
    ),
)

FLAC = Project(
    name="flac",
    package="flac",
    configure=f"{CMAKE} -DWITH_OGG=0 -DWITH_ASM=0 -DBUILD_TESTING=0 -DBUILD_DOCS=0 -DINSTALL_MANPAGES=0",
    measured="src/libFLAC/*.c src/share/replaygain_*/*.c",
    support="src/share/getopt/*.c src/share/grabbag/*.c src/share/utf8/utf8.c src/share/utf8/iconvert.c",
    omitted="src/libFLAC/ogg_*.c src/libFLAC/*_intrin_*.c src/flac/iffscan.c",
    flags="-DHAVE_CONFIG_H -DFLAC__NO_ASM -DNDEBUG -Icmade -Iinclude -Isrc/libFLAC/include",
    programs={"flac": "src/flac/*.c", "streams": "src/test_streams/main.c"},
    tests=(
        "./streams",
        *(
            f"./flac -s --verify --force-raw-format --endian=little --sign=signed --sample-rate=44100 --channels=2 "
            f"--bps={bits} {options} --stdout sine{bits}-1?.raw | cksum"
            for bits in (8, 16, 24)
            for options in ("-0", "-8", "--lax -l 32 -e -A welch -A gauss\\(0.2\\)")
        ),
    ),
)

SAMPLERATE_TESTS = ("simple", "callback", "termination", "reset", "float_short", "downsample")
SAMPLERATE = Project(
    name="samplerate",
    package="libsamplerate",
    configure=f"{CMAKE} -DLIBSAMPLERATE_EXAMPLES=0",
    measured="src/*.c",
    support="tests/util.c",
    flags="-DHAVE_CONFIG_H -Icmade -Iinclude",
    programs={name: f"tests/{name}_test.c" for name in SAMPLERATE_TESTS},
    tests=tuple(f"./{name}" for name in SAMPLERATE_TESTS),
)

PROJECTS = (JPEG, PNG, OPUS, FLAC, SAMPLERATE)
