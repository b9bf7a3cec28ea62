#pragma once

#include <cstdint>
#include <string_view>

// The field numbers of pprof's profile.proto that caseprof uses.
namespace caseprof::formats::pprof {

enum class ProfileField : std::uint32_t {
  sample_type = 1,
  sample = 2,
  mapping = 3,
  location = 4,
  function = 5,
  string_table = 6,
  duration_nanos = 10,
  period_type = 11,
  period = 12,
  comment = 13,
  default_sample_type = 14,
};
enum class ValueTypeField : std::uint32_t { type = 1, unit = 2 };
enum class SampleField : std::uint32_t { location_id = 1, value = 2, label = 3 };
enum class LabelField : std::uint32_t { key = 1, str = 2, num = 3 };
enum class MappingField : std::uint32_t {
  id = 1,
  memory_start = 2,
  file_offset = 4,
  filename = 5,
  has_functions = 7,
  has_filenames = 8,
  has_line_numbers = 9,
  has_inline_frames = 10,
};
enum class LocationField : std::uint32_t { id = 1, mapping_id = 2, address = 3, line = 4 };
enum class LineField : std::uint32_t { function_id = 1, line = 2 };
enum class FunctionField : std::uint32_t { id = 1, name = 2, system_name = 3, filename = 4 };

inline constexpr std::string_view pid_label = "pid";
inline constexpr std::string_view tid_label = "tid";
inline constexpr std::string_view process_label = "process";
inline constexpr std::string_view thread_label = "thread";

}  // namespace caseprof::formats::pprof
