# A CMake toolchain file whose executables run under accsim. accsim's programs must be on PATH.
#
#   cmake -B build --toolchain /path/to/accsim.cmake

set(CMAKE_Fortran_COMPILER accsim-fc)
set(CMAKE_C_COMPILER accsim-cc)
set(CMAKE_CXX_COMPILER accsim-cxx)

set(accsim_directory "${CMAKE_BINARY_DIR}/CMakeFiles/accsim")

# FindOpenACC knows no flag for flang or clang, and accepts one only for a language that the project has enabled.
foreach(accsim_language Fortran C CXX)
  set(CMAKE_USER_MAKE_RULES_OVERRIDE_${accsim_language} "${accsim_directory}/${accsim_language}.cmake")
  file(CONFIGURE OUTPUT "${CMAKE_USER_MAKE_RULES_OVERRIDE_${accsim_language}}" CONTENT [[
set(OpenACC_@accsim_language@_FLAGS -fopenacc CACHE STRING "The flags that enable OpenACC")
set(OpenACC_@accsim_language@_SPEC_DATE 202211)
]])
endforeach()

# Executables and libraries are not ELF files, so `install` can neither change their search paths nor strip them.
set(CMAKE_SKIP_RPATH ON CACHE BOOL "Omit run-time search paths")
find_program(CMAKE_STRIP true)

# FindMPI needs a launcher that is one word.
set(accsim_launcher "${accsim_directory}/mpiexec")
if(NOT DEFINED MPIEXEC_EXECUTABLE)
  find_program(ACCSIM_EXECUTABLE accsim REQUIRED)
  file(WRITE "${accsim_launcher}" "#!/bin/sh\nexec '${ACCSIM_EXECUTABLE}' mpiexec \"$@\"\n")
  file(CHMOD "${accsim_launcher}" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE)
  set(MPIEXEC_EXECUTABLE "${accsim_launcher}" CACHE FILEPATH "The launcher of MPI programs")
endif()
