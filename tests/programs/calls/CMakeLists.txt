if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  set(frame_records -fno-omit-frame-pointer)  # as by default there
endif()
known_program(scenes SOURCES scenes.c OPTIONS -finstrument-functions ${frame_records} LINK caseprof::caseprof)
foreach(name first other)
  known_program(${name} MODULE SOURCES plugin.c OPTIONS -finstrument-functions -DNAME=${name})
endforeach()
known_program(throwing_gcc SOURCES throwing.cpp OPTIONS -finstrument-functions)
known_program_built_by(clang throwing_clang throwing.cpp -finstrument-functions --driver-mode=g++)
known_program(library_user SOURCES library_user.cpp)
caseprof_count_calls(calls_library_user)
# clang-tidy refuses GCC's flag for leaving files out.
set_target_properties(calls_library_user PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
