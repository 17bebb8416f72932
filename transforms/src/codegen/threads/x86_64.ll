; The floating-point environment on x86-64, as one word: MXCSR, and above it the control word of the x87 unit.
; The flags of that unit are moved to the same bits of MXCSR, since the C library reports the union of the two.

; The parts are the x87 control word, its status word, five of no interest, and MXCSR.
declare i256 @llvm.get.fpenv.i256()
declare void @llvm.set.fpenv.i256(i256)
declare void @llvm.x86.sse.stmxcsr(ptr)
declare void @llvm.x86.sse.ldmxcsr(ptr)

define internal i64 @polly_rs.environment() nounwind {
  %whole = call i256 @llvm.get.fpenv.i256()
  %parts = bitcast i256 %whole to <8 x i32>
  %control = extractelement <8 x i32> %parts, i32 0
  %status = extractelement <8 x i32> %parts, i32 1
  %sse = extractelement <8 x i32> %parts, i32 7
  %flags = and i32 %status, 63
  %low = or i32 %sse, %flags
  %low.wide = zext i32 %low to i64
  %control.short = and i32 %control, 65535
  %control.wide = zext i32 %control.short to i64
  %high = shl i64 %control.wide, 32
  %word = or i64 %low.wide, %high
  ret i64 %word
}

define internal void @polly_rs.load_environment(i64 %word) nounwind {
  %whole = call i256 @llvm.get.fpenv.i256()
  %parts = bitcast i256 %whole to <8 x i32>
  %sse = trunc i64 %word to i32
  %high = lshr i64 %word, 32
  %control = trunc i64 %high to i32
  %status = extractelement <8 x i32> %parts, i32 1
  %cleared = and i32 %status, u0x7F00
  %new.0 = insertelement <8 x i32> %parts, i32 %control, i32 0
  %new.1 = insertelement <8 x i32> %new.0, i32 %cleared, i32 1
  %new.7 = insertelement <8 x i32> %new.1, i32 %sse, i32 7
  %new = bitcast <8 x i32> %new.7 to i256
  call void @llvm.set.fpenv.i256(i256 %new)
  ret void
}

; The lower half of the word, which is quick to read and write.
define internal i64 @polly_rs.status() nounwind {
  %at = alloca i32
  call void @llvm.x86.sse.stmxcsr(ptr %at)
  %sse = load i32, ptr %at
  %status = zext i32 %sse to i64
  ret i64 %status
}

define internal void @polly_rs.load_status(i64 %word) nounwind {
  %at = alloca i32
  %sse = trunc i64 %word to i32
  store i32 %sse, ptr %at
  call void @llvm.x86.sse.ldmxcsr(ptr %at)
  ret void
}
