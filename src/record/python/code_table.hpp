#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "record/probe/probed_process.hpp"

namespace caseprof::record::python {

// The line of each instruction, from a code object's co_linetable.
std::vector<std::uint32_t> decode_lines(std::span<const std::byte> table, std::int64_t first_line);

// The Python functions of one process.
class CodeTable {
 public:
  struct Code {
    ModuleId function{};
    std::uint32_t first_line = 0;
    std::vector<std::uint32_t> lines;
    bool is_shim = false;  // the interpreter's own, which no traceback shows

    CodeAddress at(std::int32_t position) const;
  };

  // Takes a wire::PythonCode and its parts. False if they are malformed.
  bool add(Payload description, CallTree& tree);
  // Null if there is none. Valid until the next `add`.
  const Code* find(std::uint64_t key) const {
    const auto found = codes_.find(key);
    return found != codes_.end() ? &found->second : nullptr;
  }

  bool is_of_python = false;  // the probe reads frames there, whether or not it has met any

 private:
  tsl::robin_map<std::uint64_t, Code> codes_;
};

}  // namespace caseprof::record::python
