; Tells whether this process came from a fork. The runtime may then wait for threads that only the parent had, whoever
; started them, so it is not called at all.

; The process that may use threads, or 0.
@polly_rs.home = internal global i32 0
@polly_rs.at_load = internal global ptr @polly_rs.find_home, section "CONSTRUCTORS", align 8
@polly_rs.stat_path = private constant [16 x i8] c"/proc/self/stat\00"
@polly_rs.stat_mode = private constant [3 x i8] c"re\00"
@polly_rs.stat_format = private constant [29 x i8] c") %*c %*d %*d %*d %*d %*d %u\00"

declare i32 @getpid() nounwind
declare i32 @pthread_atfork(ptr, ptr, ptr) nounwind
declare ptr @fopen(ptr, ptr) nounwind
declare ptr @fgets(ptr, i32, ptr) nounwind
declare i32 @fclose(ptr) nounwind
declare ptr @strrchr(ptr, i32) nounwind
declare i32 @sscanf(ptr, ptr, ...) nounwind

define internal i1 @polly_rs.may_use_threads() nounwind {
  ; Nothing else refers to the constructor.
  %kept = load volatile ptr, ptr @polly_rs.at_load
  %home = load volatile i32, ptr @polly_rs.home
  %process = call i32 @getpid()
  %is.home = icmp eq i32 %process, %home
  ret i1 %is.home
}

; A child can have its parent's number, in another namespace. _Fork runs no such handler, so both tests are needed.
define internal void @polly_rs.leave_home() nounwind {
  store volatile i32 0, ptr @polly_rs.home
  ret void
}

; A library can be loaded after the fork. Linux then still knows: the ninth field of `stat` has PF_FORKNOEXEC.
define internal void @polly_rs.find_home() nounwind {
start:
  %line = alloca [256 x i8]
  %flags.at = alloca i32
  store i32 0, ptr %flags.at
  %errno = call ptr @ERRNO_ACCESSOR()
  %saved = load volatile i32, ptr %errno
  %file = call ptr @fopen(ptr @polly_rs.stat_path, ptr @polly_rs.stat_mode)
  %is.open = icmp ne ptr %file, null
  br i1 %is.open, label %read, label %decide
read:
  %text = call ptr @fgets(ptr %line, i32 256, ptr %file)
  call i32 @fclose(ptr %file)
  %is.read = icmp ne ptr %text, null
  br i1 %is.read, label %skip.name, label %decide
skip.name:
  %rest = call ptr @strrchr(ptr %line, i32 41)
  %has.name = icmp ne ptr %rest, null
  br i1 %has.name, label %parse, label %decide
parse:
  call i32 (ptr, ptr, ...) @sscanf(ptr %rest, ptr @polly_rs.stat_format, ptr %flags.at)
  br label %decide
decide:
  %flags = load i32, ptr %flags.at
  %forked = and i32 %flags, 64
  %is.forked = icmp ne i32 %forked, 0
  br i1 %is.forked, label %done, label %settle
settle:
  %process = call i32 @getpid()
  store volatile i32 %process, ptr @polly_rs.home
  call i32 @pthread_atfork(ptr null, ptr null, ptr @polly_rs.leave_home)
  br label %done
done:
  store volatile i32 %saved, ptr %errno
  ret void
}
