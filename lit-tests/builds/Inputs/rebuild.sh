#!/usr/bin/env bash
# Usage: rebuild.sh cmake-ninja|cmake-make|make|meson PREFIX EXAMPLES FOLDER
# Builds a copy of an example through ccache, changes its inputs, and reports what each build did.
set -euo pipefail
system=$1 prefix=$2 examples=$3 folder=$4

cp -r "$examples/${system%-*}" "$folder"
cd "$folder"
export CCACHE_DIR=$folder/ccache CCACHE_CONFIGPATH=/dev/null PKG_CONFIG_PATH=$prefix/lib/pkgconfig
# Hardest case: ccache itself does not look at the plugin.
export CCACHE_COMPILERCHECK=none

configure_cmake() {
  cmake -B build -G "$1" -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH="$prefix" \
    -DCMAKE_C_COMPILER=clang-22 -DCMAKE_C_COMPILER_LAUNCHER=ccache
  build=(cmake --build build)
}

program=build/blend
case $system in
  cmake-ninja) configure_cmake Ninja ;;
  cmake-make) configure_cmake 'Unix Makefiles' ;;
  make) build=(make 'CC=ccache clang-22' 'CFLAGS=-O3 -Werror') program=./blend ;;
  meson)
    CC='ccache clang-22' meson setup build --werror
    build=(ninja -C build)
    ;;
esac >&2

step() {
  ccache --zero-stats >/dev/null
  "${build[@]}" >log 2>&1 || { cat log >&2 && exit 1; }
  echo "$1: $(ccache --print-stats | awk '
    /^(direct|preprocessed)_cache_hit/ { hits += $2 }
    /^cache_miss/ { misses = $2 }
    END { print misses " compiled, " hits " cached" }'), prints $("$program")"
  grep -o 'loop [a-z]*ed\b' log || true
}

step first
step again
cp kernel.recipes original.recipes
printf 'polly-recipes 1\nblend 1: reverse\n' >kernel.recipes
step 'new recipes'
cat original.recipes >kernel.recipes
step 'old recipes'
echo >>"$prefix/lib/polly-rs/libpolly_rs.so"
step 'new plugin'
echo end
