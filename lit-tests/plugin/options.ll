; Options come from the command line and the environment, and the last value wins.
; RUN: env POLLY_RS_LOG=debug POLLY_RS_OPTIONS='-polly-tiling=0 -polly-default-tile-size=5' \
; RUN:   %opt -passes=polly -disable-output %s -polly-default-tile-size=7 \
; RUN:   -polly-tile-sizes=1,2 -polly-tile-sizes=8,16 -polly-opt-fusion=max 2>&1 | FileCheck %s
; CHECK: tiling: false,
; CHECK-SAME: tile_sizes: [8, 16],
; CHECK-SAME: default_tile_size: Some(7),

; A bad value is one line and a plain failure.
; RUN: not %opt -passes=polly -disable-output %s -polly-tile-sizes=8,x 2>&1 \
; RUN:   | FileCheck %s --check-prefix=BAD --implicit-check-not='{{.}}'
; RUN: not %clang -O2 -c -x c /dev/null -o %t.o -mllvm -polly-tile-sizes=8,x 2>&1 \
; RUN:   | FileCheck %s --check-prefix=BAD --implicit-check-not='{{.}}'
; RUN: env POLLY_RS_OPTIONS=-polly-tile-sizes=8,x not %clang -O2 -c -x c /dev/null -o %t.o 2>&1 \
; RUN:   | FileCheck %s --check-prefix=BAD --implicit-check-not='{{.}}'
; BAD: {{^.*}}--polly-tile-sizes option: invalid value '8,x', expected comma-separated integers from 1 to 1048576

; RUN: %opt --help | FileCheck %s --check-prefix=HELP
; HELP: polly-rs options:
; HELP: --polly-vectorizer=<word> {{.*}}none, stripmine, polly{{$}}

define void @f() {
  ret void
}
