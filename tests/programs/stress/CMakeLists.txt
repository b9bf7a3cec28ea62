set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

known_program(turmoil SOURCES turmoil.cpp OPTIONS -finstrument-functions LINK caseprof::caseprof)
known_program(plugin MODULE SOURCES plugin.c OPTIONS -finstrument-functions)
known_program(cramped SOURCES cramped.c OPTIONS -finstrument-functions LINK caseprof::caseprof)

add_library(stress_scribbled_work OBJECT scribbled_work.c)
target_link_libraries(stress_scribbled_work PRIVATE known_program caseprof::caseprof)
target_compile_options(stress_scribbled_work PRIVATE -finstrument-functions)
known_program(scribbler SOURCES scribbler.cpp LINK stress_scribbled_work caseprof::caseprof)
target_include_directories(stress_scribbler PRIVATE ${PROJECT_SOURCE_DIR}/src)

known_program_built_by(gcc brief brief.c -Wl,--build-id=sha1)
known_program_built_by(clang brief-clang brief.c -Wl,--build-id=sha1)
known_program_built_by(gcc brief-compressed brief.c -Wl,--build-id=sha1 -gz -gdwarf-4)
