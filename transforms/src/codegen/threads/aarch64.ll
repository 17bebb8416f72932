; The floating-point environment on AArch64, as one word: FPSR, and above it FPCR.
; llvm.get.fpenv would call libm here, which the program may not link. LLVM 18 has no intrinsics for FPSR.

declare i64 @llvm.aarch64.get.fpcr()
declare void @llvm.aarch64.set.fpcr(i64)

define internal i64 @polly_rs.environment() nounwind {
  %status = call i64 @polly_rs.status()
  %control = call i64 @llvm.aarch64.get.fpcr()
  %high = shl i64 %control, 32
  %word = or i64 %status, %high
  ret i64 %word
}

define internal void @polly_rs.load_environment(i64 %word) nounwind {
  %control = lshr i64 %word, 32
  call void @llvm.aarch64.set.fpcr(i64 %control)
  call void @polly_rs.load_status(i64 %word)
  ret void
}

; The lower half of the word.
define internal i64 @polly_rs.status() nounwind {
  %status = call i64 asm sideeffect "mrs $0, fpsr", "=r,~{memory}"()
  ret i64 %status
}

define internal void @polly_rs.load_status(i64 %word) nounwind {
  %status = and i64 %word, u0xFFFFFFFF
  call void asm sideeffect "msr fpsr, $0", "r,~{memory}"(i64 %status)
  ret void
}
