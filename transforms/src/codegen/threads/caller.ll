; What both run.ll and team.ll need. threads.rs appends the processor's file and fork.ll.

declare ptr @ERRNO_ACCESSOR() nounwind

; Sets the floating-point environment, and returns the one before.
define internal i64 @polly_rs.swap_environment(i64 %new) nounwind {
start:
  %old = call i64 @polly_rs.environment()
  %is.same = icmp eq i64 %old, %new
  br i1 %is.same, label %done, label %change
change:
  call void @polly_rs.load_environment(i64 %new)
  br label %done
done:
  ret i64 %old
}
