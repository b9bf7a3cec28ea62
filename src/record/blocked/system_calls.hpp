#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "unwind/registers.hpp"

namespace caseprof::record {

// Where a blocked thread entered the kernel.
struct KernelEntry {
  std::int64_t system_call = -1;  // negative after a fault or an interrupt
  unwind::Registers registers;
};

// From the text of /proc/PID/task/TID/syscall. Nothing if the thread is running.
std::optional<KernelEntry> parse_kernel_entry(std::string_view text);

// In place of "[futex]".
inline constexpr std::string_view mutex_frame = "[mutex]";
inline constexpr std::string_view condition_frame = "[condition]";
inline constexpr std::string_view join_frame = "[join]";

// The frame that says what a thread waits for: "[sleep]", "[page fault]", "[flock]".
std::string wait_frame(std::int64_t system_call);

}  // namespace caseprof::record
