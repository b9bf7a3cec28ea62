#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

// The kernel's tracing file system, and its descriptions of events. Nothing here writes to it.
namespace caseprof::record::trace {

// The machine's own mount, or else one that no other process sees. Throws, naming the fix, if it cannot be
// used.
const std::filesystem::path& tracefs_root();

struct EventName {
  std::string system;
  std::string name;

  std::string text() const { return system + ":" + name; }
  // Relative to the root, or to an instance.
  std::string file(std::string_view leaf) const {
    return "events/" + system + "/" + name + "/" + std::string(leaf);
  }
};

const std::vector<EventName>& available_events();

using EventId = std::uint16_t;
EventId id_of(const EventName& event);
std::string format_of(const EventName& event);

// A place in an event's bytes. Reading past their end gives zero, or no text.
struct Field {
  std::size_t offset = 0;
  std::size_t size = 0;

  // Not extended by its sign.
  std::uint64_t number(std::span<const char> event) const {
    std::uint64_t value = 0;
    if (size <= sizeof value && offset + size <= event.size()) std::memcpy(&value, &event[offset], size);
    return value;
  }
  std::string text(std::span<const char> event) const;
};

// Every event starts with these.
inline constexpr Field id_field{0, 2};
inline constexpr Field thread_field{4, 4};

std::optional<Field> find_field(const EventName& event, const char* name);
// Throws if there is none.
Field field_of(const EventName& event, const char* name);

}  // namespace caseprof::record::trace
