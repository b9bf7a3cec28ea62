include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)

caseprof_component(formats
  SOURCES flame_tree.cpp gzip.cpp packed.cpp line_reader.cpp perf_events.cpp perf_script.cpp perf_script_lines.cpp readers.cpp
    sample_types.cpp wanted_function.cpp
  USES caseprof_profile caseprof_text ZLIB::ZLIB PkgConfig::DECOMPRESSORS)
caseprof_table(caseprof_formats formats Writer writer pprof svg folded callgrind pstats speedscope)
target_include_directories(caseprof_formats SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR} ${UTFCPP_INCLUDE_DIR})
caseprof_embed(caseprof_formats flame_graph.css)
caseprof_embed_script(caseprof_formats flame_graph.js)
target_link_libraries(caseprof_formats PRIVATE nlohmann_json::nlohmann_json)
