caseprof_component(text SOURCES markdown.cpp quantity.cpp safe_text.cpp short_names.cpp table.cpp)
target_include_directories(caseprof_text SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})
