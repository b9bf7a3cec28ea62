#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "counting/events.hpp"
#include "profile/profile.hpp"
#include "record/cpu_samples.hpp"
#include "record/recording.hpp"
#include "record/window.hpp"
#include "results/case_record.hpp"

namespace caseprof::profilers {

// What `calls` times functions by.
enum class Clock : std::uint8_t { wall, cpu };

struct Settings {
  int frequency_hz = 999;
  record::EngineChoice engine = record::EngineChoice::automatic;
  bool heap_exact = false;
  Clock clock = Clock::wall;
  std::vector<std::string> tracepoints;  // each "EVENT" or "EVENT if FILTER"
  std::int64_t trace_buffer_kib = 1408;  // for each CPU
  bool machine_wide = false;
  counting::Extras counted;
};

// What a profiler works with. The recording and the settings outlive it.
struct Context {
  record::Recording& recording;
  const record::Window& window;
  const Settings& settings;
};

// What the kernel charged to a window.
struct Charge {
  std::int64_t wall_ns = 0;
  std::optional<std::int64_t> cpu_ns;  // none if the thread or process went before it could be asked
  std::int64_t system_ns = 0;
  std::int64_t stolen_ns = 0;            // up to this much of `cpu_ns` may have been a hypervisor's
  std::optional<os::TaskEvents> events;  // none if rusage does not cover exactly the window
};

struct Findings {
  std::optional<profile::Profile> profile;  // none if nothing could be observed; a notice then says why
  // The profiler's own part: sampling, notices, and any files that it wrote itself.
  results::ProfileSummary summary;
  // What observing added to the program, which the other profilers may have measured: CPU time, from the
  // number of events, and waits for the recorder, by the clock.
  std::int64_t added_ns = 0;
  std::int64_t waited_ns = 0;
  std::string diagnosis;  // why the case may not have ended
};

// Makes one profile of one window. It is prepared by its constructor, which throws if it cannot work here.
class Profiler {
 public:
  virtual ~Profiler() = default;

  virtual void start() = 0;
  // Every event of the window has been delivered. The window may be destroyed afterwards.
  virtual void stop(const Charge& charge) = 0;
  // Adds what a stopped profiler of the same kind and recording found in an earlier window.
  virtual void absorb(const Profiler& earlier) = 0;
  // May run on another thread, but never while the recording handles events.
  virtual Findings write(const std::filesystem::path& case_folder) = 0;
};

// For a case, where none is chosen.
std::vector<std::string> usual_profilers();

enum class Timing : std::uint8_t { none, cpu, elapsed };

struct Traits {
  bool follows_timed_loop = false;  // asks Window::contains about every event, as many stretches need
  bool attaches = false;            // needs nothing inside the process
  bool takes_samples = false;
  bool may_lag = false;  // goes by its events' times alone, so a process need not wait at a window's edge
  bool reads_blocked_stacks = false;  // for which the process must let its recorder in
  bool traces_kernel = false;         // with caseprof's rights, so not on just any user's word
  bool is_counted_apart = false;      // in executions of its own, under Valgrind
  Timing timing = Timing::elapsed;    // what it measures
};
Traits traits_of(std::string_view name);
bool any_has(const std::vector<std::string>& names, bool Traits::*trait);

std::unique_ptr<Profiler> prepare_profiler(std::string_view name, const Context& context);

}  // namespace caseprof::profilers
