; The size of the team that the runtime would start. Asking may set the runtime up, which can change errno.

declare ptr @ERRNO_ACCESSOR() nounwind
declare i32 @omp_get_max_threads() nounwind

define internal i64 @polly_rs.max_threads() noinline nounwind {
  %errno = call ptr @ERRNO_ACCESSOR()
  %saved = load volatile i32, ptr %errno
  %threads = call i32 @omp_get_max_threads()
  store volatile i32 %saved, ptr %errno
  %wide = zext i32 %threads to i64
  ret i64 %wide
}
