! flang takes the flags that we print, when it compiles and when it links.
! RUN: %polly_rs flags --flang -- -polly-trace > %t.flags
! RUN: %plain_flang -O2 -Werror @%t.flags -c %root/cli/src/doctor/nest.f90 -o %t.o
! RUN: %plain_flang -O2 -Werror @%t.flags %t.o -o %t
! RUN: %t 2>&1 > /dev/null | grep 'polly: optimized'
!
! From LLVM 22 on, they are clang's.
! RUN: test %our_llvm -lt 22 || %polly_rs flags -- -polly-trace | diff - %t.flags
