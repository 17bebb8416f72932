; Slices as rustc compiles them: `c[i * m + j] += a[j * n + i]`, with the column in the outer loop. Before a loop that
; only reads, LLVM may test all of its iterations at once, as `%room` does here.
; RUN: %opt -passes='print<polly-ast>' -disable-output %s 2>&1 | FileCheck %s
; CHECK: guard:
; CHECK-DAG: assume: {{.*}}c_len
; CHECK-DAG: assume: {{.*}}a_len
; CHECK: for

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @add(i64 %n, i64 %m, ptr noalias %c, i64 %c_len, ptr noalias %a, i64 %a_len) {
start:
  br label %column

column:
  %j = phi i64 [ 0, %start ], [ %j.next, %column.end ]
  %first = mul i64 %j, %n
  %room = call i64 @llvm.usub.sat.i64(i64 %a_len, i64 %first)
  %is.short = icmp ult i64 %room, %n
  br label %row

row:
  %i = phi i64 [ 0, %column ], [ %i.next, %store ]
  br i1 %is.short, label %panic, label %check

check:
  %row.start = mul i64 %i, %m
  %to = add i64 %row.start, %j
  %fits = icmp ult i64 %to, %c_len
  br i1 %fits, label %store, label %panic

store:
  %from = add i64 %first, %i
  %source = getelementptr inbounds nuw double, ptr %a, i64 %from
  %target = getelementptr inbounds nuw double, ptr %c, i64 %to
  %x = load double, ptr %source
  %y = load double, ptr %target
  %sum = fadd double %x, %y
  store double %sum, ptr %target
  %i.next = add nuw i64 %i, 1
  %row.done = icmp eq i64 %i.next, %n
  br i1 %row.done, label %column.end, label %row

column.end:
  %j.next = add nuw i64 %j, 1
  %done = icmp eq i64 %j.next, %m
  br i1 %done, label %end, label %column

end:
  ret void

panic:
  %length = phi i64 [ %a_len, %row ], [ %c_len, %check ]
  call void @panic_bounds_check(i64 %length)
  unreachable
}

declare void @panic_bounds_check(i64) cold noreturn
