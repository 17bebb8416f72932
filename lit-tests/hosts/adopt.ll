; Options that a built-in Polly parsed before the plugin was loaded keep their values. Switches are tried both
; ways, since reading one through the wrong C++ type gives garbage.
; REQUIRES: built-in-polly
; RUN: env POLLY_RS_LOG=debug opt-22 -polly -polly-process-unprofitable -polly-reschedule -polly-tiling \
; RUN:   -polly-tile-sizes=8,16 -polly-default-tile-size=7 -polly-enable-delicm -polly-invariant-load-hoisting \
; RUN:   -polly-run-dce -polly-run-inliner -polly-detect-keep-going -polly-ast-use-context \
; RUN:   -polly-parallel -polly-parallel-force \
; RUN:   -polly-analysis-computeout=11 -polly-dependences-computeout=12 -polly-schedule-computeout=13 \
; RUN:   -load-pass-plugin=%plugin -O3 -debug-pass-manager -disable-output %s 2>&1 \
; RUN:   | FileCheck %s -DV=true --check-prefixes=CHECK,ON --implicit-check-not=Polly --implicit-check-not=polly::
; RUN: env POLLY_RS_LOG=debug opt-22 -polly=0 -polly-process-unprofitable=0 -polly-reschedule=0 -polly-tiling=0 \
; RUN:   -polly-tile-sizes=8,16 -polly-default-tile-size=7 -polly-enable-delicm=0 -polly-invariant-load-hoisting=0 \
; RUN:   -polly-run-dce=0 -polly-run-inliner=0 -polly-detect-keep-going=0 -polly-ast-use-context=0 \
; RUN:   -polly-parallel=0 -polly-parallel-force=0 \
; RUN:   -polly-analysis-computeout=11 -polly-dependences-computeout=12 -polly-schedule-computeout=13 \
; RUN:   -load-pass-plugin=%plugin -O3 -disable-output %s 2>&1 | FileCheck %s -DV=false

; CHECK-DAG: enabled: [[V]]
; CHECK-DAG: process_unprofitable: [[V]]
; CHECK-DAG: reschedule: [[V]]
; CHECK-DAG: tiling: [[V]]
; CHECK-DAG: tile_sizes: [8, 16]
; CHECK-DAG: default_tile_size: Some(7)
; CHECK-DAG: map_scalars: [[V]]
; CHECK-DAG: hoist_invariant_loads: [[V]]
; CHECK-DAG: remove_dead_code: [[V]]
; CHECK-DAG: inline: [[V]]
; CHECK-DAG: keep_going: [[V]]
; CHECK-DAG: use_context: [[V]]
; CHECK-DAG: is_automatic: [[V]]
; CHECK-DAG: is_forced: [[V]]
; CHECK-DAG: model_budget: 11
; CHECK-DAG: dependence_budget: 12
; CHECK-DAG: schedule_budget: 13
; ON: Running pass: polly-rs:polly on f

define void @f() {
  ret void
}
