# CC=clang-22 meson setup build --pkg-config-path PREFIX/lib/pkgconfig && meson compile -C build
project('blend', 'c', default_options: ['buildtype=release'], meson_version: '>=0.58')

polly = dependency('polly-rs', method: 'pkg-config')
# pkg-config escapes spaces.
plugin = polly.get_variable('plugin').replace('\\ ', ' ')
recipes = meson.current_source_dir() / 'kernel.recipes'

cc = meson.get_compiler('c')
llvm = polly.get_variable('llvm_version')
if cc.get_id() != 'clang' or cc.version().split('.')[0] != llvm
  error(cc.get_id(), cc.version(), 'cannot load a plugin for LLVM', llvm + '; set CC=clang-' + llvm)
endif

# Meson configures again when a file named in run_command changes. The new flag then rebuilds the
# target and misses every compiler cache.
key = run_command('sh', '-c', 'cat "$@" | sha256sum | cut -c-16', 'sh', plugin, recipes, check: true).stdout().strip()

kernel = static_library(
  'kernel',
  'kernel.c',
  dependencies: polly,
  c_args: ['-Xclang=-mllvm', '-Xclang=-polly-recipes=' + recipes, '-fplugin-arg-polly_rs-' + key, '-Rpass=polly'],
)
executable('blend', 'main.c', link_with: kernel)
