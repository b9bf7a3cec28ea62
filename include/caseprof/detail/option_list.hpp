#pragma once

#include <array>
#include <charconv>
#include <cstddef>
#include <optional>
#include <string_view>

#include "caseprof/options.hpp"

namespace caseprof::detail {

// In the order of each enumeration.
inline constexpr std::array profiler_names{"cpu",     "heap",   "wall",     "calls",
                                           "latency", "ftrace", "counters", "locks"};
inline constexpr std::array format_names{"folded", "callgrind", "pstats", "speedscope"};
inline constexpr std::array threads_names{"all", "current"};
inline constexpr std::array builtins_names{"show", "fold"};
inline constexpr std::array rerun_names{"overwrite", "keep", "merge", "first"};
inline constexpr std::array engine_names{"auto", "perf", "timer"};
inline constexpr std::array clock_names{"wall", "cpu"};
inline constexpr std::array bool_names{"false", "true"};

inline constexpr std::size_t max_name_size = 4000;
inline constexpr std::size_t max_path_size = 4095;
inline constexpr std::size_t max_tracepoints = 32;
inline constexpr std::size_t max_tracepoints_size = 2048;

// Options as the C interface takes them. Never on the heap, where an enclosing section would count them.
class OptionList {
 public:
  explicit OptionList(const Options& options) noexcept {
    add_set("profile=", options.profilers, profiler_names);
    if (options.frequency) add_number("frequency=", *options.frequency);
    if (!options.output.empty()) add_output(options.output);
    add_set("format=", options.formats, format_names);
    add_choice("threads=", options.threads, threads_names);
    add_choice("builtins=", options.builtins, builtins_names);
    add_choice("heap-exact=", options.heap_exact, bool_names);
    add_choice("rerun=", options.rerun, rerun_names);
    add_choice("strict=", options.strict, bool_names);
    add_choice("enable=", options.enable, bool_names);
    add_choice("engine=", options.engine, engine_names);
    add_choice("clock=", options.clock, clock_names);
    add_tracepoints(options.tracepoints);
    if (options.buffer_size_kib) add_number("buffer-size=", *options.buffer_size_kib);
    add_choice("machine-wide=", options.machine_wide, bool_names);
  }
  OptionList(const OptionList&) = delete;
  OptionList& operator=(const OptionList&) = delete;

  // Makes the section fail. Only the library knows whether that is a warning, an error or nothing.
  void refuse(std::string_view reason) noexcept { add("refuse=", reason); }

  // Makes `merge` the default of `rerun`.
  void add_up() noexcept { add("adds-up=", "true"); }

  [[nodiscard]] const char* const* get() const noexcept { return entries_.data(); }

 private:
  void add(std::string_view key, std::string_view value) noexcept {
    entries_[count_++] = &text_[size_];
    append(key);
    append(value);
    text_[size_++] = '\0';
  }

  void append(std::string_view part) noexcept { size_ += part.copy(&text_[size_], part.size()); }

  void add_number(std::string_view key, int number) noexcept {
    std::array<char, 16> digits{};
    std::to_chars(digits.data(), &digits.back(), number);
    add(key, digits.data());
  }

  void add_output(std::string_view path) noexcept {
    if (path.size() > max_path_size) return refuse("the output path is longer than 4,095 bytes. Shorten it.");
    if (path.find('\0') != path.npos) return refuse("the output path holds a zero byte. Remove it.");
    add("output=", path);
  }

  void add_tracepoints(const std::vector<std::string>& tracepoints) noexcept {
    std::size_t size = 0;
    for (const std::string& tracepoint : tracepoints) {
      if (tracepoint.find('\0') != tracepoint.npos)
        return refuse("a tracepoint holds a zero byte. Remove it.");
      size += tracepoint.size();
    }
    if (tracepoints.size() > max_tracepoints || size > max_tracepoints_size)
      return refuse("there are over 32 tracepoints, or over 2,048 bytes of them. Put them in caseprof.toml.");
    for (const std::string& tracepoint : tracepoints) add("tracepoint=", tracepoint);
  }

  template <class Value, class Names>
  void add_choice(std::string_view key, std::optional<Value> value, const Names& names) noexcept {
    if (!value) return;
    const auto index = static_cast<std::size_t>(*value);
    add(key, index < names.size() ? names[index] : "?");
  }

  template <class Enum, class Names>
  void add_set(std::string_view key, Set<Enum> set, const Names& names) noexcept {
    if (set.empty()) return;
    entries_[count_++] = &text_[size_];
    append(key);
    for (std::size_t index = 0; index < names.size(); ++index) {
      if (!set.contains(static_cast<Enum>(index))) continue;
      append(names[index]);
      append(",");
    }
    text_[size_ - 1] = '\0';
  }

  // All but the path and the tracepoints is short and of our own choosing.
  std::array<char, max_path_size + max_tracepoints_size + 1536> text_;
  std::array<const char*, 24 + max_tracepoints> entries_{};
  std::size_t size_ = 0;
  std::size_t count_ = 0;
};

}  // namespace caseprof::detail
