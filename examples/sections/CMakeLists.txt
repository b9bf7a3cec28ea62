# Unlike the examples above, this one links to caseprof.
add_executable(sections_example sections_example.cpp)
target_link_libraries(sections_example PRIVATE word_index caseprof::caseprof Threads::Threads)
target_include_directories(sections_example PRIVATE ..)
