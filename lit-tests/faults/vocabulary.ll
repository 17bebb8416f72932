; What a copy could not honour, and what is not known, keeps a nest as it is.
; DEFINE: %{with} =
; DEFINE: %{run} = sed 's/^  ; HERE/  %{with}/' %s | %opt -passes=polly -polly-process-unprofitable \
; DEFINE:   -pass-remarks=polly -pass-remarks-missed=polly -disable-output 2>&1 | FileCheck %s
; REDEFINE: %{with} = call double @llvm.fabs.f64(double %x), !fpmath !1
; RUN: %{run} --check-prefix=KNOWN
; KNOWN: optimized loop nest
; REDEFINE: %{with} = call ptr @llvm.frameaddress.p0(i32 0)
; RUN: %{run} --check-prefix=PLACE
; PLACE: not optimized: it calls `llvm.frameaddress.p0`
; REDEFINE: %{with} = call double @pure(ptr %a) noduplicate
; RUN: %{run} -DWHAT=noduplicate
; REDEFINE: %{with} = call double @pure(ptr byval(double) %a)
; RUN: %{run} -DWHAT=byval
; REDEFINE: %{with} = load double, ptr %a, !pcsections !2
; RUN: %{run} -DWHAT='!pcsections'
; REDEFINE: %{with} = load double, ptr %a, !novel !2
; RUN: %{run} -DWHAT='!novel'
; CHECK: not optimized: an instruction is marked `[[WHAT]]`
; REDEFINE: %{with} = insertelement <vscale x 2 x double> poison, double %x, i64 0
; RUN: %{run} --check-prefix=TYPE
; TYPE: not optimized: a `insertelement` instruction cannot be moved

declare double @pure(ptr) memory(none) nounwind willreturn

define void @negate(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr double, ptr %a, i64 %i
  %x = load double, ptr %cell
  ; HERE
  %y = fneg double %x
  store double %y, ptr %cell
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 1000
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

!1 = !{float 2.5}
!2 = !{!"section"}
