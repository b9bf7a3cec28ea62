#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "profile/interner.hpp"
#include "profile/metric.hpp"

namespace caseprof::profile {

enum class FunctionId : std::uint32_t {};
enum class FrameId : std::uint32_t {};
enum class StackId : std::uint32_t { empty };
enum class ThreadId : std::uint32_t { unknown };
enum class SampleId : std::uint32_t {};

// What is unknown is a visible frame.
inline constexpr std::string_view truncated_frame = "[truncated]";
inline constexpr std::string_view unsampled_frame = "[unsampled]";
// A wait for the recorder, or the kernel's work for it.
inline constexpr std::string_view profiler_frame = "[caseprof]";
inline constexpr std::string_view no_stack_frame = "[no stack]";
inline constexpr std::string_view unseen_holder_frame = "[unseen holder]";
inline constexpr std::string_view other_process_frame = "[another process]";
// The module of every kernel function.
inline constexpr std::string_view kernel_module = "[kernel]";
// That of every Python function.
inline constexpr std::string_view python_module = "[python]";

// Views treat functions of one name as one function.
struct Function {
  std::string name;
  std::string file;    // source path, if known
  std::string module;  // path of the executable or library, if any

  auto key() const { return std::tie(name, file, module); }
  bool operator==(const Function&) const = default;
};

struct Frame {
  FunctionId function{};
  std::uint32_t line = 0;
  bool inlined = false;  // into the frame that calls it

  auto key() const { return std::tie(function, line, inlined); }
  bool operator==(const Frame&) const = default;
};

// A stack is its caller's stack plus one frame. A caller's id is always lower than its callee's.
struct Stack {
  StackId caller{};
  FrameId frame{};

  auto key() const { return std::tie(caller, frame); }
  bool operator==(const Stack&) const = default;
};

struct Thread {
  std::int32_t pid = 0;
  std::int32_t tid = 0;
  std::string process_name;
  std::string thread_name;

  auto key() const { return std::tie(pid, tid, process_name, thread_name); }
  bool operator==(const Thread&) const = default;
};

// Everything measured for one stack on one thread.
struct Sample {
  StackId stack{};
  ThreadId thread{};

  auto key() const { return std::tie(stack, thread); }
  bool operator==(const Sample&) const = default;
};

// Weighted stacks. Ids index the vectors that the plural accessors return.
class Profile {
 public:
  explicit Profile(std::vector<Metric> metrics);

  FunctionId intern(const Function& function) { return functions_.intern(function); }
  FrameId intern(const Frame& frame) { return frames_.intern(frame); }
  ThreadId intern(const Thread& thread) { return threads_.intern(thread); }
  StackId push(StackId caller, FrameId frame) { return stacks_.intern({caller, frame}); }
  // Pushes a frame that is only a name.
  StackId push(StackId caller, std::string_view name);

  // Room costs nothing until it is used, whereas growing copies.
  void reserve_stacks(std::size_t count) { stacks_.reserve(count); }
  // The same metrics, figures and notes, and no stacks.
  Profile empty_copy() const;

  // For a reader that learns them from the samples. Only before the first `add`.
  void set_metrics(std::vector<Metric> metrics) { metrics_ = std::move(metrics); }
  void describe(std::size_t metric, Meaning meaning) { metrics_.at(metric).meaning = std::move(meaning); }
  // Adds one value for each metric.
  void add(Sample sample, std::span<const std::int64_t> values);
  void add(Sample sample, std::initializer_list<std::int64_t> values) {
    add(sample, std::span(values.begin(), values.size()));
  }
  // Adds the samples of a profile with the same metrics.
  void merge(const Profile& other);

  const Function& operator[](FunctionId id) const { return functions_[id]; }
  const Frame& operator[](FrameId id) const { return frames_[id]; }
  const Stack& operator[](StackId id) const { return stacks_[id]; }
  const Thread& operator[](ThreadId id) const { return threads_[id]; }

  const std::vector<Metric>& metrics() const { return metrics_; }
  const std::vector<Function>& functions() const { return functions_.values(); }
  const std::vector<Frame>& frames() const { return frames_.values(); }
  // Entry 0 stands for StackId::empty and has no frame.
  const std::vector<Stack>& stacks() const { return stacks_.values(); }
  const std::vector<Thread>& threads() const { return threads_.values(); }
  const std::vector<Sample>& samples() const { return samples_.values(); }

  std::span<const std::int64_t> values(std::size_t sample) const {
    return std::span(values_).subspan(sample * metrics_.size(), metrics_.size());
  }
  std::int64_t total(std::size_t metric) const;
  std::optional<std::size_t> find_metric(std::string_view name) const;
  std::optional<std::size_t> find_metric(Splits splits) const;
  std::optional<std::size_t> find_metric(Counts counts) const;
  // From the entry point down to the leaf.
  std::vector<FrameId> frames_of(StackId stack) const;

  std::size_t default_metric = 0;
  std::int64_t period = 0;  // between samples, in the default metric's unit; zero if not sampled
  std::int64_t duration_ns = 0;
  double iterations = 0;  // of a benchmark, that the total stands for; zero if unknown
  // Sentences that travel with the data into every format: how it was measured and what is missing.
  std::vector<std::string> notes;

 private:
  std::vector<Metric> metrics_;
  Interner<FunctionId, Function> functions_;
  Interner<FrameId, Frame> frames_;
  TreeInterner<StackId, Stack> stacks_{{StackId::empty, FrameId{~0U}}};
  Interner<ThreadId, Thread> threads_;
  Interner<SampleId, Sample> samples_;
  std::vector<std::int64_t> values_;
};

}  // namespace caseprof::profile
