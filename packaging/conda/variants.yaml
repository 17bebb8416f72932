llvm: ["22"]
c_stdlib: [sysroot]
c_stdlib_version: ["2.17"]
# The package needs a libstdc++ at least as new as this compiler's.
c_compiler: [gcc]
c_compiler_version: ["14"]
cxx_compiler: [gxx]
cxx_compiler_version: ["14"]
