; The part of run.ll that calls libomp.

@polly_rs.source = private constant [23 x i8] c";unknown;unknown;0;0;;\00"
@polly_rs.ident = private constant { i32, i32, i32, i32, ptr } { i32 0, i32 2, i32 0, i32 22, ptr @polly_rs.source }

declare i32 @__kmpc_global_thread_num(ptr) nounwind
declare void @__kmpc_push_num_threads(ptr, i32, i32) nounwind
declare void @__kmpc_fork_call(ptr, i32, ptr, ...) nounwind
declare void @__kmpc_dispatch_init_8(ptr, i32, i32, i64, i64, i64, i64) nounwind
declare i32 @__kmpc_dispatch_next_8(ptr, i32, ptr, ptr, ptr, ptr) nounwind

define internal void @polly_rs.fork(ptr %shared, i32 %threads) nounwind {
start:
  %id = call i32 @__kmpc_global_thread_num(ptr @polly_rs.ident)
  %is.chosen = icmp ne i32 %threads, 0
  br i1 %is.chosen, label %choose, label %fork
choose:
  call void @__kmpc_push_num_threads(ptr @polly_rs.ident, i32 %id, i32 %threads)
  br label %fork
fork:
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr @polly_rs.ident, i32 1, ptr @polly_rs.microtask, ptr %shared)
  ret void
}

define internal void @polly_rs.microtask(ptr %id, ptr %bound.id, ptr %shared) nounwind {
  call void @polly_rs.work(ptr %shared)
  ret void
}

define internal void @polly_rs.take_pieces(ptr %shared, i64 %pieces, i64 %thread) nounwind {
start:
  %is.last.at = alloca i32
  %low.at = alloca i64
  %high.at = alloca i64
  %step.at = alloca i64
  %id = call i32 @__kmpc_global_thread_num(ptr @polly_rs.ident)
  %last = sub i64 %pieces, 1
  call void @__kmpc_dispatch_init_8(ptr @polly_rs.ident, i32 %id, i32 SCHEDULE_NUMBER, i64 0, i64 %last, i64 1, i64 1)
  br label %ask
ask:
  %answer = call i32 @__kmpc_dispatch_next_8(ptr @polly_rs.ident, i32 %id, ptr %is.last.at, ptr %low.at, ptr %high.at, ptr %step.at)
  %more = icmp ne i32 %answer, 0
  br i1 %more, label %run, label %done
run:
  %low = load i64, ptr %low.at
  %high = load i64, ptr %high.at
  %end = add i64 %high, 1
  call void @polly_rs.run_pieces(ptr %shared, i64 %low, i64 %end, i64 %thread)
  br label %ask
done:
  ret void
}
