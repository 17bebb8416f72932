; The size of the team: %chosen unless that is 0, and 1 inside a parallel region. Asking may set the runtime up, which
; can change errno and the floating-point flags.

declare i32 @omp_get_max_threads() nounwind
declare i32 @omp_get_level() nounwind

define internal i64 @polly_rs.max_threads(i64 %chosen) noinline nounwind {
start:
  %is.allowed = call i1 @polly_rs.may_use_threads()
  br i1 %is.allowed, label %ask, label %alone
ask:
  %errno = call ptr @ERRNO_ACCESSOR()
  %saved = load volatile i32, ptr %errno
  %environment = call i64 @polly_rs.environment()
  %threads = call i32 @omp_get_max_threads()
  %level = call i32 @omp_get_level()
  call i64 @polly_rs.swap_environment(i64 %environment)
  store volatile i32 %saved, ptr %errno
  %wide = zext i32 %threads to i64
  %is.chosen = icmp ne i64 %chosen, 0
  %wanted = select i1 %is.chosen, i64 %chosen, i64 %wide
  %is.guest = icmp ne i32 %level, 0
  %team = select i1 %is.guest, i64 1, i64 %wanted
  ret i64 %team
alone:
  ret i64 1
}
