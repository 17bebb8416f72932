# CC=clang-22 cmake -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(blend C)

find_package(PollyRs REQUIRED)

add_library(kernel STATIC kernel.c)
polly_rs_optimize(kernel RECIPES kernel.recipes)
target_compile_options(kernel PRIVATE -Rpass=polly)

add_executable(blend main.c)
target_link_libraries(blend PRIVATE kernel)
