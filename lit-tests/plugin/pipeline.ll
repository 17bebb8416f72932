; The name reaches our pass, not a built-in Polly's, at both levels. Functions marked optnone are skipped.
; RUN: %opt -passes=polly -debug-pass-manager -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=Polly --implicit-check-not='Running pass: polly-rs:polly on'
; RUN: %opt -passes='function(polly)' -debug-pass-manager -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=Polly --implicit-check-not='Running pass: polly-rs:polly on'
; RUN: %opt -O2 -polly -debug-pass-manager -disable-output %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=Polly --implicit-check-not='Running pass: polly-rs:polly on'
; CHECK: Running pass: polly-rs:polly on first
; CHECK: Running pass: polly-rs:polly on last

; RUN: %opt -passes=polly -opt-bisect-limit=1 -disable-output %s 2>&1 | FileCheck %s --check-prefix=BISECT
; BISECT: BISECT: running pass (1) {{.*}}polly on first
; BISECT: BISECT: NOT running pass {{.*}}polly on last

; RUN: %opt -passes='polly,function(polly)' -print-pipeline-passes -disable-output %s | FileCheck %s --check-prefix=TEXT
; TEXT: polly,function(polly)

define void @first() {
  ret void
}

define void @skipped() noinline optnone {
  ret void
}

define void @last() {
  ret void
}
