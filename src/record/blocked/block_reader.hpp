#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "record/address_space.hpp"
#include "record/blocked/task_files.hpp"
#include "record/cpu_samples.hpp"
#include "record/python/interpreters.hpp"

namespace caseprof::record {

inline constexpr std::string_view gil_wait_frame = "[GIL]";

// Where a thread is blocked. The stack's last frame says on what.
struct Block {
  enum class Extent : std::uint8_t { whole, truncated, refused };

  CallPath stack{};
  Extent extent = Extent::whole;
  unwind::WalkEnd end = unwind::WalkEnd::reached_root;  // unless it was refused
};

// What /proc last showed of a process's code, for when the CPU engine does not know it.
struct MappedCode {
  AddressSpace space;
  std::int64_t read_ns = 0;
};

// Reads the stacks of blocked threads from outside, without waking them.
class BlockReader {
 public:
  explicit BlockReader(Recording& recording)
      : recording_(recording),
        cpu_(recording.source<CpuSamples>()),
        interpreters_(recording.source<python::Interpreters>()) {}

  // Nothing if the thread has run since it had these counts.
  std::optional<Block> read(TaskFiles& task, const SchedulerCounts& counts, const TaskStatus& status,
                            MappedCode& mapped);

 private:
  const AddressSpace& walk(const TaskFiles& task, const unwind::Registers& registers, unwind::StackCopy stack,
                           MappedCode& mapped);
  bool is_in_probe(const AddressSpace& code) const;

  Recording& recording_;
  CpuSamples& cpu_;
  python::Interpreters& interpreters_;
  std::vector<std::byte> copy_;
  unwind::Walk walk_;
};

}  // namespace caseprof::record
