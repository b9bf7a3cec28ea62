caseprof_component(symbols
  SOURCES debug_files.cpp debug_info.cpp debug_sections.cpp debuginfod.cpp dwarf_image.cpp dwarf_names.cpp
          eh_frame_sections.cpp elf_file.cpp kernel_symbols.cpp names.cpp object_file.cpp perf_map.cpp program.cpp
          python_builtins.cpp python_source.cpp split_units.cpp stack_roots.cpp stubs.cpp symbol_table.cpp
          ${caseprof_arch}/stub_code.cpp
  USES caseprof_formats caseprof_os PkgConfig::ELFUTILS PkgConfig::DECOMPRESSORS ${CMAKE_DL_LIBS})
