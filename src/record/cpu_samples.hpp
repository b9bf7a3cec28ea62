#pragma once

#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "record/address_space.hpp"
#include "record/recording.hpp"

namespace caseprof::record {

// About what a sample costs the program.
inline constexpr std::int64_t ns_per_sample = 15'000;

struct CpuSample {
  std::int64_t time_ns = 0;
  pid_t pid = 0;
  pid_t tid = 0;
  profile::ThreadId thread{};  // in Recording::threads
  CallPath stack{};
  unwind::WalkEnd end = unwind::WalkEnd::reached_root;
  std::int64_t cpu_ns = 0;       // the time that it stands for
  bool met_absent_page = false;  // which ended the copy of the stack early
};

class CpuListener {
 public:
  virtual ~CpuListener() = default;
  virtual void on_sample(const CpuSample& sample) = 0;
};

// One way of taking CPU samples.
class CpuEngine : public Source {
 public:
  struct Traits {
    std::string name;
    int frequency_hz = 0;
    bool sees_kernel_time = false;
    std::size_t stack_limit_bytes = 0;
    bool is_bound_to_ticks = false;  // so at most one sample per kernel tick, standing for more time

    double real_frequency_hz(std::int64_t samples, std::int64_t sampled_ns) const;
  };

  virtual Traits traits() const = 0;
  virtual void start(int frequency_hz, CpuListener& listener) = 0;
  virtual void stop() = 0;
  // A live process's code as of the last pump, or null if the engine does not follow that process.
  virtual const AddressSpace* code_of(pid_t pid) = 0;
  // So far in this recording.
  virtual std::int64_t lost_samples() const = 0;
  // Likewise; zero if the engine does not count them.
  virtual std::int64_t ended_threads() const { return 0; }
  // Why further samples are missing, as sentences for the user.
  virtual std::vector<std::string> problems() const { return {}; }
};

enum class EngineChoice : std::uint8_t { automatic, perf, timer };

// The one sampler of a recording, which all its profiles share.
class CpuSamples : public Source, private CpuListener {
 public:
  explicit CpuSamples(Recording& recording) : recording_(recording) {}

  // For when sampling next starts. Automatic is perf, or the timer where perf events cannot be used.
  void choose(EngineChoice choice) { choice_ = choice; }
  // Sampling runs while there are listeners, at the frequency of the first.
  void subscribe(CpuListener& listener, int frequency_hz);
  void unsubscribe(CpuListener& listener);
  // There is one once somebody has subscribed.
  CpuEngine& engine() const { return *engine_; }

  // Why the automatic choice passed over the perf engine, as in "cannot use ..."; empty if it did not.
  std::string perf_refusal() const;

 private:
  CpuEngine& start_engine(int frequency_hz);
  void on_sample(const CpuSample& sample) override;

  Recording& recording_;
  EngineChoice choice_ = EngineChoice::automatic;
  CpuEngine* engine_ = nullptr;  // a source of the recording
  std::vector<CpuListener*> listeners_;
};

}  // namespace caseprof::record
