#pragma once

#include <array>
#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "compare/matching.hpp"
#include "runner/run.hpp"

namespace caseprof::runner {

struct PairingOptions {
  double threshold = 0.03;
  std::chrono::nanoseconds max_time = std::chrono::seconds(20);  // for each case, on both sides together
};

// The cases of two builds, in shuffled rounds in which the builds take turns, so that whatever else the
// machine does meets both alike. Everything is indexed by side: the old build, then the new one.
class PairedRun {
 public:
  using Commands = std::array<std::vector<std::string>, 2>;
  using Folders = std::vector<results::ResultFolder>;
  using OnRound = std::function<void(std::size_t round, std::size_t undecided)>;

  // Lists the cases. Throws if the builds have none in common, or a profiler cannot work here.
  PairedRun(const Commands& commands, RunOptions options, PairingOptions pairing);

  // Adds rounds to each case until it is decided or has used its time, or caseprof is interrupted, and
  // tells whether all were. If it throws, every finished round that could be stored has been.
  bool execute(const Folders& folders, const OnRound& on_round);
  std::array<results::Renewal, 2> renewals() const;

 private:
  struct Contest;

  void run_round(Contest& contest, const Folders& folders, bool new_goes_first);
  bool is_decided(const Contest& contest) const;

  RunOptions options_;
  PairingOptions pairing_;
  record::Workspace workspace_;
  CaseRunner runner_;
  os::InputMark input_;
  std::array<Selection, 2> selections_;
  std::vector<compare::Match> matches_;
  std::size_t common_count_ = 0;
};

}  // namespace caseprof::runner
