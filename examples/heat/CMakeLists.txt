# cmake -B build -DCMAKE_Fortran_COMPILER=accsim-fc && cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.20)
project(heat Fortran)

add_compile_options(-fopenacc)
set(CMAKE_Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/modules)

add_library(solver src/grid.f90 src/solver.F90)
add_executable(heat tests/heat.f90)
target_link_libraries(heat solver)

enable_testing()
add_test(NAME two-steps COMMAND heat 2)
