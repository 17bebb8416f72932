; Shares a loop among threads. threads.rs appends caller.ll and gnu.ll or llvm.ll, and replaces the words in capitals.
; The runtime hands out pieces, numbered from 0, each a run of consecutive iterations.

; The thunk, its packed arguments, the first and last counter value, the counter's step, and a piece's step.
%polly_rs.job = type { ptr, ptr, i64, i64, i64, i64 }

declare i32 @omp_get_thread_num() nounwind

define internal void @polly_rs.run_on_threads(ptr %thunk, ptr %pack, i64 %first, i64 %last, i64 %step, i64 %team) noinline nounwind {
start:
  ; The job, the number of pieces, and the caller's floating-point environment, which gathers the flags of all threads.
  ; Last, the errno that a piece has set, if any has. All calls in a threaded loop fail with the same code.
  %shared = alloca { %polly_rs.job, i64, i64, i32 }, align 8
  %available = call i64 @polly_rs.max_threads(i64 %team)
  %is.allowed = icmp ugt i64 %available, 1
  br i1 %is.allowed, label %share, label %alone
alone:
  call void %thunk(ptr %pack, i64 %first, i64 %last, i64 0)
  ret void
share:
  %errno = call ptr @ERRNO_ACCESSOR()
  %saved = load volatile i32, ptr %errno

  ; Without a chunk size there are at most 16 pieces for a thread: enough to even out a triangle, and each a long run.
  %span = sub i64 %last, %first
  %steps = udiv i64 %span, %step
  %most = shl i64 %available, 4
  %part = udiv i64 %steps, %most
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
  %environment = call i64 @polly_rs.environment()

  %error.at = getelementptr i8, ptr %shared, i64 64
  store i32 0, ptr %error.at, align 4
  ; The runtime orders the start and the end of the work anyway, but ThreadSanitizer sees only these atomics.
  store atomic i64 %environment, ptr %environment.at release, align 8

  %threads = trunc i64 %team to i32
  call void @polly_rs.fork(ptr %shared, i32 %threads)
  %gathered = load atomic i64, ptr %environment.at acquire, align 8
  call i64 @polly_rs.swap_environment(i64 %gathered)
  %error = load atomic i32, ptr %error.at monotonic, align 4
  %has.failed = icmp ne i32 %error, 0
  %result = select i1 %has.failed, i32 %error, i32 %saved
  store volatile i32 %result, ptr %errno
  ret void
}

; What each thread of the team does. It borrows the caller's floating-point environment.
define internal void @polly_rs.work(ptr %shared) nounwind {
  %pieces.at = getelementptr i8, ptr %shared, i64 48
  %pieces = load i64, ptr %pieces.at, align 8
  %number = call i32 @omp_get_thread_num()
  %thread = zext i32 %number to i64
  %environment.at = getelementptr i8, ptr %shared, i64 56
  %callers = load atomic i64, ptr %environment.at acquire, align 8
  %own = call i64 @polly_rs.swap_environment(i64 %callers)
  call void @polly_rs.take_pieces(ptr %shared, i64 %pieces, i64 %thread)
  ; The status has been reported, piece by piece. The x87 unit may hold more flags.
  call void @polly_rs.load_status(i64 %callers)
  %after = call i64 @polly_rs.swap_environment(i64 %own)
  atomicrmw or ptr %environment.at, i64 %after release, align 8
  ret void
}

; Runs the pieces from %begin up to but without %end. Only their flags are reported, and not those of the runtime's
; arithmetic between them.
define internal void @polly_rs.run_pieces(ptr %shared, i64 %begin, i64 %end, i64 %thread) nounwind {
start:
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
  %environment.at = getelementptr i8, ptr %shared, i64 56
  %callers = load atomic i64, ptr %environment.at monotonic, align 8
  call void @polly_rs.load_status(i64 %callers)
  %errno = call ptr @ERRNO_ACCESSOR()
  %own = load volatile i32, ptr %errno
  store volatile i32 0, ptr %errno
  call void %thunk(ptr %pack, i64 %low, i64 %high, i64 %thread)
  %after = call i64 @polly_rs.status()
  %error = load volatile i32, ptr %errno
  store volatile i32 %own, ptr %errno
  %has.failed = icmp ne i32 %error, 0
  br i1 %has.failed, label %failed, label %flags
failed:
  %error.at = getelementptr i8, ptr %shared, i64 64
  store atomic i32 %error, ptr %error.at monotonic, align 4
  br label %flags
flags:
  %both = or i64 %after, %callers
  %has.news = icmp ne i64 %both, %callers
  br i1 %has.news, label %report, label %done
report:
  ; The modes are the same in both, so this only adds flags.
  atomicrmw or ptr %environment.at, i64 %after monotonic, align 8
  br label %done
done:
  ret void
}

declare i64 @llvm.umin.i64(i64, i64)
