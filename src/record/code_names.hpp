#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <map>
#include <memory_resource>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>

#include "profile/profile.hpp"
#include "symbols/object_file.hpp"
#include "unwind/unwind_table.hpp"

namespace caseprof::record {

// As in "libfoo.so+0x1a40".
std::string offset_name(std::string_view path, std::uint64_t offset);

// The frames at the addresses of one file, each worked out once for all cases. Safe to share between threads.
class CodeNames {
 public:
  struct Frame {
    const profile::Function* function = nullptr;  // equal functions have one address
    std::uint32_t line = 0;
  };

  // Both must outlive it.
  CodeNames(const symbols::ObjectFile& object, const unwind::UnwindTable& table)
      : object_(object), table_(table) {}

  // The function holding `address`, then those inlined there. They live as long as this object.
  std::span<const Frame> at(std::uint64_t address);
  // Of merged code that bears `names`: the one that the call at `address` of this file is known to mean.
  std::optional<symbols::SourceFrame> meant_by_call(std::uint64_t address, std::string_view names) const;
  // Empty unless the function holding `address` is one that Python code can call.
  std::string_view python_name_at(std::uint64_t address);

 private:
  std::string_view python_name_of(const std::string& native);

  const symbols::ObjectFile& object_;
  const unwind::UnwindTable& table_;
  std::once_flag builtins_found_;
  symbols::PythonBuiltins builtins_;
  std::mutex mutex_;
  std::map<std::string, std::string_view> python_names_;
  std::unordered_set<profile::Function, profile::KeyHash> functions_;
  std::pmr::monotonic_buffer_resource frames_;
  tsl::robin_pg_map<std::uint64_t, std::span<const Frame>> places_;
};

}  // namespace caseprof::record
