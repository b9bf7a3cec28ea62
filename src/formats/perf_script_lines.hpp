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
  bool has_time = false;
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

std::optional<Header> parse_header(std::string_view line);
std::optional<FrameLine> parse_frame(std::string_view line);
std::optional<SourceLine> parse_source(std::string_view line);

}  // namespace caseprof::formats::perf_script
