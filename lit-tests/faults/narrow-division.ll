; x86 pads a pair of floats with zeros, and 0 / 0 traps. Only functions with new code are touched.
; RUN: %opt -S -passes=polly-split-divisions %s | FileCheck %s

; CHECK-LABEL: @ours(
; CHECK-COUNT-2: fdiv float
; CHECK-NOT: fdiv <2 x float>
; CHECK: fdiv <2 x double>
define <2 x float> @ours(<2 x float> %a, <2 x float> %b, <2 x double> %c, ptr %out) "polly-divides" {
  %narrow = fdiv <2 x float> %a, %b
  %full = fdiv <2 x double> %c, %c
  store <2 x double> %full, ptr %out
  ret <2 x float> %narrow
}

; CHECK-LABEL: @theirs(
; CHECK: fdiv <2 x float>
define <2 x float> @theirs(<2 x float> %a, <2 x float> %b) {
  %narrow = fdiv <2 x float> %a, %b
  ret <2 x float> %narrow
}
