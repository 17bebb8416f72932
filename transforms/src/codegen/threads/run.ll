; Shares a loop among threads. gnu.ll or llvm.ll is appended, and threads.rs replaces the words in capitals.
; The runtime hands out pieces, numbered from 0, each a run of consecutive iterations.

; The thunk, its packed arguments, the first and last counter value, the counter's step, and a piece's step.
%polly_rs.job = type { ptr, ptr, i64, i64, i64, i64 }

declare ptr @ERRNO_ACCESSOR() nounwind
declare i32 @omp_get_thread_num() nounwind
declare FPENV @llvm.get.fpenv.FPENV()
declare void @llvm.set.fpenv.FPENV(FPENV)

define internal void @polly_rs.run_on_threads(ptr %thunk, ptr %pack, i64 %first, i64 %last, i64 %step, i64 %team) noinline nounwind {
  ; The job, the number of pieces, and the caller's floating-point environment.
  %shared = alloca { %polly_rs.job, i64, [4 x i64] }, align 8
  %errno = call ptr @ERRNO_ACCESSOR()
  %saved = load volatile i32, ptr %errno

  ; Without a chunk size there are at most 512 pieces, so that asking for one costs little beside running it.
  %span = sub i64 %last, %first
  %steps = udiv i64 %span, %step
  %part = lshr i64 %steps, 9
  %usual = add i64 %part, 1
  %is.chosen = icmp ne i64 CHUNK_SIZE, 0
  %wanted = select i1 %is.chosen, i64 CHUNK_SIZE, i64 %usual
  %trips = add i64 %steps, 1
  %grain = call i64 @llvm.umin.i64(i64 %wanted, i64 %trips)
  %stride = mul i64 %grain, %step
  %last.piece = udiv i64 %steps, %grain
  %pieces = add i64 %last.piece, 1

  %job.0 = insertvalue %polly_rs.job poison, ptr %thunk, 0
  %job.1 = insertvalue %polly_rs.job %job.0, ptr %pack, 1
  %job.2 = insertvalue %polly_rs.job %job.1, i64 %first, 2
  %job.3 = insertvalue %polly_rs.job %job.2, i64 %last, 3
  %job.4 = insertvalue %polly_rs.job %job.3, i64 %step, 4
  %job = insertvalue %polly_rs.job %job.4, i64 %stride, 5
  store %polly_rs.job %job, ptr %shared, align 8
  %pieces.at = getelementptr i8, ptr %shared, i64 48
  store i64 %pieces, ptr %pieces.at, align 8
  %environment.at = getelementptr i8, ptr %shared, i64 56
  %environment = call FPENV @llvm.get.fpenv.FPENV()
  store FPENV %environment, ptr %environment.at, align 8

  %threads = trunc i64 %team to i32
  call void @polly_rs.fork(ptr %shared, i32 %threads)
  store volatile i32 %saved, ptr %errno
  ret void
}

; What each thread of the team does. It borrows the caller's floating-point environment.
define internal void @polly_rs.work(ptr %shared) nounwind {
  %pieces.at = getelementptr i8, ptr %shared, i64 48
  %pieces = load i64, ptr %pieces.at, align 8
  %environment.at = getelementptr i8, ptr %shared, i64 56
  %callers = load FPENV, ptr %environment.at, align 8
  %own = call FPENV @llvm.get.fpenv.FPENV()
  call void @llvm.set.fpenv.FPENV(FPENV %callers)
  %number = call i32 @omp_get_thread_num()
  %thread = zext i32 %number to i64
  call void @polly_rs.take_pieces(ptr %shared, i64 %pieces, i64 %thread)
  call void @llvm.set.fpenv.FPENV(FPENV %own)
  ret void
}

; Runs the pieces from %begin up to but without %end.
define internal void @polly_rs.run_pieces(ptr %shared, i64 %begin, i64 %end, i64 %thread) nounwind {
  %job = load %polly_rs.job, ptr %shared, align 8
  %thunk = extractvalue %polly_rs.job %job, 0
  %pack = extractvalue %polly_rs.job %job, 1
  %first = extractvalue %polly_rs.job %job, 2
  %last = extractvalue %polly_rs.job %job, 3
  %step = extractvalue %polly_rs.job %job, 4
  %stride = extractvalue %polly_rs.job %job, 5
  %to.low = mul i64 %begin, %stride
  %low = add i64 %first, %to.low
  %to.end = mul i64 %end, %stride
  %to.full = sub i64 %to.end, %step
  %span = sub i64 %last, %first
  %to.high = call i64 @llvm.umin.i64(i64 %to.full, i64 %span)
  %high = add i64 %first, %to.high
  call void %thunk(ptr %pack, i64 %low, i64 %high, i64 %thread)
  ret void
}

declare i64 @llvm.umin.i64(i64, i64)
