#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "record/call_tree.hpp"
#include "unwind/unwind.hpp"

namespace caseprof::record {

// The executable memory of one process at one moment.
class AddressSpace {
 public:
  // Takes the place of whatever was mapped there.
  void map(const CodeMapping& mapping, CallTree& tree);
  // Replaces everything with what /proc shows now. Changes nothing if the process has gone.
  void read_from_proc(pid_t pid, CallTree& tree);

  unwind::ModuleMap ranges() const { return ranges_; }
  std::optional<std::uint32_t> range_of(std::uint64_t address) const;
  CodeAddress code_at(unwind::WalkedFrame frame) const {
    return {modules_[frame.range], frame.address - ranges_[frame.range].bias};
  }
  std::optional<CodeAddress> find_code(std::uint64_t address) const {
    const auto range = range_of(address);
    return range ? std::optional(code_at({address, *range})) : std::nullopt;
  }
  // The walk as a stack, under [truncated] unless it reached the root.
  CallPath path_of(const unwind::Walk& walk, CallTree& tree) const;

 private:
  void split_at(std::uint64_t address);

  std::vector<unwind::CodeRange> ranges_;
  std::vector<ModuleId> modules_;  // one per range
};

}  // namespace caseprof::record
