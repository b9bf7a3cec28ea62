#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

namespace caseprof {

enum class Profiler : std::uint8_t { cpu, heap, wall, calls, latency, ftrace, counters, locks };

// Files written besides the pprof profile and the flame graph.
enum class Format : std::uint8_t { folded, callgrind, pstats, speedscope };

enum class Threads : std::uint8_t {
  all,      // those started earlier and later too
  current,  // the one that begins the section
};

// What takes CPU samples. `automatic` is perf, or the timer where perf events are denied.
enum class Engine : std::uint8_t { automatic, perf, timer };

// What `calls` times functions by. A sleep counts only on the wall clock.
enum class Clock : std::uint8_t { wall, cpu };

// Frames of libc, libstdc++ and the kernel.
enum class Builtins : std::uint8_t { show, fold };

// What happens when a process runs a section again. The default is `merge` for `profiled`, else `overwrite`.
enum class Rerun : std::uint8_t {
  overwrite,
  keep,   // each run in rounds/0, rounds/1...
  merge,  // one profile of all runs
  first,  // later runs are not profiled
};

// A set of enumerators that never allocates.
template <class Enum>
class Set {
 public:
  constexpr Set() noexcept = default;
  constexpr Set(Enum member) noexcept { insert(member); }
  constexpr Set(std::initializer_list<Enum> members) noexcept {
    for (const Enum member : members) insert(member);
  }

  constexpr void insert(Enum member) noexcept { bits_ |= bit(member); }
  [[nodiscard]] constexpr bool contains(Enum member) const noexcept { return (bits_ & bit(member)) != 0; }
  [[nodiscard]] constexpr bool empty() const noexcept { return bits_ == 0; }
  friend constexpr bool operator==(Set one, Set other) noexcept { return one.bits_ == other.bits_; }
  friend constexpr bool operator!=(Set one, Set other) noexcept { return one.bits_ != other.bits_; }

 private:
  static constexpr std::uint32_t bit(Enum member) noexcept { return 1U << static_cast<unsigned>(member); }

  std::uint32_t bits_ = 0;
};

// A field left empty comes from `caseprof run`, else CASEPROF_<OPTION>, else caseprof.toml, else the default.
// Designated initialisers depend on this order, so new fields go at the end.
struct Options {
  Set<Profiler> profilers{};
  std::optional<int> frequency{};  // samples a second
  std::string output{};            // the result folder
  Set<Format> formats{};
  std::optional<Threads> threads{};
  std::optional<Builtins> builtins{};
  std::optional<bool> heap_exact{};
  std::optional<Rerun> rerun{};
  std::optional<bool> strict{};  // throw Error where profiling fails, instead of warning
  std::optional<bool> enable{};
  std::optional<Engine> engine{};
  std::optional<Clock> clock{};
  std::vector<std::string> tracepoints{};  // for ftrace: "EVENT" or "EVENT if FILTER"
  std::optional<int> buffer_size_kib{};    // of ftrace, for each CPU
  std::optional<bool> machine_wide{};      // ftrace records every process
};

}  // namespace caseprof
