#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <vector>

#include "record/blocked/block_reader.hpp"
#include "record/blocked/task_files.hpp"
#include "record/orphans.hpp"
#include "record/recording.hpp"

namespace caseprof::record {

// One thread between two looks at it. A thread's stretches follow one another from its start to its end.
struct Stretch {
  pid_t pid = 0;
  pid_t tid = 0;
  profile::ThreadId thread{};  // in Recording::threads
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  // As the kernel added them meanwhile, so they may include some time before the start.
  std::int64_t running_ns = 0;
  std::int64_t runnable_ns = 0;
  // None if it was running or waiting for a CPU.
  std::optional<Block> at_start;
  std::optional<Block> at_end;
  bool is_one_block = false;
  // How much time a look may stand for. More lies between two looks only if the recorder was held up.
  std::int64_t reach_ns = 0;
};

class StretchListener {
 public:
  virtual ~StretchListener() = default;
  virtual bool wants(pid_t pid, pid_t tid) const = 0;
  virtual void on_stretch(const Stretch& stretch) = 0;
};

// Looks at every thread through /proc, which neither wakes, stops nor signals it.
class ThreadStates : public Source {
 public:
  // The recording's CPU engine must have been chosen.
  explicit ThreadStates(Recording& recording);

  // Polling runs while there are listeners, at up to the frequency of the first.
  void subscribe(StretchListener& listener, int frequency_hz);
  void unsubscribe(StretchListener& listener);
  // Ends every thread's stretch now.
  void catch_up() { poll(Round::complete); }

  void follow(const Target& target) override;
  void add_descriptors(std::vector<int>& descriptors) const override { descriptors.push_back(timer_.get()); }
  void pump() override;
  void release() override;

 private:
  // A thread found in the `first` round, of a target or after a pause, may be of any age.
  enum class Round : std::uint8_t { first, routine, complete };

  struct Thread {
    TaskFiles files;
    SchedulerCounts counts;
    std::int64_t seen_ns = 0;
    std::int64_t changed_ns = 0;
    std::int64_t named_ns = 0;
    std::string name;
    profile::ThreadId label{};
    std::optional<Block> block;
    bool has_ended = false;  // but is still listed
  };

  struct Process {
    bool with_children = false;
    std::string name;
    MappedCode code;
    std::map<pid_t, Thread> threads;
  };

  enum class Activity : std::uint8_t { none, ran, gone };

  void poll(Round round);
  void poll_process(pid_t pid, Process& process, Round round, std::vector<pid_t>& children);
  void find_threads(pid_t pid, Process& process, Round round, std::vector<pid_t>& children);
  std::vector<pid_t> orphans_and_unlisted(Round round);
  bool is_due(const Thread& thread) const;
  Activity look_at(Process& process, Thread& thread);
  void set_name(Process& process, Thread& thread, const std::string& name);
  void set_timer(std::int64_t pause_ns);

  Recording& recording_;
  BlockReader reader_;
  os::Descriptor timer_;
  bool kernel_lists_children_;
  std::vector<StretchListener*> listeners_;
  std::vector<pid_t> families_;  // the targets that include their children
  Orphans orphans_;
  std::map<pid_t, Process> processes_;
  std::minstd_rand jitter_;
  std::int64_t period_ns_ = 0;
  std::int64_t pause_ns_ = 0;
  std::int64_t longest_rest_ns_ = 0;
  std::int64_t usual_cost_ns_ = 0;
  std::int64_t round_ns_ = 0;
  std::int64_t previous_round_ns_ = 0;
  std::int64_t due_ns_ = 0;
  std::int64_t next_search_ns_ = 0;
};

}  // namespace caseprof::record
