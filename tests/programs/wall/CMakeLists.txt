set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

known_program(waits SOURCES waits.c)
known_program(section SOURCES section.c LINK caseprof::caseprof)

set(O0 -O0)
set(framed -fno-omit-frame-pointer)
set(hardened -O0 -fstack-clash-protection -fstack-protector-all -fcf-protection)
foreach(compiler gcc clang)
  foreach(build O0 framed hardened)
    known_program_built_by(${compiler} frames-${compiler}-${build} frames.c -fno-omit-frame-pointer ${${build}})
  endforeach()
endforeach()
