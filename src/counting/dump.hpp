#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "counting/events.hpp"

namespace caseprof::counting {

// One file that Callgrind wrote, with the options of `Valgrind::command_for`.
struct Dump {
  struct Instruction {
    std::uint64_t address = 0;  // in its file's own terms
    Costs costs{};
  };
  struct Call {
    std::uint64_t address = 0;
    std::size_t callee = 0;  // in `contexts`
    double count = 0;
    Costs inclusive{};
  };
  // A function under one chain of callers.
  struct Context {
    std::string_view object;  // its file; empty if it lies in none that Valgrind knows
    std::string_view symbol;
    std::vector<Instruction> instructions;
    std::vector<Call> calls;
  };

  std::string_view command;
  std::vector<Context> contexts;
};

// The result points into `text`. Throws if that is cut short or damaged.
Dump read_dump(std::string_view text);

struct StretchLength {
  std::int64_t iterations = 1;  // of all threads
  std::int64_t planned = 1;     // for each
};

// None unless the dump is of a marked stretch.
std::optional<StretchLength> stretch_length_of(std::string_view text);

}  // namespace caseprof::counting
