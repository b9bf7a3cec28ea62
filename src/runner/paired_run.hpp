#pragma once

#include <array>
#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "compare/matching.hpp"
#include "runner/run.hpp"

namespace caseprof::runner {

struct PairingOptions {
  double threshold = 0.03;
  std::optional<std::chrono::nanoseconds> max_time;  // for each case's rounds, on both sides together
  std::optional<std::chrono::nanoseconds> total_time;
  bool needs_one_round = false;  // since only what is exact is of interest
  // By the new build's name for a case. Null for all that the filter passes, and for all that can be counted.
  std::function<bool(const std::string&)> is_wanted;
  std::function<bool(const std::string&)> may_be_counted;
};

struct Build {
  std::vector<std::string> command;
  std::filesystem::path directory;     // empty for the current one
  std::string program;                 // as results are to name it, if the command's paths are temporary
  std::filesystem::path working_tree;  // that `directory` stands in for, if any
};

// The cases of two builds, in shuffled rounds in which the builds take turns, so that whatever else the
// machine does meets both alike. Everything is indexed by side: the old build, then the new one.
class PairedRun {
 public:
  using Builds = std::array<Build, 2>;
  using Folders = std::vector<results::ResultFolder>;
  using OnProgress = std::function<void(const std::string&)>;

  // Lists the cases. Throws if the builds have none in common, or a profiler cannot work here.
  PairedRun(const Builds& builds, const RunOptions& options, PairingOptions pairing);
  ~PairedRun();

  // Adds rounds to each case until it is decided or has used its time, or caseprof is interrupted, and
  // tells whether all were. If it throws, every finished round that could be stored has been.
  bool execute(const Folders& folders, const OnProgress& on_progress);
  std::array<std::vector<results::Renewal>, 2> renewals() const;
  const std::vector<std::string>& omissions() const;

 private:
  struct Side;
  struct Contest;
  using Contests = std::vector<std::unique_ptr<Contest>>;

  void run_sessions(const Contests& contests, const Folders& folders, bool new_goes_first);
  void run_round(Contest& contest, const Folders& folders, bool new_goes_first);
  void count(const Contests& contests, const Folders& folders, const OnProgress& on_progress);
  bool has_time_for(std::chrono::nanoseconds work) const;
  bool is_decided(const Contest& contest) const;

  PairingOptions pairing_;
  record::Workspace workspace_;
  os::InputMark input_;
  std::array<std::unique_ptr<Side>, 2> sides_;
  std::vector<compare::Match> matches_;
  std::size_t common_count_ = 0;
  std::optional<std::int64_t> hurry_ns_;
  std::chrono::nanoseconds last_sessions_time_{};
};

}  // namespace caseprof::runner
