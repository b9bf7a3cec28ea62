#pragma once

#include <string_view>
#include <vector>

namespace caseprof::suites {

// How a framework shows in a stack.
struct FrameworkFrames {
  std::string_view scope;        // of its functions, with the last "::"
  std::string_view library;      // the start of its shared libraries' names
  std::string_view runner;       // the function in which it takes over from `main`
  std::string_view body_suffix;  // the end that the name of every case's function has
  std::string_view source;       // a part of the paths of its Python or Rust files
  bool source_runs_cases = false;
  bool is_of_rust = false;  // so its names mean nothing in another language
};

// Of every framework.
const std::vector<FrameworkFrames>& framework_frames();

}  // namespace caseprof::suites
