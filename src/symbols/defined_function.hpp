#pragma once

#include <cstdint>
#include <string>

namespace caseprof::symbols {

// A function in a file's symbols.
struct DefinedFunction {
  std::string name;
  std::string shown_as;  // if its code has a better known name, which is then that of its frames
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  bool is_indirect = false;  // the loader chooses another function in its place
  bool is_local = false;
};

}  // namespace caseprof::symbols
