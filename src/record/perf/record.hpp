#pragma once

#include <linux/perf_event.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <vector>

namespace caseprof::record::perf {

// One record of the kernel's, with the fields that all our events share taken out of its body.
struct Record {
  std::uint32_t type = 0;
  std::uint16_t misc = 0;
  int cpu = 0;
  std::uint64_t event_id = 0;  // of the event that we opened, also if an inherited copy wrote this
  std::int32_t pid = 0;        // of the thread that was running
  std::int32_t tid = 0;
  std::int64_t time_ns = 0;
  std::vector<std::byte> body;
};

// Reads a record's fields in order. Past the end they are zero or empty.
class FieldReader {
 public:
  explicit FieldReader(std::span<const std::byte> bytes) : rest_(bytes) {}

  std::span<const std::byte> take_bytes(std::uint64_t count) {
    const auto taken = rest_.first(std::min<std::uint64_t>(count, rest_.size()));
    rest_ = rest_.subspan(taken.size());
    return taken;
  }
  template <typename Field = std::uint64_t>
  Field take() {
    Field field{};
    const auto bytes = take_bytes(sizeof field);
    if (bytes.size() == sizeof field) std::memcpy(&field, bytes.data(), sizeof field);
    return field;
  }
  // The last field.
  std::string take_text() const {
    const char* text = reinterpret_cast<const char*>(rest_.data());
    return {text, std::find(text, text + rest_.size(), '\0')};
  }
  std::size_t left() const { return rest_.size(); }

 private:
  std::span<const std::byte> rest_;
};

}  // namespace caseprof::record::perf
