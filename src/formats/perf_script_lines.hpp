#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// The lines that `perf script` prints, with its default fields or most others. The views refer to the line.
namespace caseprof::formats::perf_script {

// "my server 41/42 [003] 1234.567: 1001 cpu-clock: REST"
struct Header {
  std::string_view command;
  std::int32_t pid = 0;
  std::int32_t tid = 0;
  bool has_ids = false;
  bool has_time = false;
  bool has_address = false;  // in a column of its own, where `rest` starts
  std::optional<std::int64_t> period;
  std::string_view event;
  std::string_view rest;  // a tracepoint's fields, or the one frame of a sample without a stack
};

// "7f3a12 parse(char const*)+0x1c (/usr/lib/libx.so)"
struct FrameLine {
  std::string_view symbol;
  std::string_view module;
  bool inlined = false;
};

// "parser.cpp:12", below its frame. The file is empty if perf knew none.
struct SourceLine {
  std::string_view file;
  std::uint32_t line = 0;
  bool inlined = false;
};

// perf pads an address to 16 digits and a period to 10, which tells them from other numbers. Text that has
// been typed or squeezed is not aligned.
enum class Alignment : bool { lost, kept };

// Any line is a header if no field is required, since it may be a command's name.
Header parse_header(std::string_view line, Alignment alignment);
std::optional<FrameLine> parse_frame(std::string_view line);
// The frame of a header's `rest`, which further fields may follow.
std::optional<FrameLine> parse_only_frame(std::string_view rest);
std::optional<SourceLine> parse_source(std::string_view line);
// The columns that the line's first word takes with the blanks before it, if that is an aligned address; else
// zero.
std::size_t leading_address_width(std::string_view line);
// Fields that perf prints below a stack, such as "insn: 85 d2".
bool is_trailer(std::string_view line);

inline constexpr std::size_t address_width = 17;  // with the blank before it

}  // namespace caseprof::formats::perf_script
