; The part of run.ll that calls libgomp.

declare void @GOMP_parallel(ptr, ptr, i32, i32) nounwind
declare zeroext i1 @GOMP_loop_SCHEDULE_NAME_start(i64, i64, i64, CHUNK_PARAMETER ptr, ptr) nounwind
declare zeroext i1 @GOMP_loop_SCHEDULE_NAME_next(ptr, ptr) nounwind
declare void @GOMP_loop_end_nowait() nounwind

define internal void @polly_rs.fork(ptr %shared, i32 %threads) nounwind {
  call void @GOMP_parallel(ptr @polly_rs.work, ptr %shared, i32 %threads, i32 0)
  ret void
}

define internal void @polly_rs.take_pieces(ptr %shared, i64 %pieces, i64 %thread) nounwind {
start:
  %begin.at = alloca i64
  %end.at = alloca i64
  %any = call zeroext i1 @GOMP_loop_SCHEDULE_NAME_start(i64 0, i64 %pieces, i64 1, CHUNK_ARGUMENT ptr %begin.at, ptr %end.at)
  br i1 %any, label %run, label %done
run:
  %begin = load i64, ptr %begin.at
  %end = load i64, ptr %end.at
  call void @polly_rs.run_pieces(ptr %shared, i64 %begin, i64 %end, i64 %thread)
  %more = call zeroext i1 @GOMP_loop_SCHEDULE_NAME_next(ptr %begin.at, ptr %end.at)
  br i1 %more, label %run, label %done
done:
  call void @GOMP_loop_end_nowait()
  ret void
}
