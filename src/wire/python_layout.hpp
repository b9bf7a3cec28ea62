#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace caseprof::wire {

// Where one version of CPython, with its GIL, keeps what a stack is read from. All are offsets in bytes.
struct PythonLayout {
  std::uint32_t minor = 0;
  // In a thread's state.
  std::uint16_t thread_id = 0;
  std::uint16_t c_frame = 0;        // zero if the state has the current frame itself
  std::uint16_t current_frame = 0;  // in the C frame, if there is one
  std::uint16_t base_frame = 0;     // a sentinel below the first frame; zero if there is none
  // Each run of the evaluator has something on the C stack: an entry frame, or else only its C frame.
  std::uint16_t frame_owner = 0;
  std::uint16_t previous_c_frame = 0;
  // In a frame.
  std::uint16_t code = 0;
  std::uint16_t previous_frame = 0;
  std::uint16_t instruction = 56;
  // In a code object.
  std::uint16_t first_line = 0;
  std::uint16_t code_version = 0;  // zero if it has none
  std::uint16_t file = 112;
  std::uint16_t name = 128;
  std::uint16_t line_table = 136;
  std::uint16_t instructions = 0;
  // The characters of a string.
  std::uint16_t ascii_text = 0;
  std::uint16_t other_text = 0;
  // In a thread's state, for a version without sys.monitoring.
  std::uint16_t profile_function = 0;
  std::uint16_t tracing_depth = 0;
};

// clang-format off
inline constexpr std::array python_layouts{
    PythonLayout{.minor = 11, .thread_id = 160, .c_frame = 56, .current_frame = 8, .previous_c_frame = 16,
                 .code = 32, .previous_frame = 48, .first_line = 72, .instructions = 184,
                 .ascii_text = 48, .other_text = 72, .profile_function = 64, .tracing_depth = 44},
    PythonLayout{.minor = 12, .thread_id = 144, .c_frame = 56, .current_frame = 0, .frame_owner = 70,
                 .previous_frame = 8, .first_line = 68, .code_version = 92, .instructions = 192,
                 .ascii_text = 40, .other_text = 56},
    PythonLayout{.minor = 13, .thread_id = 160, .current_frame = 72, .frame_owner = 70,
                 .previous_frame = 8, .first_line = 68, .code_version = 92, .instructions = 200,
                 .ascii_text = 40, .other_text = 56},
    PythonLayout{.minor = 14, .thread_id = 160, .current_frame = 72, .frame_owner = 74,
                 .previous_frame = 8, .first_line = 68, .code_version = 92, .instructions = 208,
                 .ascii_text = 40, .other_text = 56},
    PythonLayout{.minor = 15, .thread_id = 184, .current_frame = 72, .base_frame = 80, .frame_owner = 74,
                 .previous_frame = 8, .first_line = 68, .code_version = 92, .instructions = 208,
                 .ascii_text = 40, .other_text = 56},
};
// clang-format on

// For the value of Py_Version. Null unless it is a known one, from its release candidate on.
constexpr const PythonLayout* python_layout_of(std::uint64_t number) {
  constexpr std::uint64_t release_candidate = 0xc;
  const auto* found = std::ranges::find(python_layouts, number >> 16 & 0xff, &PythonLayout::minor);
  const bool is_known = number >> 24 == 3 && (number >> 4 & 0xf) >= release_candidate;
  return is_known && found != python_layouts.end() ? found : nullptr;
}

}  // namespace caseprof::wire
