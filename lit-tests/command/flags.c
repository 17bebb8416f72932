// The printed flags build programs, with threads, recipes and LTO.
//
// RUN: rm -rf %t && mkdir -p %t/bin %t/lib/polly-rs && cd %t
// RUN: printf 'polly-recipes 1\nscale 1: parallelize\n' > r
// RUN: sh -c '%plain_clang -O2 -flto -Werror $(%polly_rs flags --parallel --threads 2 --recipes r) -Rpass=polly -c %s' \
// RUN:   2>&1 | grep 'Rpass=polly-loop-transform'
// RUN: sh -c '%plain_clang -O2 -flto flags.o $(%polly_rs flags --link --lto --parallel)' && ./a.out
// RUN: %polly_rs flags --link --lto | FileCheck %s --check-prefix=LTO
// LTO: {{^}}-fuse-ld=lld -Wl,--load-pass-plugin=/{{.*}}.so{{$}}
//
// With --hash, ccache answers only for the same recipes.
// DEFINE: %{cached} = sh -c 'CCACHE_DIR=cache ccache %plain_clang -O2 -Werror $(%polly_rs flags --hash --recipes r) -c %s'
// RUN: %{cached} && %{cached} && printf 'polly-recipes 1\nscale 1: reverse\n' > r && %{cached}
// RUN: env CCACHE_DIR=cache ccache --print-stats | FileCheck %s --check-prefix=CACHE
// CACHE-DAG: {{^cache_miss.2$}}
// CACHE-DAG: {{^direct_cache_hit.1$}}
//
// The option comes before the variable, and that before the installed plugin.
// RUN: cp %polly_rs bin/polly-rs && touch one two 'a b'
// RUN: not %t/bin/polly-rs flags 2>&1 | grep 'error: no plugin at .*lib/polly-rs/libpolly_rs.so'
// RUN: touch lib/polly-rs/libpolly_rs.so
// RUN: %t/bin/polly-rs flags | FileCheck %s -DPLUGIN=lib/polly-rs/libpolly_rs.so
// RUN: env POLLY_RS_PLUGIN=one %t/bin/polly-rs flags | FileCheck %s -DPLUGIN=one
// RUN: env POLLY_RS_PLUGIN=one %t/bin/polly-rs flags --plugin two | FileCheck %s -DPLUGIN=two
// CHECK: {{^}}-fpass-plugin=/{{.*}}/[[PLUGIN]] -Qunused-arguments -mllvm=-force-attribute=polly-rs:-polly{{$}}
//
// RUN: env POLLY_RS_PLUGIN=absent not %t/bin/polly-rs flags 2>&1 | grep 'POLLY_RS_PLUGIN names absent'
// RUN: not %t/bin/polly-rs flags --recipes absent 2>&1 | grep 'names absent, which is not a file'
// RUN: not %t/bin/polly-rs flags --plugin 'a b' 2>&1 | grep 'a shell would split'
// RUN: not %t/bin/polly-rs flags -- -mllvm -polly 2>&1 | grep 'expected an option of the plugin'

float a[100000];

__attribute__((noinline)) void scale(int n) {
  for (int i = 0; i < n; i++)
    a[i] = a[i] * 2 + 1;
}

int main(void) {
  volatile int n = 100000;
  scale(n);
  return a[n - 1] != 1;
}
