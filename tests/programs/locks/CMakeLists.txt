set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
# With tail calls, so that a holder which ends by unlocking has left the stack.
known_program(scenes SOURCES scenes.cpp OPTIONS -foptimize-sibling-calls LINK caseprof::caseprof)
known_program(manners SOURCES manners.c)
known_program(manners_tsan SOURCES manners.c OPTIONS -fsanitize=thread -DSANITIZED LINK -fsanitize=thread)
known_program(manners_static SOURCES manners.c OPTIONS -DSTATIC LINK -static)
