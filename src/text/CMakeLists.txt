caseprof_component(text
  SOURCES demangle.cpp markdown.cpp quantity.cpp rust_names.cpp safe_text.cpp short_names.cpp table.cpp)
target_include_directories(caseprof_text SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR} ${LLVM_DEMANGLE_INCLUDE_DIR})
target_link_libraries(caseprof_text PRIVATE ${LLVM_DEMANGLE_LIBRARY})
