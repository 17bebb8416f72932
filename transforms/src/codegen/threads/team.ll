; The size of the team that the runtime would start. Asking may set the runtime up, which can change errno and the
; floating-point flags.

declare i32 @omp_get_max_threads() nounwind

define internal i64 @polly_rs.max_threads() noinline nounwind {
start:
  %is.allowed = call i1 @polly_rs.may_use_threads()
  br i1 %is.allowed, label %ask, label %alone
ask:
  %errno = call ptr @ERRNO_ACCESSOR()
  %saved = load volatile i32, ptr %errno
  %environment = call i64 @polly_rs.environment()
  %threads = call i32 @omp_get_max_threads()
  call i64 @polly_rs.swap_environment(i64 %environment)
  store volatile i32 %saved, ptr %errno
  %wide = zext i32 %threads to i64
  ret i64 %wide
alone:
  ret i64 1
}
