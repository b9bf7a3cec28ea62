add_executable(spans_example spans_example.cpp)
target_link_libraries(spans_example PRIVATE word_index caseprof::caseprof)
target_include_directories(spans_example PRIVATE ..)
