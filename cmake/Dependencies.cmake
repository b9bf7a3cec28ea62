# `scripts/setup` installs all of these from Debian.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

if(PROJECT_IS_TOP_LEVEL)
  find_package(fmt REQUIRED)
  set(caseprof_fmt fmt::fmt)
else()
  # fmt::fmt may be a parent project's own, of another version and built with its flags.
  pkg_check_modules(CASEPROF_FMT REQUIRED IMPORTED_TARGET fmt)
  set(caseprof_fmt PkgConfig::CASEPROF_FMT)
endif()

# A second definition of a parent's target would be an error.
macro(caseprof_find package target)
  if(NOT TARGET ${target})
    find_package(${package} REQUIRED)
  endif()
endmacro()
caseprof_find(ZLIB ZLIB::ZLIB)
caseprof_find(nlohmann_json nlohmann_json::nlohmann_json)
caseprof_find(pugixml pugixml::pugixml)
caseprof_find(tomlplusplus tomlplusplus::tomlplusplus)
caseprof_find(tsl-robin-map tsl::robin_map)

pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET libdw libelf)
pkg_check_modules(DECOMPRESSORS REQUIRED IMPORTED_TARGET libdeflate liblzma libzstd)
pkg_check_modules(TRACING REQUIRED IMPORTED_TARGET libtracefs libtraceevent)
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)
find_path(UTFCPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)
find_path(VALGRIND_INCLUDE_DIR valgrind/callgrind.h REQUIRED)

# LLVM's demangler is a small library that needs nothing else of LLVM. It knows C++20 from version 18 on.
file(GLOB llvm_prefixes /usr/lib/llvm-1[89] /usr/lib/llvm-[2-9][0-9] /usr/lib64/llvm1[89] /usr/lib64/llvm[2-9][0-9])
list(REVERSE llvm_prefixes)
find_library(LLVM_DEMANGLE_LIBRARY libLLVMDemangle.a HINTS ${llvm_prefixes} PATH_SUFFIXES lib lib64 REQUIRED)
cmake_path(GET LLVM_DEMANGLE_LIBRARY PARENT_PATH llvm_libraries)
find_path(LLVM_DEMANGLE_INCLUDE_DIR llvm/Demangle/Demangle.h HINTS ${llvm_libraries}/../include REQUIRED)
